"""A session written out for others. Each format is a module with `write(session, out, rows)`."""

FORMATS = {"html": "HTML", "md": "Markdown", "csv": "CSV", "jsonl": "JSON Lines", "junit": "JUnit XML"}
COMPARISON_FORMATS = ("html", "md", "jsonl")
PAGE_FORMATS = ("html", "md")  # they open with the decision page, which `write_page(session, out)` writes alone
MARK = "<!-- sqljury report -->"  # by which a later export knows that it may replace the file
