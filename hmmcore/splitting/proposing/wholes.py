"""What is one unit in any language, so that no weights can cut it.

That is an address, a mention, a hashtag, an emoticon, a bare fraction, or a word that was broken at
the end of a line. Treebanks have too few of them to teach that.
"""

from hmmcore.kernels.compiled import inlined
from hmmcore.splitting.characters import (
    BREAK,
    CASELESS,
    DIGIT,
    LOWER,
    STOP,
    WRAP,
    Characters,
    is_wordlike,
    letters_end,
)
from hmmcore.splitting.proposing.habits import (
    LONGEST,
    Habits,
    extended,
    finished,
    head_key,
    weight_at,
    weight_of,
)
from hmmcore.splitting.proposing.words import COLON, DOT, SEMICOLON

_SLASH, _AT, _HASH, _W, _QUOTE, _LESS, _MORE = b'/@#w"<>'
_OPEN, _CLOSE, _LEFT, _RIGHT, _HYPHEN, _UNDERSCORE, _PLUS, _EQUALS = b"()[]-_+="
_NOSES, _MOUTHS = tuple(b"-'^"), tuple(b")(dp/|*[]")
_LONGEST_MAILBOX = 64


@inlined
def _is_mailbox_mark(code: int) -> bool:
    return (code == DOT) | (code == _HYPHEN) | (code == _UNDERSCORE) | (code == _PLUS)


@inlined
def _link_end(text: Characters, at: int) -> int:
    """A URL runs to white space, less the punctuation of the sentence around it."""
    kinds, codes, _ = text
    end = at
    depth = 0
    while kinds[at] > BREAK:
        code = codes[at]
        depth += (code == _OPEN) + (code == _LEFT) - (code == _CLOSE) - (code == _RIGHT)
        if depth < 0 or (code == _QUOTE) | (code == _LESS) | (code == _MORE):
            break
        at += 1
        if is_wordlike(kinds[at - 1]) | (code == _SLASH) | (code == _EQUALS) | (code == _CLOSE):
            end = at
    return end


@inlined
def _address_end(text: Characters, start: int, mark: int) -> int:
    """The end of the URL or e-mail address at `start`, or 0. `mark` ends its first letters."""
    kinds, codes, _ = text
    at = mark
    dot = 0
    while at - start < _LONGEST_MAILBOX and _is_mailbox_mark(codes[at]):
        dot = at if codes[at] == DOT and is_wordlike(kinds[at + 1]) else dot
        at = letters_end(kinds, at + 1)
    code = codes[at]
    if code == _AT and is_wordlike(kinds[at + 1]):
        at = letters_end(kinds, at + 1)
        while _is_mailbox_mark(codes[at]) and is_wordlike(kinds[at + 1]):
            at = letters_end(kinds, at + 1)
        return at
    has_scheme = code == COLON and codes[at + 1] == _SLASH and codes[at + 2] == _SLASH
    is_host = dot > 0 and at - dot > 2 and kinds[dot + 1] == LOWER
    is_web = mark - start == 3 and codes[start] == codes[start + 1] == codes[start + 2] == _W
    if has_scheme | (is_host & (is_web | (code == _SLASH))):
        return max(_link_end(text, mark), mark + 1)
    return 0


@inlined
def _handle_end(text: Characters, start: int) -> int:
    """Of `@name` or `#topic`, or 0. `#1` is a number, and `@home` in `me@home` no mention."""
    kinds, codes, _ = text
    end = start + 1
    if is_wordlike(kinds[start - 1]) or not LOWER <= kinds[end] <= CASELESS:
        return 0
    while is_wordlike(kinds[end]) or codes[end] == _UNDERSCORE:
        end += 1
    return end


@inlined
def _emoticon_end(text: Characters, start: int) -> int:
    """Of eyes, perhaps a nose, and a mouth, or 0. `(as in:)` has none."""
    kinds, codes, _ = text
    nosed = codes[start + 1] in _NOSES
    end = mouth = start + 1 + nosed
    if codes[mouth] not in _MOUTHS or (kinds[start - 1] > BREAK and not nosed):
        return 0
    while codes[end] == codes[mouth]:
        end += 1
    return end if kinds[end] <= BREAK or kinds[end] == STOP else 0


@inlined
def whole_end(text: Characters, start: int) -> int:
    """The end of such a unit, or 0. This does not find broken words."""
    kinds, codes, _ = text
    code = codes[start]
    if is_wordlike(kinds[start]):
        return _address_end(text, start, letters_end(kinds, start))
    if (code == _AT) | (code == _HASH):
        return _handle_end(text, start)
    if (code == COLON) | (code == SEMICOLON) | (code == _EQUALS):
        return _emoticon_end(text, start)
    end = start + 1
    while code == DOT and kinds[start - 1] <= BREAK and kinds[end] == DIGIT:
        end += 1
    return end if end > start + 1 else 0


@inlined
def broken_word(text: Characters, habits: Habits, start: int) -> tuple[int, int]:
    """The end and key of `commit-⏎tee`, or an end of 0. `well-⏎known` is two known words."""
    kinds, codes, _ = text
    hyphen = letters_end(kinds, start)
    rest = hyphen + 1 + (codes[hyphen] == _HYPHEN)  # A soft hyphen is no character of its own.
    if hyphen == start or codes[rest - 1] != WRAP:
        return 0, 0
    if kinds[rest - 1] == BREAK or kinds[rest] != kinds[hyphen - 1] or kinds[rest] == DIGIT:
        return 0, 0
    end, state = letters_end(kinds, rest), 1
    for at in range(start, min(end, start + LONGEST + rest - hyphen)):
        state = state if hyphen <= at < rest else extended(state, codes[at])
    key = finished(state + max(end - start - (rest - hyphen) - LONGEST, 0))
    head = weight_of(habits, codes, start, hyphen) + weight_at(
        habits, head_key(codes, start, hyphen)
    )
    apart = head > 0 and weight_of(habits, codes, rest, end) > 0
    return (end if weight_at(habits, key) > 0 or not apart else 0), key
