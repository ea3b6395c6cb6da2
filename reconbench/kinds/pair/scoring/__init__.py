"""Grades the labels that a system gave to pair tasks."""
