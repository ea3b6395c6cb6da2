"""Where a text holds the values that the readers found in it.

This is a second pass, so that plain reading pays nothing for it. Each syntax's `locate` takes the
text and its detailed messages, and yields one `Excerpts` for each record or listed transaction.
"""

from reconbench.readers import read_messages, syntax_of
from reconbench.readers.dialects import DialectSource
from reconbench.readers.excerpts import Excerpts
from reconbench.readers.positions import internal, mt, xml

_LOCATORS = {"mt": mt.locate, "xml": xml.locate, "csv": internal.locate}


def locate(text: str, dialect: DialectSource | None = None) -> list[Excerpts]:
    """In the order of a plain reading's records. A value that the text lacks has no key."""
    messages = read_messages(text, detailed=True, dialect=dialect).messages
    return [
        {key: kept for key, parts in found.items() if (kept := [p for p in parts if p.text])}
        for found in _LOCATORS[syntax_of(text)](text, messages)
    ]
