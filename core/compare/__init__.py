"""EX and custom EX: whether two results agree, and why or why not. Start at judge.py.

If two `Result`s are not equal, the `Matcher` looks for a `Match`. Each `Rule` may rewrite a `ColumnPair`, widen the
`ExpectedRows` or review the whole, and records a `RuleUse`, which carries a refusal where its guard objects.
explain_pass.py words a match. Without one, align.py lines the results up and explain_failure.py words the difference.
"""
