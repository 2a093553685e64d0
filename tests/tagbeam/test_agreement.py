"""Python, Beam, JSON Lines and Parquet on real prose. TAGBEAM_WHOLE=1 takes all of each file."""

import json
import os
import re
from compression import zstd

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from hmmcore import Document, Tagger
from real import trained
from tagbeam.runner.runner import Runner
from tagbeam.transforms import AnnotateText
from tagging import parquet_of, table_of, tagged

pytestmark = pytest.mark.slow
SIZE = None if os.environ.get("TAGBEAM_WHOLE") else 100_000
LISTS = {"tokens": "form", "tags": "tag", "feats": "feats", "lemmas": "lemma"}


def documents_of(text):
    """Of every size from a few words to a book."""
    at, size = 0, 50
    while at < len(text):
        yield text[at : at + size]
        at, size = at + size, size * 3 if size < 1_000_000 else 50


def squeezed(text):
    return re.sub(r"[-\s\x00-\x1f]", "", text)


@pytest.mark.parametrize(("language", "corpus"), [("en", "en_ewt"), ("pt", "pt_bosque")])
def test_all_four_give_the_same_words_at_their_offsets(corpora, language, corpus):
    tagger = Tagger(model := trained(corpora, corpus))
    for path in (corpora / "untagged" / language).iterdir():
        texts = list(documents_of(zstd.decompress(path.read_bytes()).decode()[:SIZE]))
        rows = table_of(
            tagged("x.parquet", parquet_of({"text": texts}), {"layers": "all"}, tagger=tagger)
        )
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        records = tagged("x.jsonl", lines, {"layers": "all"}, tagger=tagger).splitlines()
        assert pa.Table.from_pylist(list(map(json.loads, records)), rows.schema) == rows

        words = tagger.annotate_table(texts)
        for key, name in LISTS.items():
            assert pc.list_flatten(rows[key]) == words[name]
        offsets = pc.list_flatten(rows["offsets"], recursive=True).to_numpy().reshape(-1, 2)
        assert (offsets == np.column_stack([words["start"], words["end"]])).all()

        def build(pipeline, texts=texts):
            return pipeline | beam.Create(texts) | AnnotateText(model) | beam.Map(Document.to_bytes)

        documents = list(map(tagger.annotate, texts))
        assert sorted(Runner([]).collect(build, bytes)) == sorted(map(Document.to_bytes, documents))
        for number, document in enumerate(documents):
            own = rows.slice(number, 1).to_pylist()[0]
            assert [word.form for word in document.words] == own["tokens"]
            assert [[word.start, word.end] for word in document.words] == own["offsets"]
            spans = [None, *own["offsets"], None]
            for word, before, span, after in zip(
                own["tokens"], spans, spans[1:], spans[2:], strict=False
            ):
                spelt = document.text[slice(*span)]
                # A token may stand for several words, and a word may be broken over two lines.
                assert spelt == word or span in (before, after) or squeezed(spelt) == squeezed(word)
            documents[number] = None
