"""The rules that a corpus's multiword tokens follow. `Expansions` says what a rule is."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, Bools, kernel
from hmmcore.kernels.vocabulary import pack
from hmmcore.model.parts.splitting import LITERAL, Expansions
from hmmcore.splitting.characters import Characters, characters_of
from hmmcore.splitting.deciding.readings import WHOLE, affix_key

# A rule is open once it was seen in this many different tokens.
_OPEN_AFTER = 2
# A token that always had one rule gets the highest share once it was seen this often.
_SURE_AFTER = 3
_LONGEST_AFFIX = 12
_LONGEST_TOKEN, _MOST_WORDS = 64, 100
# The shares of a token's occurrences at which its entry's share rises above 1. The last is never.
_LEVELS = (0.1, 0.5, 0.9, 1.0)


class _Rule(NamedTuple):
    """`head` and `tail` have a character for each code. A word is a slice, or its own spelling."""

    head: str
    tail: str
    words: tuple[tuple[int, int] | str, ...]


class Seen(NamedTuple):
    """A corpus's tokens.

    Attributes:
        rules: (tokens,), each one's, or WHOLE.
        own_keys, open_keys: (tokens,), the `affix_key` of all of it, and of its head and tail.
        table: the rules, with no entries.
    """

    rules: I32
    own_keys: I64
    open_keys: I64
    table: Expansions

    def expansions(self, among: Bools) -> Expansions:
        """With the entries that some of the tokens call for."""
        expanded = among & (self.rules != WHOLE)
        seen = np.stack([self.own_keys[expanded], self.rules[expanded], self.open_keys[expanded]])
        (keys, rules, open_keys), times = np.unique(seen, axis=1, return_counts=True)
        everywhere = np.sort(self.own_keys[among])
        totals = everywhere.searchsorted(keys, "right") - everywhere.searchsorted(keys)
        shares = 1 + np.searchsorted(_LEVELS, times / totals, "right")
        shares += (times == totals) & (times >= _SURE_AFTER)
        (open_keys, open_rules), hosts = np.unique([open_keys, rules], axis=1, return_counts=True)
        is_open = hosts >= _OPEN_AFTER
        is_open &= self.table.margins[open_rules].max(axis=1) <= _LONGEST_AFFIX
        order = np.argsort(-times, kind="stable")
        return self.table._replace(
            keys=np.append(keys[order], open_keys[is_open]),
            rules=np.append(rules[order], open_rules[is_open]).astype(np.int32),
            shares=np.append(shares[order], np.zeros(is_open.sum())).astype(np.uint8),
        )


def find_rules(text: Characters, spans: I64, words: dict[int, tuple[str, ...]]) -> Seen:
    """`spans` has the tokens' characters, and `words` the words of those that have several."""
    numbers: dict[_Rule, int] = {}
    known: dict[tuple[bytes, tuple[str, ...]], int] = {}
    rules = np.full(len(spans), WHOLE, np.int32)
    for token, spelt in words.items():
        codes = text.codes[slice(*spans[token])]
        if (case := (codes.tobytes(), spelt)) not in known:
            fits = 0 < len(codes) <= _LONGEST_TOKEN and len(spelt) <= _MOST_WORDS
            rule = _rule(codes, spelt) if fits else None
            sound = rule and all(map(_is_sound, rule.words))
            known[case] = numbers.setdefault(rule, len(numbers)) if rule and sound else WHOLE
        rules[token] = known[case]
    table = _table(list(numbers))
    keys = np.zeros((2, len(spans)), np.int64)
    _keys(text.codes, spans, np.append(table.margins, [[0, 0]], axis=0)[rules], *keys)
    return Seen(rules, keys[0], keys[1], table)


def _is_sound(word: tuple[int, int] | str) -> bool:
    """All digits have one code, so a rule that wrote some would write them for any number."""
    return not isinstance(word, str) or not (word.isspace() or any(map(str.isdecimal, word)))


def _letters(codes: I32) -> str:
    return "".join(chr(code % 0x110000) for code in codes.tolist())


def _rule(codes: I32, words: Sequence[str]) -> _Rule:
    """The longest word that the token spells out is the host. The others are sought around it."""
    token = _letters(codes)
    sought = [_letters(characters_of(word.encode()).codes[1:-1]) or "\0" for word in words]
    host = max(range(len(words)), key=lambda n: len(sought[n]) * (sought[n] in token))
    spelt: list[tuple[int, int] | str] = [word.replace("İ", "i").lower() for word in words]
    if sought[host] not in token:
        return _Rule(token, "", tuple(spelt))
    start = (token.rfind if host == len(words) - 1 else token.find)(sought[host])
    end = start + len(sought[host])
    spelt[host] = start, end - len(token) - 1
    at = 0
    for number, word in enumerate(sought):
        limit, shift = (start, 0) if number < host else (len(token), -len(token) - 1)
        if number == host:
            at = end
        elif (found := token.find(word, at, limit)) >= 0:
            at = found + len(word)
            spelt[number] = found + shift, at + shift
    return _Rule(token[:start], token[end:], tuple(spelt))


def _table(rules: Sequence[_Rule]) -> Expansions:
    literals: dict[str, int] = collections.defaultdict(lambda: len(literals))
    words = [
        (LITERAL, literals[word]) if isinstance(word, str) else word
        for rule in rules
        for word in rule.words
    ]
    margins = [(len(rule.head), len(rule.tail)) for rule in rules]
    return Expansions.empty()._replace(
        margins=np.array(margins, np.int32).reshape(-1, 2),
        sizes=np.array([len(rule.words) for rule in rules], np.uint16),
        words=np.array(words, np.int32).reshape(-1, 2),
        literals=pack(word.encode() for word in literals),
    )


@kernel
def _keys(codes: I32, spans: I64, margins: I64, own_keys: I64, open_keys: I64) -> None:
    for token in range(len(spans)):
        start, end = spans[token, 0], spans[token, 1]
        own_keys[token] = affix_key(codes, start, end, -1, 0)
        open_keys[token] = affix_key(codes, start, end, margins[token, 0], margins[token, 1])
