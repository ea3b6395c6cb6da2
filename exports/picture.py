"""docs/audit.png: the top of the published page, taken again only when that has changed.

Screenshots differ between machines, so the picture holds a digest of the markup that it shows.
"""

import hashlib
import re
import shutil
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

from reconbench.errors import ReconbenchError
from reconbench.storage.atomic import write_bytes

_SIZE = "1280,1400"
_FLAGS = (
    *("--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)
# The signature and the IHDR chunk, which must come first.
_PNG_HEAD = 33


def refresh_picture(page: Path, picture: Path) -> None:
    top = _top_of(page.read_bytes().decode("utf-8"))
    mark = _text_chunk(b"Shows", hashlib.sha256(_SIZE.encode() + top).hexdigest().encode())
    if picture.is_file() and mark in picture.read_bytes():
        return
    browser = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if browser is None:
        raise ReconbenchError(f"{picture} is stale, and taking it again needs chromium on PATH")
    png = _screenshot(browser, top)
    write_bytes(picture, png[:_PNG_HEAD] + mark + png[_PNG_HEAD:])


def _top_of(html: str) -> bytes:
    """The page up to its plots. Its security policy holds the script's hash, which is not shown."""
    top = html[: html.index('<section id="plots">')]
    return re.sub(r"<meta http-equiv[^>]*>", "", top).encode("utf-8")


def _text_chunk(key: bytes, text: bytes) -> bytes:
    chunk = b"tEXt" + key + b"\0" + text
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _screenshot(browser: str, html: bytes) -> bytes:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        page, png = Path(name, "top.html"), Path(name, "top.png")
        page.write_bytes(html)
        places = (f"--user-data-dir={name}/profile", f"--screenshot={png}", page.as_uri())
        command = [browser, *_FLAGS, f"--window-size={_SIZE}", *places]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        if not png.is_file():
            raise ReconbenchError(f"{browser} took no picture: {done.stderr[-500:]}")
        return png.read_bytes()
