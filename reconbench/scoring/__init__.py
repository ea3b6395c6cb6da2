"""Scores with their denominators and intervals. docs/scoring.md defines each."""
