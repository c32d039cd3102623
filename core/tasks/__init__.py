"""The kinds of suite. A task says how a case is put to a model and how the answer is judged."""
