"""The mixture of tags that best explains each word's frames in untagged text.

The frames of the tagged corpus's words show which tags stand beside each neighbour. A few rounds of
expectation-maximisation then share out any word's frames among the tags.
"""

from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.surroundings import MAX_FRAMES, frame_of
from hmmcore.estimation.words.guessing.regression import add_times
from hmmcore.kernels.compiled import F32, I64, inlined, kernel
from hmmcore.model.parts.tagging import Lexicon

#: The tags of rare words come first in a model. Those past this many are taken as one.
MOST_TAGS = 32
ROUNDS = 6
#: How many frames the tags' overall shares count for, beside a neighbour and in a word.
NEIGHBOUR_PRIOR, WORD_PRIOR = 10, 0.5


class Frames(NamedTuple):
    """Word w has the `keys` from `starts[w]`. `columns[side, code]` numbers a neighbour."""

    keys: I64
    starts: I64
    columns: I64


@inlined
def neighbours_at(frames: Frames, at: int) -> tuple[int, int]:
    left, right, _ = frame_of(frames.keys[at])
    return frames.columns[0, left], frames.columns[1, right]


@kernel
def _spread(frames: Frames, words: I64, shares: F32, beside: F32) -> None:
    for number in range(len(words)):
        for at in range(frames.starts[words[number]], frames.starts[words[number] + 1]):
            for column in neighbours_at(frames, at):
                add_times(beside[column], np.float32(1), shares[number])


class _Room(NamedTuple):
    """For one word. The two layouts of its odds let every inner loop run on vectors.

    Attributes:
        by_frame, by_tag: (MAX_FRAMES, MOST_TAGS) and its transpose.
        totals: (MAX_FRAMES,)
        sums: (MOST_TAGS,)
    """

    by_frame: F32
    by_tag: F32
    totals: F32
    sums: F32


@inlined
def _one_round(room: _Room, count: int, prior: F32, mixture: F32) -> None:
    totals = room.totals[:count]
    totals[:] = room.sums[:] = 0
    for tag in range(len(mixture)):
        add_times(totals, mixture[tag], room.by_tag[tag])
    for frame in range(count):
        add_times(room.sums, np.float32(1) / totals[frame], room.by_frame[frame])
    for tag in range(len(mixture)):
        share = mixture[tag] * room.sums[tag] + WORD_PRIOR * prior[tag]
        mixture[tag] = share / (count + WORD_PRIOR)


@kernel
def _share_out(frames: Frames, odds: F32, prior: F32, room: _Room, mixtures: F32) -> None:
    for word in range(len(mixtures)):
        first, count = frames.starts[word], frames.starts[word + 1] - frames.starts[word]
        for frame in range(count):
            left, right = neighbours_at(frames, first + frame)
            for tag in range(len(prior)):
                both = odds[left, tag] * odds[right, tag]
                room.by_frame[frame, tag] = room.by_tag[tag, frame] = both
        for _ in range(ROUNDS):
            _one_round(room, count, prior, mixtures[word])


def _normal(rows: F32) -> F32:
    normal: F32 = rows / rows.sum(axis=-1, keepdims=True)
    return normal


def mixtures_of(frames: Frames, lexicon: Lexicon, words: I64) -> F32:
    """(words, tags). `words` has each word of the lexicon's number among the frames', or -1."""
    counts, width = lexicon.counts, min(int(lexicon.counts.columns.max()) + 1, MOST_TAGS)
    owners, tags = words[counts.owners()], counts.columns.clip(max=width - 1)
    known, rows = np.unique(owners[owners >= 0], return_inverse=True)
    shares = np.zeros((len(known), width), np.float32)
    np.add.at(shares, (rows, tags[owners >= 0]), counts.values[owners >= 0])
    beside = np.zeros((frames.columns.max() + 1, width), np.float32)
    _spread(frames, known, _normal(shares), beside)
    prior = _normal(beside.sum(axis=0) + 1)
    odds = _normal(beside + NEIGHBOUR_PRIOR * prior) / prior
    mixtures = np.tile(prior, (len(frames.starts) - 1, 1))
    shapes = (MAX_FRAMES, MOST_TAGS), (MOST_TAGS, MAX_FRAMES), MAX_FRAMES, MOST_TAGS
    _share_out(frames, odds, prior, _Room(*(np.zeros(each, "f4") for each in shapes)), mixtures)
    return mixtures
