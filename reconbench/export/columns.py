"""The columns of a Hugging Face export, for Parquet, the card and Croissant alike."""

from typing import Literal, NamedTuple


class Column(NamedTuple):
    name: str
    kind: Literal["text", "number", "json", "labels", "chat"]
    holds: str


COLUMNS = (
    Column("id", "text", "An opaque id, distinct across seeds and recipes"),
    Column("split", "text", "The task's split"),
    Column("difficulty", "number", "From 0 to 1"),
    Column("ledger", "text", "What was booked, as a message or a CSV row"),
    Column("statement", "text", "What the bank reported; null when nothing arrived"),
    Column("ledger_format", "text", "The ledger's format"),
    Column("statement_format", "text", "The statement's format, or null"),
    Column("policy", "json", "The account's tolerances and calendar, as JSON text"),
    Column("label", "text", "The answer"),
    Column("faults", "labels", "Every injected fault, in the order of the rules"),
    Column("twin", "text", "In contrast, the id of the same task with or without its fault"),
    Column("fields", "json", "What the readers extract from both messages, as JSON text"),
    Column("signature", "text", "SHA-256 of the sorted fields of both sides"),
    Column("messages", "chat", "The system and user messages to send; the answer is not in them"),
)
