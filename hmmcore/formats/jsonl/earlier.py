"""What an earlier run left in a JSON object, told from the object's own members."""

from collections.abc import Iterator
from typing import Any

from hmmcore.formats.options import ResultKeys
from hmmcore.formats.writing.extras import DIGITS
from hmmcore.text.tagset import LAYERS

Record = dict[str, Any]


def replaced_keys(record: Record, keys: ResultKeys, field: str, written: list[str]) -> list[str]:
    """The members that go when `field` is tagged: `written`, and the old tags' extras.

    Raises:
        ValueError: with a message for the user, if one that is `written` holds something else.
    """
    content = record[field]
    words = content if type(content) is list else record.get(keys.tokens)
    extras = list(_extras(record, keys, words))
    for key in written:
        old = record.get(key)
        if old is None or old == [] or key in extras:
            continue
        if key == keys.sentence_starts and keys.offsets in record and _are_starts(old):
            continue
        is_layer = key in map(keys.of_layer, LAYERS)
        if (
            key in keys.extras
            or not _lines_up(old, words)
            or (is_layer and not _is_our_layer(record, keys, old))
        ):
            remedy = "another `tags_field`" if key == keys.tags else kept_apart(field, keys)
            raise ValueError(
                f"{key!r} already holds something else than an earlier result, and "
                f"tagging would overwrite it. Pass {remedy}."
            )
    if _has_words_of_another(record, keys, field):
        raise ValueError(
            f"{keys.tokens!r} holds the words of something else than {field!r}, and tagging "
            f"would overwrite them or their tags. Pass {kept_apart(field, keys)}."
        )
    return written + ([] if _follow_other_tags(record, keys, field, extras, words) else extras)


def kept_apart(field: str, keys: ResultKeys) -> str:
    """The `tags_field` that leaves every member as it is, and why."""
    prefix = f"{field}_new_" if keys.tokens.startswith(f"{field}_") else f"{field}_"
    return f"`tags_field={prefix + '*'!r}` to give the new results keys of their own"


def list_beside(record: Record, words: list[Any], replaced: list[str]) -> str | None:
    """A member that stays and has an item for each of the words, such as another model's tags."""
    return next((k for k in record if k not in replaced and _lines_up(record[k], words)), None)


def _is_our_layer(record: Record, keys: ResultKeys, values: list[Any]) -> bool:
    """Not if they are no strings, or go with other tags than those that are replaced."""
    their_tags = keys.lemmas.replace("lemmas", "tags")
    is_text = all(value is None or type(value) is str for value in values)
    return is_text and (their_tags == keys.tags or their_tags not in record)


def _are_starts(value: Any) -> bool:
    return type(value) is list and value[0] == 0 and all(type(each) is int for each in value)


def _lines_up(value: Any, words: Any) -> bool:
    return type(value) is type(words) is list and len(value) == len(words)


def _extras(record: Record, keys: ResultKeys, words: Any) -> Iterator[str]:
    # Ours come as a pair, unlike the confidences of a speech recogniser.
    numbers, flags = record.get(keys.confidences, 0), record.get(keys.unknown, 0)
    if (
        _lines_up(numbers, words)
        and _lines_up(flags, words)
        and all(type(flag) is bool for flag in flags)
        and all(type(n) is float and 0 < n < 1 and round(n, DIGITS) == n for n in numbers)
    ):
        yield from (keys.confidences, keys.unknown)
    best = record.get(keys.n_best)
    if (
        type(best) is list
        and (best or not words)
        and all(type(item) is dict and {"tags", "log_probability"} <= item.keys() for item in best)
    ):
        yield keys.n_best


def _follow_other_tags(
    record: Record, keys: ResultKeys, field: str, extras: list[str], words: Any
) -> bool:
    """Extras are written just after their tags, which may be under another `tags_field`."""
    if not extras:
        return False
    order = list(record)
    before = order[: min(map(order.index, extras))]
    if not before or before[-1] in (field, keys.tokens, keys.tags):
        return False
    tags = record[before[-1]]
    return _lines_up(tags, words) and all(type(tag) is str for tag in tags)


def _has_words_of_another(record: Record, keys: ResultKeys, field: str) -> bool:
    content, tokens = record[field], record.get(keys.tokens)
    if type(tokens) is not list or not tokens or tokens == content:
        return False
    if type(content) is list:
        return bool(record.get(keys.offsets) and record.get(keys.tags))
    spelled = _visible("".join(map(str, tokens)))
    if spelled == _visible(content):
        return False
    # With offsets, the words came from a text. If it is no longer there, it has been edited.
    texts = (value for value in record.values() if type(value) is str)
    return not record.get(keys.offsets) or spelled in map(_visible, texts)


def _visible(text: str) -> str:
    joined = "".join(text.split())
    return joined if joined.isprintable() else "".join(filter(str.isprintable, joined))
