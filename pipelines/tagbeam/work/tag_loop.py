"""Tagging from chunks to an open file: the one loop behind every job that writes tagged text."""

import ctypes
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import numba

from hmmcore.corpus.chunk import Chunk, Reject
from hmmcore.corpus.reading import CHUNK_SIZE
from hmmcore.errors import TaggerError
from hmmcore.formats.options import WriteOptions
from hmmcore.formats.sink import sink
from hmmcore.tagging.chunks import ChunkTagger, Tagged
from hmmcore.tagging.user_lexicon import UserLexicon
from hmmcore.text.results import Tally

#: A smaller file, even a compressed one, is tagged before new threads have learnt its words.
WORTH_THREADS = 1 << 20
# One thread reads and writes for them all, and each has a cache of words of its own.
_MOST_THREADS = 4
# Memory follows the longest record, so chunks that hold a long one take turns.
_LONG_CHUNK = CHUNK_SIZE * 9 // 8
_long_chunk = threading.Lock()


class Tagging(NamedTuple):
    """How a job tags. `threads` may share the chunks of one file."""

    writing: WriteOptions
    lexicon: UserLexicon | None
    threads: int


class _TaggedChunk(NamedTuple):
    chunk: Chunk
    parts: list[Tagged]
    rejects: list[Reject]


def tagging_threads(cores: int | None = None) -> int:
    """How many threads should share the chunks of one stream, given these cores or all."""
    return min(cores or numba.config.NUMBA_DEFAULT_NUM_THREADS, _MOST_THREADS)


def tag_chunks(
    chunks: Iterable[Chunk],
    tagger: ChunkTagger,
    write: Callable[[bytes], object],
    reject: Callable[[Reject], object] | None = None,
    threads: int = 1,
    announce: Callable[[Chunk], object] | None = None,
) -> Tally:
    """Tag chunks and write them in order. Only the calling thread calls back.

    Args:
        reject: takes each bad record, which is left out. With none, one raises an InputError.
        threads: with more than one, chunks are read ahead, which would hold up a slow pipe.
        announce: is given each chunk just before it is written.
    """

    def tag(chunk: Chunk) -> _TaggedChunk:
        rejects: list[Reject] = []
        with _turn_for_long_chunk() if chunk.size > _LONG_CHUNK else nullcontext():
            parts = list(tagger(chunk, rejects.append if reject else None))
        return _TaggedChunk(chunk, parts, rejects)

    tally, closing = Tally(), b""
    with sink(write) as take:
        for done in map(tag, chunks) if threads == 1 else _in_order(tag, chunks, threads):
            if done.chunk.is_first:
                take(closing)
            if announce:
                announce(done.chunk)
            if done.chunk.is_first:
                opening, closing = tagger.frame(done.chunk)
                take(opening)
            for part in done.parts:
                take(part.data)
                tally += part.tally
            if reject:
                for rejected in done.rejects:
                    reject(rejected)
            done.parts.clear()  # Or it would be held while the next chunk is tagged.
        take(closing)
    return tally


@contextmanager
def _turn_for_long_chunk() -> Iterator[None]:
    with _long_chunk:
        release_freed_memory()
        yield
        release_freed_memory()


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread alone."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _in_order(
    tag: Callable[[Chunk], _TaggedChunk], chunks: Iterable[Chunk], threads: int
) -> Iterator[_TaggedChunk]:
    """As `map`, with a few chunks under way at once."""
    pending: deque[Future[_TaggedChunk]] = deque()
    remaining = iter(chunks)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                chunk = next(remaining)
            except StopIteration:
                break
            except TaggerError:
                # What was read before a fault comes out before it, as on one thread.
                yield from map(Future.result, pending)
                raise
            pending.append(pool.submit(tag, chunk))
            while len(pending) > (0 if chunk.size > _LONG_CHUNK else threads):
                yield pending.popleft().result()
        yield from map(Future.result, pending)
