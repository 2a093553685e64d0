"""Tagging an element at a time, in a batch or a streaming pipeline, at the speed of batches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import apache_beam as beam
from apache_beam.transforms.window import FixedWindows, GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from hmmcore.corpus.chunk import Reject
from hmmcore.errors import InputError
from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import LexiconSource, UserLexicon
from tagbeam.transforms.shared import dead_letters
from tagbeam.transforms.shared.broadcast import ModelSource, broadcast
from tagbeam.transforms.shared.following import Current, Issued, followed_registry, issues, latest
from tagbeam.work.taggers import Artifact, load_lexicon

_BATCH_ELEMENTS, _BATCH_TEXT = 512, 1 << 19

#: Gives a result for each of some values. A bad one raises a TypeError or an InputError.
TagAll = Callable[[Sequence[Any], Tagger], Iterable[object]]


class _TagInBatches(beam.DoFn):
    """Holds elements until there are enough for the decoder, but never past their bundle.

    Each is held whole, so its result has its timestamp, window and pane. One batch may span many
    windows, which Beam's `BatchElements` does not allow, and that also loses the timestamps.
    """

    def __init__(
        self, tag_all: TagAll, keyed: bool, skips: bool, lexicon: UserLexicon | None
    ) -> None:
        self._tag_all, self._lexicon = tag_all, lexicon
        self._keyed = keyed
        self._skips = skips

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._text = 0
        self._artifact: Artifact | Current | None = None

    def process(
        self,
        _: Any,
        artifact: Artifact | Current,
        whole: WindowedValue = beam.DoFn.WindowedValueParam,
    ) -> Iterable[Any] | None:
        results = None
        changed = artifact is not self._artifact and artifact != self._artifact
        if changed or len(self._held) >= _BATCH_ELEMENTS or self._text >= _BATCH_TEXT:
            results = self._tag_held()
            self._artifact = artifact
        self._held.append(whole)
        value = whole.value[1] if self._keyed else whole.value
        self._text += len(value) if isinstance(value, str) else 0
        return results

    def finish_bundle(self) -> Iterable[Any]:
        return self._tag_held()

    def _tag_held(self) -> list[Any]:
        held, self._held, self._text = self._held, [], 0
        if not (held and self._artifact):
            return []
        return self._tag(held, self._artifact.tagger(self._lexicon))

    def _tag(self, held: list[WindowedValue], tagger: Tagger) -> list[Any]:
        elements = [each.value for each in held]
        values = [value for _, value in elements] if self._keyed else elements
        try:
            results = self._tag_all(values, tagger)
        except (TypeError, InputError) as error:
            if not self._skips:
                raise
            if half := len(held) // 2:
                return self._tag(held[:half], tagger) + self._tag(held[half:], tagger)
            return [dead_letters.letter(held[0].with_value(Reject(elements[0], str(error))))]
        if self._keyed:
            results = zip([key for key, _ in elements], results, strict=True)
        return list(map(WindowedValue.with_value, held, results, strict=True))


class _TagWithLatest(_TagInBatches):
    """For a stream of models. Beam reads a side input anew only if a step asks for the window."""

    def start_bundle(self) -> None:
        super().start_bundle()
        self._models: Iterable[Issued] | None = None

    def process(  # type: ignore[override]
        self,
        element: Any,
        models: Iterable[Issued],
        whole: WindowedValue = beam.DoFn.WindowedValueParam,
        window: Any = beam.DoFn.WindowParam,
    ) -> Iterable[Any] | None:
        if models is not self._models:
            self._models, self._latest = models, latest(models)
        return super().process(element, self._latest, whole)


def _in_one_window(element: Any, window: Any = beam.DoFn.WindowParam) -> Any:
    """Asking for the window makes Beam pass an element once for each window that it is in."""
    return element


@dataclass(eq=False)
class TagElements(beam.PTransform):
    """Base of the transforms that give one result for each element, or for each pair's value.

    Attributes:
        lexicon: the only tags that some words may take, as a mapping or a file's path or URL.
            It is read as the pipeline is built.
    """

    model: ModelSource
    lexicon: LexiconSource | None = field(default=None, kw_only=True)

    _keyed: ClassVar[bool] = False
    _result: ClassVar[object]
    _skips = False

    def with_rejects(self) -> Self:
        """The same transform, but it gives (results, `Reject`s) and goes on past a bad element."""
        skipping = replace(self)
        skipping._skips = True
        return skipping

    def _tag_all(self) -> TagAll:
        raise NotImplementedError

    def _step(self, elements: beam.PCollection) -> beam.ParDo:
        how = self._tag_all(), self._keyed, self._skips, load_lexicon(self.lexicon)
        if isinstance(self.model, beam.PCollection) and not self.model.is_bounded:
            return beam.ParDo(_TagWithLatest(*how), issues(self.model))
        current = None if elements.is_bounded else followed_registry(self.model)
        return beam.ParDo(_TagInBatches(*how), current or broadcast(self.model, elements.pipeline))

    def expand(self, elements: beam.PCollection) -> Any:
        output = self._result
        if self._keyed:
            key, _ = beam.typehints.trivial_inference.key_value_types(elements.element_type)
            output = beam.typehints.KV[key, output]
        # Beam repeats a result for each window of the element in hand: wrong for held ones.
        if not isinstance(elements.windowing.windowfn, GlobalWindows | FixedWindows):
            elements |= "SplitWindows" >> beam.Map(_in_one_window)
        tag = self._step(elements)
        if self._skips:
            return dead_letters.apart(elements, "Tag", tag, output)
        return elements | "Tag" >> tag.with_output_types(output)
