"""The training pipeline: shards -> counts -> model -> artifact."""

from collections.abc import Sequence

import apache_beam as beam

from hmmcore.model.model import Model
from hmmcore.model.stored import FORMAT
from hmmcore.settings import Settings
from tagbeam import storage
from tagbeam.inputs.corpus_files import corpus_files
from tagbeam.inputs.matching import InputFile
from tagbeam.models import save_model
from tagbeam.runner.runner import Runner
from tagbeam.transforms.read import ReadShards
from tagbeam.transforms.shared.count import PARTITIONS
from tagbeam.transforms.train import TrainModel
from tagbeam.work.sources import Sources

_BYTES_PER_PARTITION = 128 << 20


def train(corpus: Sources, output: str, settings: Settings, runner: Runner) -> Model:
    """Train on tagged files and write the model to `output`, which a failure leaves as it was."""
    files, rejects = corpus_files(corpus.inputs), corpus.rejects
    partitions = max(sum(file.size for file in files) // _BYTES_PER_PARTITION, PARTITIONS)
    _prepare_output(output, files)
    if rejects and storage.identity(rejects.path) == storage.identity(output):
        raise storage.StorageError(
            f"{output}: cannot hold the rejects too. Pass another --rejects."
        )
    with corpus.reading(corpus.shards(files), runner.label("Training")) as plan:
        # Hearing back through the model's own folder proves that a cluster wrote it where we look.
        (artifact,) = runner.collect(
            lambda pipeline: (
                pipeline
                | ReadShards(plan)
                | TrainModel(settings, partitions)
                | "Save" >> beam.Map(_save, storage.absolute(output), corpus.options.layers)
            ),
            bytes,
            shared_folder=None if runner.is_local else storage.parent(output),
        )
    return Model.from_bytes(artifact)


def _save(model: Model, path: str, layers: Sequence[str]) -> bytes:
    model.layers_among(layers, "the corpus")
    save_model(model, path)
    return model.to_bytes()


def _prepare_output(output: str, files: list[InputFile]) -> None:
    """Find out now, not after hours of counting, that the model has nowhere to go."""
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
