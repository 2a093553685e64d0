"""Python lists to a `Batch`, and tags back to lists.

Both directions are compiled: in Python they would take longer than the tagging between them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmmcore.errors import InputError
from hmmcore.kernels import cpython
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64, U8, U16, object_kernel
from hmmcore.kernels.intrinsics import address_of, prefetch, put
from hmmcore.text.batch import TAGS, Batch
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import BLANK, BLANK_IS_VALUE, LAYERS, UNWRITABLE, Layer

#: A word and its tag, and perhaps its values in other layers.
TaggedWord = tuple[str, str | None] | tuple[str, str | None, Mapping[str, str | None]]
_UNWRITABLE = re.compile(f"{UNWRITABLE}|[\ud800-\udfff]")
_MAX_BYTES = 2**31 - 1
_BAD_WORD = -1
_AHEAD, _SHORT, _PAGE = 16, 16, 4096


@object_kernel
def _gather(sentences: int, data: U8, words: I32, starts: I32, objects: I64) -> int:
    """Copy the words that fit into `data`. Returns the bytes that all need, or _BAD_WORD.

    `objects` is room for each word's address and _AHEAD more. The first also receives each length.
    """
    count = 0
    for number in range(len(starts) - 1):
        sentence = cpython.list_item(sentences, number)
        starts[number] = count
        for position in range(min(cpython.list_size(sentence), len(words) - count)):
            put(objects, count, cpython.list_item(sentence, position))
            count += 1
    starts[len(starts) - 1] = count

    size = 0
    for word in range(count):
        # A corpus's strings lie all over the heap, so ask for each well before it is needed.
        prefetch(objects[word + _AHEAD])
        prefetch(objects[word + _AHEAD] + 64)
        utf8 = cpython.utf8_of(objects[word], address_of(objects, 0))
        length = objects[0]
        if utf8 == 0 or length == 0:
            cpython.clear_error()
            return _BAD_WORD
        # A copy of fixed size needs no branch on the length, and is safe within the string's page.
        if length <= _SHORT and size + _SHORT <= len(data) and utf8 & _PAGE - 1 <= _PAGE - _SHORT:
            cpython.copy_memory(address_of(data, size), utf8, _SHORT)
        elif size + length <= len(data):
            cpython.copy_memory(address_of(data, size), utf8, length)
        words[word, 0], words[word, 1] = size, size + length
        size += length
    return size


def _as_list(sentence: Any, number: int) -> list[Any]:
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        raise TypeError(
            f"sentence {number}: expected a list of words, found {sentence!r:.60}. "
            "Split the text into words first."
        )
    return list(sentence)


def as_lists(sentences: Iterable[Sequence[str]], first: int = 0) -> list[list[str]]:
    return [
        sentence if type(sentence) is list else _as_list(sentence, number)
        for number, sentence in enumerate(sentences, first)
    ]


def _refuse_bad_word(sentences: list[list[Any]], first: int) -> None:
    for number, sentence in enumerate(sentences, first):
        for position, word in enumerate(sentence):
            place = f"sentence {number}, word {position}"
            if not isinstance(word, str):
                raise TypeError(f"{place}: expected a string, found {word!r:.60}.")
            if not word:
                raise InputError(f"{place} is empty. Remove it from the sentence.")
            try:
                word.encode()
            except UnicodeEncodeError:
                raise InputError(
                    f"{place}: {word!r:.60} holds a lone surrogate. "
                    "Decode the text with its own encoding."
                ) from None


def batch_of(sentences: Iterable[Sequence[str]], first: int = 0) -> Batch:
    """A batch of these sentences. Messages number them from `first`."""
    lists = as_lists(sentences, first)
    count = sum(map(len, lists))
    words = np.empty((count, 2), np.int32)
    starts = np.empty(len(lists) + 1, np.int32)
    room = 12 * count
    while room <= _MAX_BYTES:
        data = np.empty(room, np.uint8)
        size = _gather(id(lists), data, words, starts, np.empty(count + _AHEAD, np.int64))
        if size == _BAD_WORD:
            _refuse_bad_word(lists, first)
        elif size <= room:
            return Batch(data[:size].tobytes(), words[: starts[-1]], starts)
        else:
            room = size
    raise InputError("these sentences hold more than 2 GB of text. Pass fewer at a time.")


def tagged_batch_of(sentences: Iterable[Sequence[TaggedWord]], first: int = 0) -> Batch:
    """A value of None, "" or "_" means that the word has none."""
    words: list[list[str]] = []
    tags, others = [], {}
    for number, sentence in enumerate(sentences, first):
        pairs = _as_list(sentence, number)
        for pair in pairs:
            is_listed = isinstance(pair, tuple | list)
            if is_listed and len(pair) == 3 and _are_layers(pair[2]):
                others[len(words)] = pairs
            elif not is_listed or len(pair) != 2:
                raise _not_a_pair(pair, number)
            if not (pair[1] is None or isinstance(pair[1], str)):
                raise _not_a_pair(pair, number)
        words.append([pair[0] for pair in pairs])
        tags.append([pair[1] or BLANK for pair in pairs])
    batch = _with_column(batch_of(words, first), TAGS, tags, first)
    given: dict[int, list[Any]] = {
        n: [pair[2] if len(pair) > 2 else {} for pair in pairs] for n, pairs in others.items()
    }
    for layer in LAYERS if given else ():
        batch = with_layer(batch, layer, {n: [each.get(layer) for each in given[n]] for n in given})
    return batch


def with_layer(batch: Batch, layer: Layer, given: Mapping[int, Sequence[str | None]]) -> Batch:
    """With values for the words of some sentences. One that no format could write is left out."""
    lists = [[BLANK] * size for size in np.diff(batch.sentences).tolist()]
    for number, values in given.items():
        lists[number] = [v if v and not _UNWRITABLE.search(v) else BLANK for v in values]
    return _with_column(batch, layer, lists, 0)


def _with_column(batch: Batch, name: str, lists: list[list[str]], first: int) -> Batch:
    values = batch_of(lists, first)
    starts, ends = values.words.T
    if name not in BLANK_IS_VALUE:
        ends[(ends - starts == 1) & (as_array(values.data)[starts] == ord(BLANK))] -= 1
    columns = {**batch.columns, name: values.words + np.int32(len(batch.data))}
    return replace(batch, data=batch.data + values.data, columns=columns)


def _are_layers(values: object) -> bool:
    return isinstance(values, Mapping) and all(
        name in LAYERS and isinstance(value, str | None) for name, value in values.items()
    )


def _not_a_pair(pair: object, number: int) -> TypeError:
    return TypeError(
        f"sentence {number}: expected (word, tag) pairs of strings, found {pair!r:.60}. A third "
        f"item may map some of {', '.join(LAYERS)} to strings."
    )


@object_kernel
def _scatter(names: int, tags: U16, starts: I32, result: int) -> bool:
    # Lists of strings make no cycles, and collecting while we make them walks the caller's heap.
    collecting = cpython.pause_collector()
    enough_memory = True
    for number in range(len(starts) - 1):
        sentence = cpython.new_list(starts[number + 1] - starts[number])
        if sentence == 0:
            cpython.clear_error()
            enough_memory = False
            break
        for word in range(starts[number], starts[number + 1]):
            name = cpython.list_item(names, tags[word])
            cpython.add_reference(name)
            cpython.set_list_item(sentence, word - starts[number], name)
        cpython.set_list_item(result, number, sentence)
    if collecting:
        cpython.resume_collector()
    return enough_memory


def tag_lists(found: Decoded) -> list[list[str]]:
    """Each sentence's tags by name."""
    result: list[Any] = [None] * (len(found.sentences) - 1)
    if not _scatter(id(found.names), found.tags, found.sentences, id(result)):
        raise MemoryError
    return result
