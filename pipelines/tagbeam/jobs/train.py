"""The training pipeline: shards -> counts -> model -> artifact."""

import contextlib
from collections.abc import Iterator, Sequence

import apache_beam as beam

from hmmcore.errors import InputError
from hmmcore.estimation.hiding import without_addresses
from hmmcore.formats.options import WriteOptions
from hmmcore.model.builtin.finding import is_builtin
from hmmcore.model.model import Model
from hmmcore.model.stored import FORMAT
from hmmcore.settings import Settings
from tagbeam import storage
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import InputFile, match_inputs
from tagbeam.models import save_model
from tagbeam.runner.runner import Runner
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.shared.count import PARTITIONS
from tagbeam.transforms.train import TrainModel
from tagbeam.wording import about_untagged
from tagbeam.work.shards import plan_shards
from tagbeam.work.sources import Plan, Sources, UntaggedSources

_BYTES_PER_PARTITION = 128 << 20


def train(
    corpus: Sources,
    untagged: UntaggedSources,
    output: str,
    settings: Settings,
    runner: Runner,
    *,
    hide: bool = False,
) -> Model:
    """Train on tagged files and write the model to `output`, which a failure leaves as it was.

    With `hide`, the model holds no address of its corpus.
    """
    files, texts, rejects = (
        corpus_files(corpus.inputs),
        match_inputs(untagged.inputs),
        corpus.rejects,
    )
    partitions = max(sum(file.size for file in files + texts) // _BYTES_PER_PARTITION, PARTITIONS)
    _prepare_output(output, files + texts)
    if rejects and storage.identity(rejects.path) == storage.identity(output):
        raise storage.StorageError(
            f"{output}: cannot hold the rejects too. Pass another --rejects."
        )

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        own = ReadShards(Plan(text_shards, options, plan.rejects_folder, untagged=True))
        more = pipeline | "ReadUntagged" >> own if texts else None
        return (
            pipeline
            | ReadShards(plan._replace(shards=shards))
            | TrainModel(settings, partitions, more)
            | "Save" >> beam.Map(_save, storage.absolute(output), corpus.options.layers, hide)
        )

    shards, options = corpus.shards(files), untagged.options(corpus.options)
    with _naming_own_options(set(texts) - set(files)):
        text_shards = plan_shards(texts, options, corpus.shard_size, WriteOptions())
        with corpus.reading(shards + text_shards, runner.label("Training")) as plan:
            # Hearing back through the model's folder proves that a cluster wrote it where we look.
            folder = None if runner.is_local else storage.parent(output)
            (artifact,) = runner.collect(build, bytes, folder)
    return Model.from_bytes(artifact)


@contextlib.contextmanager
def _naming_own_options(untagged: set[InputFile]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if str(error).startswith(tuple(f"{file.name}:" for file in untagged)):
            raise InputError(about_untagged(str(error))) from None
        raise


def _save(model: Model, path: str, layers: Sequence[str], hide: bool) -> bytes:
    model.layers_among(layers, "the corpus")
    model = without_addresses(model) if hide else model
    save_model(model, path)
    return model.to_bytes()


def _prepare_output(output: str, files: list[InputFile]) -> None:
    """Find out now, not after hours of counting, that the model has nowhere to go."""
    if is_builtin(output):
        raise storage.StorageError(f"{output}: names a bundled model. Give the model another path.")
    if storage.identity(output) in {storage.identity(file.path) for file in files}:
        raise storage.StorageError(f"{output}: is one of the inputs. Give the model another path.")
    storage.prepare_file(output)
    # `train -o *.conllu` must not cost the first of those files.
    if not output.lower().endswith(".hmm") and storage.file_size(output):
        with storage.open_file(output) as earlier:
            if not FORMAT.opens(earlier.read(64)):
                raise storage.StorageError(
                    f"{output}: exists and is not a model. Give a name such as model.hmm."
                )
