"""The paper's lexicon: the most frequent words whole, and every other word as its last letters."""

from dataclasses import replace

import numpy as np

from hmmcore.counts.table import Table
from hmmcore.kernels.arrays import fields_of, key_of, lookup
from hmmcore.kernels.compiled import I64
from hmmcore.model.model import Model
from hmmcore.model.parts.tagging import Endings, Lexicon
from hmmcore.model.rows import Rows
from hmmcore.settings import Settings
from hmmcore.text.spelling.letters import ending_keys

# A model with these settings holds every count that any other setting of the paper needs.
ALL_WORDS = Settings("paper", "all")


def with_settings(all_words: Model, settings: Settings) -> Model:
    """What `estimate` gives for other paper settings, from its model for ALL_WORDS."""
    lexicon, endings = read_by_endings(all_words.lexicon, frequencies(all_words.lexicon), settings)
    return replace(all_words, settings=settings, lexicon=lexicon, endings=endings)


def frequencies(whole: Lexicon) -> I64:
    """How often each word occurred, if all have kept their counts."""
    return np.bincount(whole.counts.owners(), whole.counts.values).astype(np.int64)


def read_by_endings(lexicon: Lexicon, totals: I64, settings: Settings) -> tuple[Lexicon, Endings]:
    """Split a lexicon of whole words, the most frequent first, as the strategy says."""
    counts = lexicon.counts
    word, tag, times = counts.owners(), counts.columns.astype(np.int64), counts.values
    is_whole = word < (settings.whole_words if isinstance(settings.whole_words, int) else np.inf)
    length = settings.ending_length or 0
    keys, ending = np.unique(ending_keys(lexicon.words, length), return_inverse=True)
    feeds = ~is_whole | (settings.strategy in ("B", "D"))
    rarest = totals[word] == totals.min()
    cells = Table.summed(
        np.append(key_of(ending[word], tag)[feeds], key_of(len(keys), tag[rarest])),
        np.append(times[feeds], times[rarest]).astype(np.int64),
    )
    owners, columns = fields_of(cells.keys, 2)
    used, rows = np.unique(owners, return_inverse=True)
    endings = Endings(
        keys[used[:-1]], Rows.of(len(used), rows, columns, cells.values.astype(np.float32)), length
    )

    # A word that may take only its own tags gets a row with its ending's counts for those.
    values = np.where(is_whole, times, lookup(*cells, key_of(ending[word], tag)))
    kept = is_whole | (settings.strategy in ("A", "B"))
    own = Rows.of(len(totals), word[kept], tag[kept], values[kept].astype(np.float32))
    return lexicon._replace(counts=own), endings
