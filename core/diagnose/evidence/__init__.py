"""What can be shown about a wrong result that has no repair. `search` says which evidence comes first."""
