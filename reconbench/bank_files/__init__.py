"""`parse`, `check` and `reconcile`: the verifier's rules, applied to a user's own files."""
