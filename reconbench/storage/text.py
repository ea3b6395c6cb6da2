"""Turns bytes into text, for every text file that reconbench reads.

A file is UTF-8 unless a byte order mark or the user says otherwise. Decoding is strict and nothing
is guessed, because a wrong guess misspells names in silence.
"""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike

import webencodings

from reconbench.errors import EncodingError, InputError, errors_in

_CHUNK = 2**16
_USUAL_CHOICES = "cp1252 for Western Europe, cp1250 for Central Europe or cp850 for old DOS files"


def decode(data: bytes, encoding: str | None = None, option: str | None = None) -> str:
    """Return a file's text. `option` is the one that an error offers for naming the encoding."""
    try:
        text: str = webencodings.decode(data, _lookup(encoding), errors="strict")[0]
    except UnicodeError as error:
        raise _undecodable(error, encoding, option, lines_before=0) from None
    _refuse_wide_text(text, option)
    return text


def read_pieces(path: str | PathLike[str], size: int = _CHUNK) -> Iterator[str]:
    """Yield a file's text `size` bytes at a time, unzipped and with `\\n` for every line end."""
    decoder = webencodings.IncrementalDecoder(webencodings.UTF8, errors="strict")
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    lines, is_last = 0, False
    with errors_in(path), _opened(path) as file:
        while not is_last:
            is_last = not (chunk := file.read(size))
            try:
                text = line_ends.decode(decoder.decode(chunk, is_last), is_last)
            except UnicodeError as error:
                raise _undecodable(error, None, None, lines) from None
            if not lines:
                _refuse_wide_text(text, None)
            lines += text.count("\n")
            if text:
                yield text


def read_text(path: str | PathLike[str]) -> str:
    """Return all that `read_pieces` yields."""
    return "".join(read_pieces(path))


def encoding_advice(option: str | None) -> str:
    """Return the sentence that tells a user what to do about a file in another encoding."""
    if option is None:
        return "Save the file as UTF-8"
    return f"Name the file's encoding with {option}, such as {_USUAL_CHOICES}"


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[io.BufferedIOBase]:
    try:
        with ExitStack() as stack:
            file = stack.enter_context(open(path, "rb", buffering=_CHUNK))
            assert isinstance(file, io.BufferedReader)
            is_gzipped = file.peek(2).startswith(b"\x1f\x8b")
            yield stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzipped else file
    except FileNotFoundError:
        raise InputError("no such file") from None
    except IsADirectoryError:
        raise InputError("this is a folder, and a file is needed") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror or error}") from None


def _lookup(name: str | None) -> webencodings.Encoding:
    """Look a name up among Python's codecs, as the web's list lacks some that banks use."""
    if not name:
        return webencodings.UTF8
    try:
        "".encode(name)  # This also refuses codecs such as hex, which make no text.
    except (LookupError, ValueError):
        raise EncodingError(f"there is no text encoding called {name!r}") from None
    return webencodings.Encoding(name, codecs.lookup(name))


def _undecodable(
    error: UnicodeError, encoding: str | None, option: str | None, lines_before: int
) -> EncodingError:
    advice = encoding_advice(option)
    if not isinstance(error, UnicodeDecodeError):
        return EncodingError(f"the text is not {encoding}. {advice}")
    # Python calls every code page "charmap". Any other name is the codec that really failed.
    name = encoding if error.encoding == "charmap" else error.encoding.upper()
    before = error.object[: error.start].decode(error.encoding, "replace")
    _refuse_wide_text(before, option)
    line = lines_before + (before.count("\n") or before.count("\r")) + 1
    cause = f"the text is not {name} (byte 0x{error.object[error.start]:02x}). {advice}"
    return EncodingError(cause, line=line)


def _refuse_wide_text(text: str, option: str | None) -> None:
    """UTF-16 with no byte order mark decodes as UTF-8 without an error, but not to its text."""
    start = text[:200]
    if start.count("\0") > len(start) // 4:
        advice = encoding_advice(None)
        if option:
            advice += f", or give {option} utf-16-le or {option} utf-16-be"
        cause = "the text is full of NUL bytes, as UTF-16 with no byte order mark or UTF-32 is"
        raise EncodingError(f"{cause}. {advice}", line=1)
