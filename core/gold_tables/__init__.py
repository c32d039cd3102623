"""Makes a gold table from a CSV file, or from rows that a suite or a program gives."""
