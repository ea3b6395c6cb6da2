"""What the audit does for pair tasks: its probes, its findings and the cases on its page."""
