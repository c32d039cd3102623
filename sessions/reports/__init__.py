"""A session written out for others. Each format is a module with `write(session, out, rows)`."""

FORMATS = {"html": "HTML report", "md": "Markdown", "csv": "CSV", "jsonl": "JSON Lines", "junit": "JUnit XML"}
COMPARISON_FORMATS = ("html", "md", "jsonl")
