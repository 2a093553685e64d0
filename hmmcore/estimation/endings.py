"""The paper's lexicon: the most frequent words whole, and every other word as its last letters."""

import numpy as np

from hmmcore.arrays import lookup
from hmmcore.compiled import I64
from hmmcore.counts import Table
from hmmcore.model import Endings, Lexicon, Rows, joined, split
from hmmcore.settings import Settings
from hmmcore.words.spelling import ending_keys


def read_by_endings(lexicon: Lexicon, totals: I64, settings: Settings) -> tuple[Lexicon, Endings]:
    counts = lexicon.counts
    word, tag, times = counts.owners(), counts.columns.astype(np.int64), counts.values
    is_whole = word < (settings.whole_words if isinstance(settings.whole_words, int) else np.inf)
    keys, ending = np.unique(
        ending_keys(lexicon.words, settings.ending_length or 0), return_inverse=True
    )
    feeds = ~is_whole | (settings.strategy in ("B", "D"))
    rarest = totals[word] == totals.min()
    cells = Table.summed(
        np.append(joined(ending[word], tag)[feeds], joined(len(keys), tag[rarest])),
        np.append(times[feeds], times[rarest]).astype(np.int64),
    )
    owners, columns = split(cells.keys, 2)
    used, rows = np.unique(owners, return_inverse=True)
    endings = Endings(
        keys[used[:-1]], Rows.of(len(used), rows, columns, cells.values.astype(np.float32))
    )

    # A word that may take only its own tags gets a row with its ending's counts for those.
    values = np.where(is_whole, times, lookup(*cells, joined(ending[word], tag)))
    kept = is_whole | (settings.strategy in ("A", "B"))
    own = Rows.of(len(totals), word[kept], tag[kept], values[kept].astype(np.float32))
    return lexicon._replace(counts=own), endings
