"""Parses XML with lxml, without DTDs, entities or network."""

import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from reconbench.errors import EncodingError, InputError
from reconbench.readers.iso20022.xml import Element, child_list

CHUNK = 2**16

# The element that is put around a file. lxml names it when the file leaves another one open.
_WRAPPER = "end-of-file"
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*\?>")
_DECLARED_ENCODING = re.compile(rb"""<\?xml\s[^<>]*encoding\s*=\s*["']([\w.-]{1,40})""")
_NOT_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL
)
_CONTROL_BYTES = bytes(byte for byte in range(32) if byte not in b"\t\n\r")
_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
    "collect_ids": False,
}
# libxml2's codes: XML_ERR_UNSUPPORTED_ENCODING, XML_ERR_INVALID_ENCODING and others.
_ENCODING_ERRORS = (31, 32, 81)
_CAUSES = {
    76: "an element is left open, or one is closed that was never opened",
    114: "it is nested more than 256 deep, or one text is too long",
}


class _Parsers(threading.local):
    """An lxml parser is costly to make, and can't serve two threads at once."""

    def __init__(self) -> None:
        # Only for short files: past line 65,535, lxml takes an element's line from blank text.
        self.by_declaration = etree.XMLParser(remove_blank_text=True, **_OPTIONS)
        self.utf8 = etree.XMLParser(encoding="utf-8", **_OPTIONS)


_PARSERS = _Parsers()


class Tree:
    """An XML tree that grows as it is walked, so that a large file is never held whole."""

    def __init__(self, root: Element) -> None:
        """Wrap a tree that is complete. `of_file` starts one that may not be."""
        self.root = root
        self._growth: Iterator[None] | None = None

    @classmethod
    def of_file(cls, content: str | bytes) -> "Tree":
        """Start to parse. The file may hold many documents, text around them and control bytes.

        Bytes are decoded as their XML declaration says. A text's declaration is ignored.
        """
        data = content if isinstance(content, bytes) else content.encode("utf-8", "replace")
        declared = _DECLARED_ENCODING.search(data, 0, CHUNK) if data is content else None
        _refuse_dtd(data)
        chunks = _chunks(data, declared[1] if declared else None)
        if len(data) <= CHUNK:
            return cls(_parsed(b"".join(chunks), _PARSERS.by_declaration))
        parser = etree.XMLPullParser(["start"], tag=_WRAPPER, **_OPTIONS)
        growth = _feed(parser, chunks)
        next(growth)
        tree = cls(next(parser.read_events())[1])  # type: ignore[arg-type]
        tree._growth = growth
        return tree

    def children(self, parent: Element) -> Iterable[Element]:
        """Return the children. One may be unfinished, and be gone once the next is asked for."""
        return child_list(parent) if self._growth is None else self._dropped_once_read(parent)

    def finish(self, element: Element, chunks: int | None = None) -> bool:
        """Parse to the element's end. Return False if that takes more than so many chunks."""
        while self._growth is not None and not _is_followed(element):
            if chunks == 0:
                return False
            chunks = None if chunks is None else chunks - 1
            self._grow()
        return True

    def following(self, parent: Element, child: Element | None) -> Element | None:
        """Return the child after this one, or with None the first."""
        while True:
            found = next(iter(parent), None) if child is None else child.getnext()
            if found is not None or self._growth is None or _is_followed(parent):
                return found
            self._grow()

    def _grow(self) -> None:
        assert self._growth is not None
        try:
            next(self._growth)
        except StopIteration:
            self._growth = None

    def _dropped_once_read(self, parent: Element) -> Iterator[Element]:
        child = self.following(parent, None)
        while child is not None:
            yield child
            read, child = child, self.following(parent, child)
            # The parser may still be writing behind a last child.
            read.clear(keep_tail=True)  # type: ignore[call-arg]
            if child is not None:
                parent.remove(read)


def parse_whole_file(content: str | bytes) -> Element:
    """Return an element that holds all of a file's documents."""
    tree = Tree.of_file(content)
    tree.finish(tree.root)
    return tree.root


def parse_document(text: str) -> Element:
    """Parse exactly one well-formed document, as validation demands."""
    data = text.encode("utf-8", "replace")
    _refuse_dtd(data)
    return _parsed(data, _PARSERS.utf8)


def declared_encodings(data: bytes) -> list[str]:
    """Return the encodings that a file's XML declarations name, each once."""
    return sorted({name.decode().upper() for name in _DECLARED_ENCODING.findall(data)})


def _is_followed(element: Element) -> bool:
    """Tell whether anything follows the element, which has then ended."""
    return element.getnext() is not None or any(
        above.getnext() is not None for above in element.iterancestors()
    )


def _chunks(data: bytes, encoding: bytes | None) -> Iterator[bytes]:
    """Yield the file inside the wrapper. Each cut is before a tag, and so splits no declaration."""
    declaration = b'<?xml version="1.0" encoding="%s"?>' % encoding if encoding else b""
    yield declaration + f"<{_WRAPPER}>".encode()
    start = 0
    while start < len(data):
        end = data.find(b"<", start + CHUNK)
        end = len(data) if end < 0 else end
        yield _DECLARATION.sub(_line_ends, data[start:end].translate(None, _CONTROL_BYTES))
        start = end
    yield f"</{_WRAPPER}>".encode()


def _line_ends(found: re.Match[bytes]) -> bytes:
    """Replace a match so that line numbers stay as they were."""
    return b"\n" * found[0].count(b"\n")


def _parsed(data: bytes, parser: etree.XMLParser) -> Element:
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _unreadable(error.code, error.msg, error.lineno) from None  # type: ignore[attr-defined]


def _feed(parser: etree.XMLPullParser, chunks: Iterator[bytes]) -> Iterator[None]:
    """Parse one chunk at each step."""
    try:
        for chunk in chunks:
            parser.feed(chunk)
            # An unknown entity stops the parser without an exception, and it would start afresh.
            for entry in parser.feed_error_log.filter_from_errors():
                raise _unreadable(entry.type, entry.message, entry.line)
            yield
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _unreadable(error.code, error.msg, error.lineno) from None  # type: ignore[attr-defined]


def _refuse_dtd(data: bytes) -> None:
    if b"!" in data and b"<!DOCTYPE" in data:  # One byte is far quicker to look for.
        before, found, _ = _NOT_MARKUP.sub(_line_ends, data).partition(b"<!DOCTYPE")
        if found:
            cause = "the XML has a DTD (<!DOCTYPE), which no bank message needs and is refused"
            raise InputError(cause, line=before.count(b"\n") + 1)


def _unreadable(code: int, message: str | None, line: int | None) -> InputError:
    detail = re.sub(r",? line \d+, column \d+$", "", message or "")
    if code in _ENCODING_ERRORS:
        return EncodingError(f"the XML can't be decoded as it declares ({detail})", line=line)
    cause = f"{_CAUSES[code]} ({detail})" if code in _CAUSES else detail
    return InputError(f"the XML can't be read: {cause}", line=line)
