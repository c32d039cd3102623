"""From a database to a reviewed suite: the starter files, drafts, and the review of them."""
