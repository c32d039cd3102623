"""The page that opens a report, for a reader who knows no SQL and no statistics.

It is made of counts, costs, names and fixed sentences. It never takes a question, a query or a stored sentence, since
any of them may quote a row.
"""
