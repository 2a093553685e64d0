"""From what formats write to the bytes of a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hmmcore.errors import SettingsError
from hmmcore.formats.base import Output


@contextmanager
def sink(write: Callable[[bytes], object]) -> Iterator[Callable[[Output], None]]:
    """Bytes pass at once. Rows become a Parquet file, which ends if the block succeeds."""
    table, has_text = None, False

    def take(data: Output) -> None:
        nonlocal table, has_text
        if isinstance(data, bytes) and not data:
            return
        has_text |= isinstance(data, bytes)
        if has_text and (table or not isinstance(data, bytes)):
            raise SettingsError(
                "Parquet and text cannot share an output. Pass -o, or `output_format`."
            )
        if isinstance(data, bytes):
            write(data)
            return
        from hmmcore.formats.tables.parquet_file import ParquetFile

        table = table or ParquetFile(write, data.schema)
        table.write(data)

    try:
        yield take
    except BaseException:
        if table:
            table.abandon()
        raise
    if table:
        table.close()
