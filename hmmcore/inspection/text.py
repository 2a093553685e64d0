"""A text as a model sees it, as in the paper's Figure 1."""

import itertools

from hmmcore.inspection.parameters import whole_words
from hmmcore.kernels.vocabulary import unpack
from hmmcore.model.model import Model
from hmmcore.splitting.splitter import Splitter, encoded
from hmmcore.text.spelling.forms import plain


def as_seen(model: Model, text: str) -> str:
    """The text with each word that is not whole as `-ending` or, if it is guessed, as `[word]`."""
    whole = set(itertools.compress(unpack(model.lexicon.words), whole_words(model)))
    data = encoded(text)
    batch = Splitter.of(model).split(data)
    pieces, done = [], 0
    for word, (start, end) in zip(
        itertools.chain(*batch.word_lists()), batch.word_places().tolist(), strict=True
    ):
        spelled = plain(word.encode())
        seen = word if spelled in whole else _reduced(spelled.decode(), model)
        pieces += [data[done:start].decode() if start >= done else " ", seen]
        done = end
    return "".join(pieces) + data[done:].decode()


def _reduced(word: str, model: Model) -> str:
    if model.endings is None:
        return f"[{word}]"
    length = model.endings.length
    is_mark = len(word) <= length and not any(map(str.isalnum, word))
    return word if is_mark else f"-{word[-length:]}"
