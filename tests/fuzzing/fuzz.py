"""Feed damaged files and artifacts to compiled code that checks its indexes.

    NUMBA_BOUNDSCHECK=1 PYTHONPATH=tests/support python tests/fuzzing/fuzz.py --rounds 50000

A finding is any exception but a TaggerError, or output that reads back with other words. Each is
printed with the `--first` that repeats it.
"""

import argparse
import copy
import faulthandler
import io
import random
import sys
import traceback
import warnings
from collections import Counter
from itertools import pairwise

import numba
import numpy as np

import hmmcore
import tagging
import treebanks
from hmmcore.corpus import boundaries
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import TaggerError
from hmmcore.estimation.estimate import estimate
from hmmcore.evaluation.raw.score import score_raw
from hmmcore.evaluation.score import score
from hmmcore.formats import ReadOptions
from hmmcore.formats.choosing import FORMATS, output_format
from hmmcore.formats.options import WriteOptions
from hmmcore.model.stored import FORMAT
from hmmcore.splitting import sections, splitter
from hmmcore.splitting.given.running import running_text
from hmmcore.tagging.chunks import ChunkTagger

PROSE = "Mr. O'Neil can't pay 3.5mm (www.a.org/x_(y)), a.b@c.org!\n\"So extraordinary.\"\n\né 😀"
PROSE += " Nel sun at\n the door tothe cat's " + treebanks.ideographs("theend") + "。"
REST = "\t_" * 6
SEEDS = {
    "conllu": f"# c\n1-2\tab\t_\t_{REST}\n1\ta\t_\tX{REST}\n2\té\t_\t_{REST}\n\n1\t#\t_\tY{REST}\n",
    "conllu, with spacing": treebanks.conllu(treebanks.sentences_of("train")[:3], "fused"),
    "text, with no blank line": PROSE.replace("\n\n", " ") * 3,
    "columns": '<s>\nDogs\tN\n""""\t","\n%% c\n1\\/2\t\tN\n</s>\n-DOCSTART- X\n\na X\n',
    "columns, tagged before": "word\ttag\tconfidence\tunknown\na\tX\t0.9312\tknown\n\nb\t\t\t\n",
    "columns, with no header": "a\tNOUN\t0.9312\tknown\n\nb X 0.1000 unknown\n",
    "conllu, tagged before": f"# n_best_1 = 0.5 X\n1\ta{REST}\t_\tA=1|TagConfidence=0.9312|B\n",
    "wordtag": "Dogs/N 1/2/NUM 1\\/2/NUM é/_\n\n//X\n",
    "wordtag, in chunks": "=====\n[ The_DT owl_NN ]\nslept_VBD\n._.\n<s> [ It_PP ] </s>\nEOS\n",
    "columns, with no breaks": "A\tX\ta\n.\tY\t.\n)\tY\t)\n&lt;\tX\tb\n!\tY\t!\nB\tX\tb\n",
    "conllu, declared": "# global.columns = ID FORM UPOS MISC\n1-2\tab\t_\t_\n1\ta\tX\t_\n",
    "csv": 'A title\nid,text\n1,"A, ""b"".\nC"\n\n2,é nel\n',
    "xml": "<d><p n='1'>A <hi>b. Ne</hi>l<lb/> é</p><s>c. D</s>e\n\nf</d>",
    "tokens": "Dogs bark  é .\n\n1\\/2\ta\n",
    "text": PROSE,
    "jsonl": '{"text": "A b. É\\n\\nc", "id": 1}\n{"tokens": ["a", "\\t"], "tags": ["X", null]}\n',
}
PIECES = [
    *(piece.encode() for piece in "\t\n\r \0/\\\"'_#<>%.,:@-1aW{}[]()é’\u0301\u200d\ufeff\xa0北😀"),
    *(b"\r\n", b"\n\n", b"://", b"word\ttag\n", b"-DOCSTART-", b"</s>", b"\xff", b"\xe2\x80"),
    *(b"1-2\tab" + b"\t_" * 8 + b"\n", b"SpaceAfter=No", b"# newpar\n", b"n't", "。".encode()),
]


def damaged_text(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        start = rng.randint(0, len(data))
        end = rng.choice([start, start, start + 1, start + 9, len(data)])
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), b"", data[start - 9 : start]])
        data[start:end] = piece * rng.choice([1, 1, 1, 2, 40])
    return bytes(data[rng.choice([0, 0, 0, rng.randint(0, len(data))]) :])


def words_of(batch):
    return [batch.data[start:end].decode() for start, end in batch.words.tolist()]


def fuzz_parser(tagger, rng):
    seed = rng.choice(list(SEEDS))
    name, data = seed.partition(",")[0], damaged_text(SEEDS[seed].encode(), rng)
    target = rng.choice([None, "conllu", "columns", "wordtag", "jsonl"])
    options = ReadOptions(name, sentence_per_line=rng.random() < 0.2)
    layers = (
        "all" if (target or name) in ("conllu", "columns", "jsonl") and rng.random() < 0.5 else None
    )
    writing = WriteOptions(target, layers=layers)
    if target is None and name in ("conllu", "columns") and rng.random() < 0.3:
        options, writing = ReadOptions(name), WriteOptions(confidence=True, layers=layers)
    if rng.random() < 0.25:
        options = ReadOptions(rng.choice([name, None]), tag_column=rng.choice([None, 1, 3, 10]))
        for chunk in read_chunks(lambda: io.BytesIO(data), "x", options, gold=True):
            for batch in chunk.batches([].append):
                words_of(batch)
                if batch.heads is not None:
                    score_raw(tagger, [batch])
                    learned = hmmcore.Tagger(estimate(treebanks.counts_of([batch])))
                    learned.splitter.split(running_text(batch).data + PROSE.encode(), strict=False)
                    score(learned, batch)
        return

    if name in ("csv", "xml"):  # One worker reads these.
        target = rng.choice([None, "conllu", "parquet", "vertical"])
        tagging.tagged(
            "x", data, {"output_format": target}, [], rng.randint(1, 99), tagger, format=name
        )
        return

    def tagged(cuts, size):
        return [
            part
            for start, stop in pairwise([0, *cuts, None])
            for chunk in read_chunks(
                lambda: io.BytesIO(data),
                "x",
                options,
                gold=False,
                start=start,
                stop=stop,
                size=size,
            )
            for part in ChunkTagger(tagger, writing)(chunk, [].append)
        ]

    parts = tagged([], 1 << 20)
    output = b"".join(part.data for part in parts)
    pieces = tagged([rng.randint(1, len(data) + 1)], rng.randint(1, 50))
    assert b"".join(part.data for part in pieces) == output, f"shards matter in {data}"
    written = output_format(FORMATS[name], writing).name
    if written != name:
        chunks = read_chunks(lambda: io.BytesIO(output), "x", ReadOptions(written), gold=False)
        try:
            found = sum(chunk.batch().word_count for chunk in chunks)
        except TaggerError as error:
            raise AssertionError(f"{output} from {data} cannot be read") from error
        assert found == sum(part.tally.words for part in parts), f"{output} from {data} is misread"


def places(tree):
    """Every (container, key) in the stored fields, whatever they are."""
    for key in tree if isinstance(tree, dict) else range(min(len(tree), 3)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def damaged_array(array, rng):
    if not array.size or not array.ndim or rng.random() < 0.1:
        return rng.choice([array.reshape(-1), array[None], np.ones(3, array.dtype)])
    if rng.random() < 0.25:
        cut = rng.randrange(len(array))
        return rng.choice(
            [array[:cut], array[::-1], np.roll(array, cut), array * 0, array.astype("i1")]
        )
    if array.dtype.kind == "f":
        most = np.finfo(array.dtype).max
        values = [0, -1, 1e-40, 100, -100, most, -most, np.nan, np.inf]
    else:
        limits = np.iinfo(array.dtype)
        values = [
            0,
            1,
            limits.min,
            limits.max,
            limits.max - 1,
            rng.randint(0, min(limits.max, 300)),
        ]
    array, value = array.copy(), rng.choice([*values, array.flat[0]])
    array.flat[rng.choice([0, -1, slice(None), rng.randrange(array.size)])] = value
    return array


def damaged_value(value, rng):
    if rng.random() < 0.9:
        if isinstance(value, np.ndarray):
            return damaged_array(value, rng)
        if isinstance(value, bytes):
            return damaged_text(value, rng)
        if isinstance(value, list):
            return rng.choice([value[1:], value * 2, [*value, "new"]])
    return rng.choice([None, 0, -1, 2**62, 1.5, "", "x", b"", [], {}, True, np.zeros(2, np.int32)])


def fuzz_artifact(tagger, fields, rng):
    if rng.random() < 0.1:
        data = damaged_text(tagger.model.to_bytes(), rng)
    else:
        fields = copy.deepcopy(fields)
        for _ in range(rng.choice([1, 1, 1, 2])):
            container, key = rng.choice(list(places(fields)))
            container[key] = damaged_value(container[key], rng)
        data = FORMAT.pack(fields)  # With a valid checksum.
    loaded = hmmcore.Tagger(hmmcore.Model.from_bytes(data))
    batch = loaded.splitter.split(f"{PROSE} The old DOGS will bark at a glorpish fence.".encode())
    loaded.with_layers(batch, loaded.decode(batch), loaded.model.layers_among("all"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first round")
    arguments = parser.parse_args()
    if not numba.config.BOUNDSCHECK:
        parser.error("set NUMBA_BOUNDSCHECK=1")
    warnings.simplefilter("ignore", RuntimeWarning)  # Absurd weights may overflow.
    sections.WINDOW = boundaries.WINDOW = splitter.WINDOW = 64  # So that small texts are cut.
    sentences = treebanks.sentences_of("train")
    text = treebanks.conllu(sentences[:150], "fused", 0, treebanks.LAYERS)
    text += treebanks.conllu(sentences[:40], "unspaced", 0, ["xpos"])
    model = estimate(treebanks.counts_of(treebanks.batches_of(text)))
    tagger, fields = hmmcore.Tagger(model), FORMAT.unpack(model.to_bytes(), "the model")
    outcomes, findings = Counter(), Counter()
    for seed in range(arguments.first, arguments.first + arguments.rounds):
        faulthandler.dump_traceback_later(300, exit=True)
        kind, rng = "artifacts" if seed % 5 == 0 else "files", random.Random(seed)
        try:
            fuzz_artifact(tagger, fields, rng) if kind == "artifacts" else fuzz_parser(tagger, rng)
            outcomes[f"{kind} read"] += 1
        except TaggerError:
            outcomes[f"{kind} refused"] += 1
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            finding = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
            findings[finding] += 1
            if findings[finding] <= 3:
                print(f"--first {seed}: {finding}: {error!s:.600}", flush=True)
    print(dict(sorted(outcomes.items())), f"{findings.total()} findings")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
