"""The prompts for pair tasks, and the label in a reply."""
