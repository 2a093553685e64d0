"""Taking addresses and long numbers out of a model that is to be published."""

import re
from dataclasses import replace

import numpy as np

from hmmcore.kernels.vocabulary import pack, unpack
from hmmcore.layers.lemmas.rules import LEVEL
from hmmcore.model.model import Model
from hmmcore.model.parts.layers import IRREGULAR, NO_LEMMA, Lemmas
from hmmcore.model.parts.tagging import HIDDEN, Lexicon

# An e-mail address or a mention, a URL, the name of a host or a file, or five digits and more.
_PRIVATE = re.compile(r"(?i)\w@|@\w|://|\w\.[^\W\d]{2}|www\.|\d(?:\D*+\d){4}")


def without_addresses(model: Model) -> Model:
    """Those words become unknown. Their places stay, since other parts number words by them."""
    caseless, layering = model.caseless, model.layering
    if layering and layering.lemmas:
        layering = layering._replace(lemmas=_without_lemmas(layering.lemmas))
    return replace(
        model,
        lexicon=_hidden_in(model.lexicon),
        caseless=caseless and caseless._replace(lexicon=_hidden_in(caseless.lexicon)),
        layering=layering,
    )


def _without_lemmas(lemmas: Lemmas) -> Lemmas:
    """No word or rule may lead to a hidden one."""
    affixes, irregular = _hidden(lemmas.affixes), _hidden(lemmas.irregular)
    kept = ~np.isin(lemmas.rules[:, :LEVEL], _hidden_places(affixes)).any(axis=1)
    is_lost = np.isin(lemmas.cells - IRREGULAR, _hidden_places(irregular))
    return lemmas._replace(
        affixes=affixes,
        keys=lemmas.keys[kept],
        rules=lemmas.rules[kept],
        cells=np.where(is_lost, NO_LEMMA, lemmas.cells),
        irregular=irregular,
    )


def _hidden_places(packed: bytes) -> list[int]:
    return [place for place, word in enumerate(unpack(packed)) if word == HIDDEN]


def _hidden_in(lexicon: Lexicon) -> Lexicon:
    return lexicon._replace(words=_hidden(lexicon.words))


def _hidden(packed: bytes) -> bytes:
    return pack(HIDDEN if _PRIVATE.search(word.decode()) else word for word in unpack(packed))
