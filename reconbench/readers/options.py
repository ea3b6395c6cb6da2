"""What a user can say about their files where the content does not."""

from collections.abc import Mapping
from dataclasses import dataclass

from reconbench.arguments import as_choice, as_mapping, as_text
from reconbench.errors import InputError
from reconbench.readers.dialects import DialectSource
from reconbench.readers.file_options import FileOptions
from reconbench.readers.money import USERS_CURRENCIES
from reconbench.readers.tables.currency_spellings import named_currency
from reconbench.readers.tables.date_spellings import DATE_ORDERS
from reconbench.readers.tables.number_spellings import DECIMAL_MARKS


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords that `parse`, `check` and `reconcile` share; docs/bank-files.md has each."""

    columns: Mapping[str, str] | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    currency: str | None = None
    money_out: str | None = None
    sheet: str | None = None
    account: str | None = None
    statement_columns: Mapping[str, str] | None = None
    statement_decimal: str | None = None
    statement_date_order: str | None = None
    statement_money_out: str | None = None
    dialect: DialectSource | None = None
    statement_encoding: str | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None or name == "dialect":
                continue
            if name.endswith("columns"):
                for column, theirs in as_mapping(name, value).items():
                    as_text(f"{name}[{column!r}]", theirs)
            elif name.endswith("decimal"):
                as_choice(name, value, DECIMAL_MARKS)
            elif name.endswith("date_order"):
                as_choice(name, value, DATE_ORDERS)
            elif not as_text(name, value).strip() and not name.endswith("encoding"):
                raise InputError(f"{name} is empty")
        if self.currency is not None:
            code = named_currency(self.currency)
            if code not in USERS_CURRENCIES:
                raise InputError(f"currency must be a code such as EUR, not {self.currency!r:.40}")
            object.__setattr__(self, "currency", code)

    @property
    def own(self) -> FileOptions:
        """The options of the ledger, or of the files that `parse` reads."""
        return FileOptions(
            self.columns or {},
            self.decimal,
            self.date_order,
            self.money_out,
            self.currency,
            self.sheet,
            self.encoding,
        )

    @property
    def of_statements(self) -> FileOptions:
        """The options of the statements beside a ledger."""
        return FileOptions(
            self.statement_columns or {},
            self.statement_decimal,
            self.statement_date_order,
            self.statement_money_out,
            self.currency,
            encoding=self.statement_encoding,
            ledger=self.own,
        )
