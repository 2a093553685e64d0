import contextlib
import io
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import TaggerError
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from hmmcore.splitting.splitter import Splitter
from hmmcore.tagging.chunks import ChunkTagger
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import mostly_upos
from tagbeam.wording import as_flags
from tagbeam.work.tag_loop import tag_chunks


def chunks(name, text, gold, options):
    data = text if isinstance(text, bytes) else text.encode()
    return read_chunks(lambda: io.BytesIO(data), name, ReadOptions(**options), gold=gold)


@contextlib.contextmanager
def as_a_command():
    """Messages name the flags, as they do for the user of a command."""
    try:
        yield
    except TaggerError as error:
        raise type(error)(as_flags(str(error))) from None


@pytest.fixture(scope="session")
def read():
    """A file's sentences, as lists of (word, tag), or of words when gold is False."""

    @as_a_command()
    def read(name, text, gold=True, **options):
        sentences = []
        for chunk in chunks(name, text, gold, options):
            batch = chunk.batch()
            items = [batch.data[start:end].decode() for start, end in batch.words]
            if gold:
                tags = [batch.data[start:end].decode() for start, end in batch.tags]
                items = list(zip(items, tags, strict=True))
            sentences += [items[start:end] for start, end in pairwise(batch.sentences)]
        return sentences

    return read


@pytest.fixture(scope="session")
def tag():
    """A file tagged A, B, A, B… from the start of each sentence, so that places are easy to see."""

    @as_a_command()
    def tag(name, text, tags=("A", "B"), column="upos", output_format=None, **options):
        def decode(batch, *_):
            places = [place for size in np.diff(batch.sentences) for place in range(size)]
            chosen = np.array(places, np.uint16) % np.uint16(len(tags))
            return Decoded(
                list(tags), batch.sentences, chosen, np.ones(len(chosen), bool), np.zeros(0)
            )

        model = SimpleNamespace(column=column, has_upos_tags=mostly_upos(tags, np.ones(len(tags))))
        model.layers, model.layers_among = (), lambda _: ()
        splitter = Splitter.untrained()
        tagger = SimpleNamespace(tags=tags, model=model, decode=decode, splitter=splitter)
        tagger.every_layer = ()
        parts = []
        tagger = ChunkTagger(tagger, WriteOptions(output_format))
        tag_chunks(chunks(name, text, False, options), tagger, parts.append)
        return b"".join(parts).decode()

    return tag
