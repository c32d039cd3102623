"""Suite files of the kinds other than SQL. Each kind is a module with `load(file, language)`."""
