"""Two short words in a row, such as `as well`, whose tags their neighbours alone do not predict."""

import numpy as np

from hmmcore.counts.table import Table
from hmmcore.estimation.sequences.backoff import Smoothed
from hmmcore.kernels.arrays import fields_of, key_of, largest, lookup, matches
from hmmcore.kernels.compiled import I64
from hmmcore.text.spelling.letters import LONG

PAIR_WEIGHT = 0.9
# Added to both the observed and the expected count.
PAIR_PRIOR = 0.7
LEAST_BONUS = 0.25
MAX_PAIRS = 100_000


def smooth_pairs(pairs: Table, neighbours: Table, codes: I64, bigram_counts: I64) -> Smoothed:
    """log(observed / expected) for each two tags that the words of a seen pair have had.

    Expected is what would be if each word depended only on the two tags. `neighbours` counts by
    word, tag, side and neighbouring tag.
    """
    word, tag, side, neighbour = fields_of(neighbours.keys, 4)
    firsts = neighbours.where(side == 1)
    is_second = (side == 0) & (codes[word] != LONG)
    seconds = Table.summed(
        key_of(codes[word], tag, neighbour)[is_second], neighbours.values[is_second]
    )
    first_words, first_tags = fields_of(np.unique(fields_of(firsts.keys, 3)[0]), 2)
    second_codes, second_tags = fields_of(np.unique(fields_of(seconds.keys, 2)[0]), 2)

    seen = Table.summed(key_of(pairs.row, pairs.before), pairs.values)
    word, code = fields_of(seen.keys[largest(seen.values, MAX_PAIRS)], 2)
    pair, at = matches(first_words, word)
    word, tag, code = fields_of(np.sort(key_of(word[pair], first_tags[at], code[pair])), 3)
    row, at = matches(second_codes, code)
    word, tag, code, next_tag = word[row], tag[row], code[row], second_tags[at]

    expected = lookup(*firsts, key_of(word, tag, 1, next_tag))
    expected *= lookup(*seconds, key_of(code, next_tag, tag))
    expected /= np.maximum(bigram_counts[tag, next_tag], 1)
    observed = lookup(*pairs, key_of(word, tag, code, next_tag))
    bonuses = np.log((observed + PAIR_PRIOR) / (expected + PAIR_PRIOR))

    kept = np.abs(bonuses) > LEAST_BONUS
    keys, owners = np.unique(key_of(word, tag, code)[kept], return_inverse=True)
    zeros = np.zeros(len(keys))
    return Smoothed(keys, zeros, zeros, owners, next_tag[kept], bonuses[kept])
