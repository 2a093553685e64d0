"""Tagging a sentence an element, in a batch or a streaming pipeline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import apache_beam as beam
from apache_beam.transforms.window import FixedWindows, GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from hmmcore.lists import batch_of, tag_lists
from tagbeam.tagging import Tally
from tagbeam.transforms import metrics
from tagbeam.transforms.broadcast import Artifact, ModelSource, broadcast

_BATCH_SENTENCES = 512


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[str]


class _TagInBatches(beam.DoFn):
    """Holds elements until there are enough for the decoder, but never past their bundle.

    Each is held whole, so its result has its timestamp, window and pane. One batch may span many
    windows, which Beam's `BatchElements` does not allow, and that also loses the timestamps.
    """

    def __init__(self, keyed: bool) -> None:
        self._keyed = keyed

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._artifact: Artifact | None = None

    def process(
        self, _: Any, artifact: Artifact, whole: WindowedValue = beam.DoFn.WindowedValueParam
    ) -> Iterable[Any] | None:
        results = None
        changed = artifact is not self._artifact and artifact != self._artifact
        if changed or len(self._held) >= _BATCH_SENTENCES:
            results = self._tag_held()
            self._artifact = artifact
        self._held.append(whole)
        return results

    def finish_bundle(self) -> Iterable[Any]:
        return self._tag_held()

    def _tag_held(self) -> list[WindowedValue]:
        held, self._held = self._held, []
        if not held or self._artifact is None:
            return []
        values = [element.value for element in held]
        sentences = [words for _, words in values] if self._keyed else values
        results: Iterable[object] = _tag(sentences, self._artifact)
        if self._keyed:
            results = zip([key for key, _ in values], results, strict=True)
        return list(map(WindowedValue.with_value, held, results))


def _tag(sentences: Sequence[list[str]], artifact: Artifact) -> Iterable[TaggedSentence]:
    tagger, batch = artifact.tagger(), batch_of(sentences)
    decoded = tagger.decode(batch)
    unknown = batch.word_count - int(decoded.known.sum())
    metrics.report(Tally(batch.word_count, batch.sentence_count, unknown))
    tags = tag_lists(list(tagger.tags), decoded.tags, batch.sentences)
    return map(TaggedSentence, sentences, tags)


def _in_one_window(element: Any, window: Any = beam.DoFn.WindowParam) -> Any:
    """Asking for the window makes Beam pass an element once for each window that it is in."""
    return element


def _tagged(elements: beam.PCollection, model: ModelSource, output: object) -> beam.PCollection:
    # Beam repeats a result for each window of the element in hand, which is wrong for held ones.
    if not isinstance(elements.windowing.windowfn, GlobalWindows | FixedWindows):
        elements |= "SplitWindows" >> beam.Map(_in_one_window)
    step = _TagInBatches(keyed=output is not TaggedSentence)
    side_input = broadcast(model, elements.pipeline)
    return elements | "Tag" >> beam.ParDo(step, side_input).with_output_types(output)


@dataclass(eq=False)
class TagSentencesPerKey(beam.PTransform):
    """From (key, list of words) to (key, `TaggedSentence`)."""

    model: ModelSource

    def expand(self, pairs: beam.PCollection) -> beam.PCollection:
        key, _ = beam.typehints.trivial_inference.key_value_types(pairs.element_type)
        return _tagged(pairs, self.model, beam.typehints.KV[key, TaggedSentence])


@dataclass(eq=False)
class TagSentences(beam.PTransform):
    """From lists of words, bounded or not, to `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: a collection of one `Model`, a model's path or URL, or a `Model`.
    """

    model: ModelSource

    PerKey: ClassVar = TagSentencesPerKey

    def expand(self, sentences: beam.PCollection) -> beam.PCollection:
        return _tagged(sentences, self.model, TaggedSentence)
