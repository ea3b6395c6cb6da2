"""camt.053, the statement at the end of a day."""

from reconbench.generator.writers.camt import CamtMessage, version_02, version_08
from reconbench.generator.writers.formats import StatementFormat

_MESSAGE = CamtMessage("camt.053", "BkToCstmrStmt", "Stmt", balances=("OPBD", "CLBD"))

FORMAT = StatementFormat(
    _MESSAGE.name,
    (version_02(_MESSAGE, weight=45), version_08(_MESSAGE, weight=55)),
    has_pending=True,
    is_final=True,
    has_entry_currency=True,
)
