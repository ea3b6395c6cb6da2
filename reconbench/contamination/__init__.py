"""Whether test tasks, or copies of them, occur in training data."""
