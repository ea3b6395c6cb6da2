"""A desk at which an agent reconciles a period through tools. docs/agents.md describes it."""
