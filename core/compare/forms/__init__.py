"""The rules for answers that give the gold's figures in another form. Start at search.py.

A form proposes a plainer `View` of the answer: a pivot undone, labels read as the gold's values, or rows set aside.
The `Matcher` judges that as it would any result. What is then left is the form's proof that it hid nothing false.
"""
