"""What the audit does for period tasks: its probes, its findings and the cases on its page."""
