"""`parse` and `check`: the readers and the rules, applied to a user's own files."""
