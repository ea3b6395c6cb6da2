"""Read the rows of a Parquet file, in flat memory."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from reconbench.errors import InputError

_BATCH = 256


def is_parquet(path: Path) -> bool:
    """Tell by its first bytes whether a file is Parquet. A pipe is not, and is left unread."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_rows(
    path: Path, columns: Collection[str] | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (row number from 1, row), with those of `columns` that the file has."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as source, pq.ParquetFile(source, pre_buffer=False) as file:
            names = [name for name in file.schema_arrow.names if columns is None or name in columns]
            number = 0
            # One reader for the whole file would hold on to every row group that it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH, [group], names, use_threads=False):
                    for row in batch.to_pylist():
                        number += 1
                        yield number, row
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"not a readable Parquet file: {error}", path) from None
