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
from tagbeam.work.tag_loop import Tagging, release_freed_memory
from tagbeam.work.taggers import Artifact, checked_model


def tag(
    sources: Sources, model: str, output: str, runner: Runner, how: Tagging, *, overwrite: bool
) -> Tally:
    """Tag files into the folder `output`, whose contents change only once all are tagged."""
    model, loaded = checked_model(model, how.lexicon)
    how = how._replace(writing=how.writing.for_model(loaded))
    files = labelled(files_to_tag(sources.inputs, sources.rejects))
    shards = sources.shards(files, how.writing)
    names = output_names([p for shard in shards for p in shard], sources.options, how.writing)
    by_first = {shard[0]: shard for shard in shards}
    folder = OutputFolder(output, set(names.values()), overwrite=overwrite)
    folder.check(files, sources.rejects.path if sources.rejects else None)
    # A compressed file is one shard, however large. The cores that this leaves idle can help.
    how = how._replace(threads=max(how.threads // len(shards), 1) if runner.is_local else 1)
    source: Artifact | str = model
    if runner.is_local:  # Its workers are in this process, so no copy of the model need travel.
        (source := Artifact(loaded.checksum, model)).tagger(how.lexicon, loaded)
        release_freed_memory()
    with folder.drafts() as drafts:
        with sources.reading(shards, runner.label("Tagging"), drafts) as plan:
            step = TagShards(plan, source, how, drafts)
            receipts = runner.collect(lambda pipeline: pipeline | step, Receipt, drafts)
            if Counter(receipt.first for receipt in receipts) != Counter(by_first.keys()):
                raise JobError(
                    f"{output}: the receipts do not match the inputs. Run the job again."
                )
            # The folder's own list goes with the outputs that are replaced.
            RejectsFile(storage.join(output, REJECTS)).clear()
        pieces = ((each, *piece) for each in receipts for piece in enumerate(by_first[each.first]))
        folder.publish(drafts, {names[piece]: each.draft_of(n) for each, n, piece in pieces})
    return sum((receipt.tally for receipt in receipts), Tally())
