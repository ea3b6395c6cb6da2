"""Whether a result can be believed. docs/audit.md describes the checks and the report."""

from reconbench.audit.auditor import audit_runs

__all__ = ["audit_runs"]
