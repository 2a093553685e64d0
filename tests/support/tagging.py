"""Tagging a file's bytes as a command does."""

import io
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq

import treebanks
from hmmcore import Tagger
from hmmcore.corpus.reading import read_chunks
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.tagging.chunks import ChunkTagger
from tagbeam.work.tag_loop import tag_chunks


@cache
def layered():
    """A tagger with every layer, and with tokens of several words."""
    return Tagger(treebanks.model_of("fused", treebanks.LAYERS))


def tagged(name, data, writing=None, rejects=None, size=1 << 19, tagger=None, **options):
    data, parts = data.encode() if isinstance(data, str) else data, []
    chunks = read_chunks(
        lambda: io.BytesIO(data), name, ReadOptions(**options), gold=False, size=size
    )
    tagger = ChunkTagger(tagger or layered(), WriteOptions(**writing or {}))
    tag_chunks(chunks, tagger, parts.append, None if rejects is None else rejects.append)
    return b"".join(parts)


def parquet_of(table, **how):
    file = io.BytesIO()
    pq.write_table(pa.table(table), file, **how)
    return file.getvalue()


def table_of(data):
    return pq.read_table(io.BytesIO(data))
