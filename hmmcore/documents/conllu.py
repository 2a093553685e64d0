"""A document in CoNLL-U, through the writer that files use."""

import numpy as np

from hmmcore.corpus.labels import label_of
from hmmcore.documents.annotations import Annotations
from hmmcore.formats.base import Documents, Parsed, Source
from hmmcore.formats.conllu.format import Conllu
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.writing.structure import document_ids
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.vocabulary import packed_spans, spans_of
from hmmcore.splitting.splitter import Splitter
from hmmcore.text.batch import Batch, Tokens
from hmmcore.text.places import SENTENCE, TOKEN
from hmmcore.text.results import Decoded


def as_conllu(text: str, words: Annotations, name: object) -> str:
    data, forms = text.encode(), packed_spans(*words.forms)
    _, offsets, opens = words.places
    firsts, sentences = (
        np.append(np.flatnonzero(opens & bit), len(opens)).astype(np.int32)
        for bit in (TOKEN, SENTENCE)
    )
    bytes_at = np.append(np.flatnonzero(as_array(data) & 0xC0 != 0x80), len(data)).astype(np.int32)
    spans = bytes_at[np.stack([offsets[firsts[:-1], 0], offsets[firsts[1:] - 1, 1]], axis=1)]
    tokens = Tokens(spans, firsts, spans[:, 1] == np.append(spans[1:, 0], -1)[: len(spans)])
    batch = Batch(data + forms, spans_of(forms) + np.int32(len(data)), sentences, tokens=tokens)
    ids = document_ids([name], "document", [0])
    documents = Documents(words.places, np.ones(1, bool), lambda: ids)
    parsed = Parsed(
        batch, lambda at: bytes_at[offsets[at, 0]].astype(np.int64), {}, opens >= 0, documents
    )
    options, writing = (
        ReadOptions(default_column=words.column),
        WriteOptions(layers=tuple(words.layers)),
    )
    source = Source(data, label_of(ids[0]), 0, options, False, Splitter.untrained, writing, True)
    names, tags = words.tags
    found = Decoded(
        list(names), sentences, tags, words.known, np.zeros(0, np.int64), words.confidences
    )
    return Conllu().write(source, parsed, found._replace(layers=words.layers)).decode()
