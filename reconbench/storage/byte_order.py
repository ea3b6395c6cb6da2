"""The encoding that a byte order mark announces."""

import codecs


def marked_wide_encoding(head: bytes) -> str | None:
    """UTF-32 or UTF-16, if the bytes start with the mark of one."""
    # UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return None
