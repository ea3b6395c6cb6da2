"""Grades the groups and open items that a system gave for period tasks."""
