"""A desk at which an agent reconciles a period through tools. docs/agents.md describes it."""

from reconbench.desk.desk import Desk

__all__ = ["Desk"]
