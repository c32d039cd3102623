"""Running untrusted SQL safely, on files and on servers."""
