"""EX and custom EX: whether two results agree, and why or why not. Start at judge.py.

If two `Result`s are not equal, the `Matcher` looks for a `Match`. Each `Rule` may rewrite a `ColumnPair`, widen the
`ExpectedRows` or review the whole, and records a `RuleUse`, which carries a refusal where its guard objects.
asked_columns.py says which of the answer's columns is meant for each of the gold's, whether or not they agree.
explain_pass.py words a match. Without one, align.py lines the results up and explain_failure.py words the difference.
Before that, forms/ proposes plainer views of the answer, which the matcher judges in the same way.
Work on whole columns goes through core/domain/bulk.py, which keeps the same rules fast on a million rows.
"""
