"""Writes one ledger record: a payment instruction, an FX deal, or a row of a company's books."""

from reconbench.generator.writers.ledgers import internal, mt103, mt202, mt300, pacs

# Recipes weigh them in this order.
LEDGER_FORMATS = {
    each.name: each
    for each in (
        mt103.FORMAT,
        mt202.FORMAT,
        mt300.FORMAT,
        pacs.CUSTOMER_TRANSFER,
        pacs.BANK_TRANSFER,
        internal.FORMAT,
    )
}
