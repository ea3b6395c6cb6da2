"""Finds the words in a bank's text that make an entry a return, a fee or interest."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_TEXT = 2000
# Returned goods and tax returns are paid for like anything else.
_NO_PAYMENT = re.compile(
    r"\b(?:(?:TAX|VAT|GST|ANNUAL|GOODS|PRODUCT|SALES|STOCK|DEPOSIT) RETURN\w*"
    r"|RETURN\w* (?:OF )?(?:GOODS|PRODUCTS?|STOCK|DEPOSIT|FLIGHT|TICKET|TRIP)"
    r"|RETOUR (?:DE )?(?:MARCHANDISES?|GOEDEREN)|ALLER RETOUR|ZWROT (?:TOWARU|PODATKU|VAT|KAUCJI)"
    r"|DEVOLUCION (?:DE )?(?:IVA|IMPUESTOS?|MERCANCIAS?|FIANZA)"
    # Nor is an entry a fee because it includes one.
    r"|(?:IN[CK]L|INCLUDING|LESS|PLUS|MINUS|NET OF|WITH|ABZ\w*|ZZGL|MIT|MET|AVEC) (?:BANK )?\w+)\b"
)
# All that a bank puts beside the word when it names a kind of entry.
_BANKING = re.compile(
    r"\b(?:SEPA|CORE|B2B|BASIS|FIRMEN|SCT|SDD|DD|CT|ACH|BACS|INST|INSTANT|SOLL|HABEN|LS|OF|DE|DU|DI"
    r"|PAYMENT|TRANSFER|CREDIT|DEBIT|DIRECT|ITEM|FUNDS|CHEQUE|CHECK|WIRE|BANK|OUTGOING|INCOMING"
    r"|LASTSCHR\w*|UE?BERWEISUNG|GUTSCHRIFT|ZAHLUNG\w*|INCASSO|OVERBOEKING|BETALING|VIR|VIREMENT"
    r"|PRLV|PRELEVEMENT|TRANSFERENCIA|RECIBO|BONIFICO|PRZELEW\w*|[A-Z]{0,2}[0-9]+)\b"
)
# ISO's reason codes for a return. Every narrative is searched for one, so the pattern first skims
# for four characters of the right sort, which is twice as quick, and then looks back at them.
find_reason = re.compile(
    r"[ABCDEFMRST][CDEFGLMNORS][012CO][0-9R]\b"
    r"(?<=\b(?:A[CGM][01][0-9]|BE[012][0-9]|M[DS]0[1-7]|R[CR]0[1-4]|[FT][FM]01|SL[01][1-4]|ED05"
    r"|CNOR|DNOR|FOCR))"
).search
_TWO_LETTERS = str.maketrans({"Ä": "AE", "Ö": "OE", "Ü": "UE", "Ø": "OE", "Ł": "L"})
_NOT_IN_A_WORD = re.compile(r"[\W_]+")


def _folded(text: str) -> str:
    text = text[:_LONGEST_TEXT].upper()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_TWO_LETTERS))
        text = "".join(each for each in text if not unicodedata.combining(each))
    return _NOT_IN_A_WORD.sub(" ", text).strip()


class KindWords:
    """Words by kind. A word's `UE` also matches a plain `U`, as banks drop umlauts either way."""

    def __init__(self, words: Iterable[tuple[str, str]]) -> None:
        by_kind: dict[str, list[str]] = {}
        for word, kind in words:
            pattern = re.sub("([AOU])E", r"\1E?", _folded(word))
            by_kind.setdefault(kind, []).append(pattern + r"\w*" * word.endswith("*"))
        self._patterns = {
            kind: re.compile(rf"\b(?:{'|'.join(by_kind[kind])})\b") for kind in sorted(by_kind)
        }
        self._known: dict[tuple[str, bool], str | None] = {}

    def kind_in(self, text: str, *, alone: bool = False) -> str | None:
        """Return the kind that the text names. With `alone`, the text must say nothing else.

        The fee for a return is a fee.
        """
        if (text, alone) not in self._known:
            if len(self._known) > 1000:
                self._known.clear()
            rest, kinds = _NO_PAYMENT.sub("?", _folded(text)), []
            for kind, pattern in self._patterns.items():
                rest, count = pattern.subn("", rest)
                kinds += [kind] * bool(count)
            is_told = kinds and not (alone and _BANKING.sub("", rest).strip())
            self._known[text, alone] = kinds[0] if is_told else None
        return self._known[text, alone]

    def speaks_of_a_return(self, text: str) -> bool:
        """Tell whether a return is mentioned. A payer may have written it, so it proves nothing."""
        folded, words = _NO_PAYMENT.sub("?", _folded(text)), self._patterns.get("return")
        return bool(find_reason(folded) or (words and words.search(folded)))
