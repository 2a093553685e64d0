"""A text as a model sees it, as in the paper's Figure 1."""

import itertools

from hmmcore.inspection.parameters import whole_words
from hmmcore.kernels.vocabulary import unpack
from hmmcore.model.model import Model
from hmmcore.splitting.splitter import Splitter, encoded
from hmmcore.text.places import Texts
from hmmcore.text.spelling.forms import plain


def as_seen(model: Model, text: str) -> str:
    """The text with each word that is not whole as `-ending` or, if it is guessed, as `[word]`."""
    whole = set(itertools.compress(unpack(model.lexicon.words), whole_words(model)))
    batch, places = Splitter.of(model).split_each(Texts.of([encoded(text)]), False, strict=True)
    pieces, done = [], 0
    for word, (start, end) in zip(
        itertools.chain(*batch.word_lists()), places.offsets.tolist(), strict=True
    ):
        spelled = plain(word.encode())
        seen = word if spelled in whole else _reduced(spelled.decode(), model)
        pieces += [text[done:start] if start >= done else " ", seen]
        done = end
    return "".join(pieces) + text[done:]


def _reduced(word: str, model: Model) -> str:
    if model.endings is None:
        return f"[{word}]"
    length = model.endings.length
    is_mark = len(word) <= length and not any(map(str.isalnum, word))
    return word if is_mark else f"-{word[-length:]}"
