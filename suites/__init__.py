"""Suite files: reading, checking, importing and building them."""
