"""Asks a model to close a period, and reads its answer."""
