"""The tagging pipeline: shards + model -> drafts -> an output folder."""

from collections import Counter

from hmmcore.text.results import Tally
from tagbeam import storage
from tagbeam.jobs.tag.choosing import files_to_tag
from tagbeam.jobs.tag.output_folder import REJECTS, OutputFolder, output_names
from tagbeam.runner.results import JobError
from tagbeam.runner.runner import Runner
from tagbeam.transforms.steps.tag_files import Receipt, TagShards
from tagbeam.work.rejects import RejectsFile
from tagbeam.work.shards import labelled
from tagbeam.work.sources import Sources
from tagbeam.work.tag_loop import Tagging
from tagbeam.work.taggers import checked_model


def tag(
    sources: Sources, model: str, output: str, runner: Runner, how: Tagging, *, overwrite: bool
) -> Tally:
    """Tag files into the folder `output`, whose contents change only once all are tagged."""
    model, loaded = checked_model(model, how.lexicon)
    how = how._replace(writing=how.writing.for_model(loaded))
    files = labelled(files_to_tag(sources.inputs, sources.rejects))
    shards = sources.shards(files, how.writing)
    names = output_names([p for shard in shards for p in shard], sources.options, how.writing)
    folder = OutputFolder(output, set(names.values()), overwrite=overwrite)
    folder.check(files, sources.rejects.path if sources.rejects else None)
    # A compressed file is one shard, however large. The cores that this leaves idle can help.
    how = how._replace(threads=max(how.threads // len(shards), 1) if runner.is_local else 1)
    with folder.drafts() as drafts:
        with sources.reading(shards, runner.label("Tagging"), drafts) as plan:
            step = TagShards(plan, model, how, drafts)
            receipts = runner.collect(lambda pipeline: pipeline | step, Receipt, drafts)
            if Counter(receipt.piece for receipt in receipts) != Counter(names.keys()):
                raise JobError(
                    f"{output}: the receipts do not match the inputs. Run the job again."
                )
            # The folder's own list goes with the outputs that are replaced.
            RejectsFile(storage.join(output, REJECTS)).clear()
        folder.publish(drafts, {names[receipt.piece]: receipt.draft for receipt in receipts})
    return sum((receipt.tally for receipt in receipts), Tally())
