"""Opens the files, folders and ZIP archives that a user gives, and decodes each file."""

import codecs
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reconbench.errors import EncodingError, InputError, errors_in
from reconbench.readers import syntax_of
from reconbench.readers.file_options import FileOptions
from reconbench.readers.iso20022.parsing import declared_encodings
from reconbench.readers.records import LARGEST_FILE, FileWarning, WarningKind
from reconbench.readers.tables.workbook import sheet_text
from reconbench.storage.jsonl import StrPath
from reconbench.storage.text import decode, encoding_advice

MOST_FILES = 10_000
MOST_UNPACKED = LARGEST_FILE
DEEPEST_ARCHIVE = 3

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
# Python unpacks the other methods a whole block at a time, which no limit could stop.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_CHUNK = 2**20
_SNIFFED = 2**16
_NOT_TEXT = {
    b"PK\x03\x04": "an archive or an office document other than .xlsx; save the table as CSV",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook, or one with a password; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"%PDF": "a PDF; ask the bank for MT940 or camt.053",
}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


_ASK = "ask the bank for MT940, camt.053 or CSV"
_SAVE = "save the table as CSV or .xlsx"
_STARTS = {
    "OFX (or QFX, QBO)": (r"OFXHEADER:|(?s:.{0,600}?)<(?:\?OFX\s|OFX>)", _ASK),
    "BAI2": (r"01,[^,\n]*,[^,\n]*,[0-9]{6},[^\n]*\n?(?:88,[^\n]*\n)*\s*02,", _ASK),
    "QIF": (r"(?i:!Type:|!Account\s|!Option:)", _ASK),
    "IIF": (r"!(?:TRNS|HDR|ACCNT)\t", _SAVE),
    "CODA": (r"00000[0-9]{9}05[D ].{100,}[\r\n]+1", _ASK),
    "Norma 43": (r"(?:00.{10,78}\s+)?11[0-9]{30}[12][0-9]{17}", _ASK),
    "CFONB 120": (r"01[0-9]{5} {4}[0-9]{5}[A-Z]{3}[0-9]", _ASK),
    "NACHA": (r"101[ 0-9][0-9]{9}.{10}[0-9]{6}.{4}[A-Z0-9]094101", _SAVE),
    "DTAUS": (r"0128A[GL][KB][0-9]{8}", _SAVE),
    "Bankgirot's BgMax": (r"01BGMAX", _ASK),
    "ABO (GPC)": (r"074[0-9]{16}.{20}[0-9]{20}", _ASK),
    "SIE": (r"#FLAGGA\s", _SAVE),
    "EDIFACT": (r"UNA:\+|UNB\+UNO", _ASK),
    "ANSI X12": (r"ISA\*0[0-9]\*", _ASK),
    "JSON": (r'\[?\s*\{\s*"[^"\n]*"\s*:', _SAVE),
    "HTML, whatever its name": (r"(?i:(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|table)\b)", _SAVE),
    "an Excel 2003 XML workbook": (r"(?s:<\?xml.{0,600}?office:spreadsheet)", _SAVE),
}
_PATTERNS = {name: re.compile(rf"\s*(?:{start})") for name, (start, _) in _STARTS.items()}
# A web page may show an MT message, and an envelope may hold one of ours.
_HOLDS_A_MESSAGE = re.compile(r"[\n\r]:(?:61|60F|32A):|urn:iso:std:iso:20022")


@dataclass
class InputFile:
    """One file. `is_given` if the user named it, and not only the folder or archive around it."""

    path: StrPath
    is_given: bool
    # Emptied once `content` has been returned, so that a large file is not held twice.
    data: bytes
    is_workbook: bool = False
    warnings: list[FileWarning] = field(default_factory=list)
    _encoding_advice: str | None = None

    @property
    def name(self) -> str:
        return os.fspath(self.path)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Name this file in an InputError, and its option if lxml can't decode it."""
        with errors_in(self.path):
            try:
                yield
            except EncodingError as error:
                if self._encoding_advice is None:
                    raise
                cause = f"{error.cause}. {self._encoding_advice}"
                raise EncodingError(cause, line=error.line) from None

    def content(self, options: FileOptions) -> str | bytes:
        """Return the file's text, or the bytes of XML that lxml is to decode by its declaration."""
        with errors_in(self.path):
            content = (
                sheet_text(self.data, options, self.warnings)
                if self.is_workbook
                else self._decoded(options)
            )
        self.data = b""
        return content

    def _decoded(self, options: FileOptions) -> str | bytes:
        data, flag = self.data, options.flag("encoding")
        for signature, kind in _NOT_TEXT.items():
            if data.startswith(signature):
                raise InputError(f"the file is {kind}")
        has_mark = data.startswith(_BYTE_ORDER_MARKS)
        start = data[:_SNIFFED].decode("latin-1")  # Only its ASCII markup is looked at.
        if not (options.encoding or has_mark) and syntax_of(start) == "xml":
            _refuse_other_format(start)
            self._check_declarations(flag)
            self._encoding_advice = encoding_advice(flag)
            return data
        encoding = options.encoding or (options.ledger.encoding if options.ledger else None)
        # Some systems pad a file with NUL bytes, or close it with DOS's end-of-file mark.
        text = decode(data, encoding, flag).lstrip("\ufeff").rstrip("\x00\x1a")
        if not text or text.isspace():
            raise InputError("the file is empty")
        _refuse_other_format(text)
        if encoding and not has_mark:
            self._warn_if_utf8(encoding, flag)
        return text

    def _check_declarations(self, flag: str) -> None:
        """Refuse declarations that lxml can't follow. It reads a whole file by the first one."""
        names = declared_encodings(self.data)
        if wide := [name for name in names if name.startswith(("UTF-16", "UTF-32"))]:
            cause = f"the XML declares {wide[0]}, but is not. If it is UTF-8, give {flag} utf-8"
            raise EncodingError(cause, line=1)
        if len(names) > 1 and not self.data.isascii():
            raise EncodingError(f"its XML documents are in {' and '.join(names)}; split the file")
        if names:
            self._warn_if_utf8(names[0], flag)

    def _warn_if_utf8(self, encoding: str, flag: str) -> None:
        """Warn if the bytes are also UTF-8, since a code page would misspell them in silence."""
        if self.data.isascii() or encoding.lower().startswith("utf"):
            return
        try:
            decode(self.data)
        except EncodingError:
            return
        text = (
            f"the file is read as {encoding}, but is also valid UTF-8. If its accented letters "
            f"come out wrong, give {flag} utf-8"
        )
        self.warnings.append(FileWarning(WarningKind.ENCODING, text))


def _read_bytes(path: StrPath) -> bytes:
    too_large = f"the file is larger than the limit of {LARGEST_FILE // 2**20} MiB; split it"
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > LARGEST_FILE:
                raise InputError(too_large, path)
            data = file.read() if size else file.read(LARGEST_FILE + 1)  # A pipe tells no size.
    except OSError as error:
        raise InputError(f"the file can't be read: {error.strerror}", path) from None
    if len(data) > LARGEST_FILE:
        raise InputError(too_large, path)
    return data


class InputFiles:
    """Counts files and unpacked bytes as they are read, whatever an archive says of itself."""

    def __init__(self) -> None:
        self.passed_over: list[Path] = []
        self._files = self._unpacked = 0

    def under(self, paths: Iterable[StrPath]) -> Iterator[InputFile]:
        for path in paths:
            if os.path.isdir(path):
                for file in self._in_folder(Path(path)):
                    yield from self._opened(InputFile(file, False, _read_bytes(file)), 0)
            else:
                yield from self._opened(InputFile(path, True, _read_bytes(path)), 0)

    def _count(self, where: str | Path) -> None:
        self._files += 1
        if self._files > MOST_FILES:
            raise InputError(f"there are more files than the limit of {MOST_FILES:,}", where)

    def _in_folder(self, folder: Path) -> list[Path]:
        def refuse(error: OSError) -> None:
            raise InputError(f"the folder can't be read: {error.strerror}", error.filename)

        files = []
        for parent, folders, names in os.walk(folder, onerror=refuse):
            folders.sort()
            for name in (*folders, *sorted(names)):
                path = Path(parent, name)
                self._count(folder)
                if os.path.isfile(path):
                    files.append(path)
                elif path.is_symlink() or not path.is_dir():
                    self.passed_over.append(path)
        return files

    def _opened(self, source: InputFile, depth: int) -> Iterator[InputFile]:
        if not source.data.startswith(_ZIP_STARTS):
            yield source
            return
        try:
            archive = zipfile.ZipFile(io.BytesIO(source.data))
        except _DAMAGED as error:
            raise InputError(f"the ZIP archive can't be read: {error}", source.path) from None
        names = set(archive.namelist())
        if "xl/workbook.xml" in names:
            for member in archive.infolist():  # The library unpacks these with no limit.
                self._count(source.name)
                self._member(archive, member, source.name)
            source.is_workbook = True
            yield source
        elif names & {"[Content_Types].xml", "mimetype"}:
            yield source  # Some other office document, which the decoder names.
        elif depth == DEEPEST_ARCHIVE:
            cause = f"archives are nested deeper than the limit of {DEEPEST_ARCHIVE}"
            raise InputError(cause, source.name)
        else:
            for member in sorted(archive.infolist(), key=lambda each: each.filename):
                self._count(source.name)
                if not member.filename.endswith("/"):
                    name = f"{source.name}/{member.filename}"
                    inner = InputFile(name, False, self._member(archive, member, name))
                    yield from self._opened(inner, depth + 1)

    def _member(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
        if member.flag_bits & 1:
            raise InputError("the file has a password; unpack the archive first", name)
        if member.compress_type not in _BOUNDED_METHODS:
            raise InputError("the file is not packed with Deflate; unpack the archive first", name)
        unpacked = io.BytesIO()
        try:
            with archive.open(member) as file:
                while self._unpacked <= MOST_UNPACKED and (chunk := file.read(_CHUNK)):
                    self._unpacked += unpacked.write(chunk)
        except _DAMAGED as error:
            raise InputError(f"the file can't be unpacked: {error}", name) from None
        if self._unpacked > MOST_UNPACKED:
            limit = f"the limit of {MOST_UNPACKED // 2**20} MiB"
            raise InputError(f"the archive unpacks to more than {limit}; split it", name)
        return unpacked.getvalue()


def _refuse_other_format(text: str) -> None:
    head = text[:5000]
    for name, pattern in _PATTERNS.items():
        if pattern.match(head) and not _HOLDS_A_MESSAGE.search(text):
            raise InputError(
                f"found no statement or ledger that can be read: this is {name}; {_STARTS[name][1]}"
            )
