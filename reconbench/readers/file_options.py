"""Holds what a user can say about one file where its content does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class FileOptions:
    """How to read one file. All but `encoding` concern tables only."""

    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    money_out: str | None = None
    currency: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    # For a statement beside a ledger, the ledger's options. They settle an ambiguous number or
    # date, name the encoding of all but XML, and name a sheet that the statement may lack.
    ledger: "FileOptions | None" = None

    def flag(self, name: str) -> str:
        """Return the command-line option that sets `name` for this file."""
        return f"--statement-{name}" if self.ledger else f"--{name}"
