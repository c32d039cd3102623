"""From a run's failures to a better context.

`query_facts` reads queries, `lessons` finds what wrong answers keep missing, `learning` does that for a session,
`saving` writes the context, and `trial` asks the models again with it.
"""
