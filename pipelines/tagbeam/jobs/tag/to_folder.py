"""The tagging pipeline: shards + model -> drafts -> an output folder."""

from collections import Counter

from hmmcore.formats.options import ReadOptions
from hmmcore.tagging.user_lexicon import UserLexicon
from tagbeam import storage
from tagbeam.inputs.matching import Inputs
from tagbeam.jobs.tag.choosing import files_to_tag
from tagbeam.jobs.tag.output_folder import REJECTS, OutputFolder, output_names
from tagbeam.models import load_model, resolve_model
from tagbeam.runner.results import JobError
from tagbeam.runner.runner import Runner
from tagbeam.transforms.steps.tag_files import Receipt, TagShards
from tagbeam.work import progress
from tagbeam.work.rejects import RejectsFile, gathering
from tagbeam.work.shards import labelled, plan_shards
from tagbeam.work.tag_loop import Tally, tagging_threads
from tagbeam.work.taggers import check_lexicon


def tag(
    inputs: Inputs,
    model: str,
    output: str,
    *,
    options: ReadOptions,
    runner: Runner,
    overwrite: bool = False,
    shard_size: int | None = None,
    rejects: RejectsFile | None = None,
    cores: int | None = None,
    lexicon: UserLexicon | None = None,
) -> Tally:
    """Tag files into the folder `output`, whose contents change only once all are tagged."""
    model = resolve_model(model)  # Once, so that the version that is checked is the one that tags.
    # A bad model or lexicon is refused before a cluster is asked to start.
    check_lexicon(lexicon, load_model(model))
    files = labelled(files_to_tag(inputs, rejects))
    shards = plan_shards(files, options, shard_size)
    names = output_names([piece for shard in shards for piece in shard], options)
    folder = OutputFolder(output, set(names.values()), overwrite=overwrite)
    folder.check(files, rejects.path if rejects else None)
    # A compressed file is one shard, however large. The cores that this leaves idle can help.
    threads = max(tagging_threads(cores) // len(shards), 1) if runner.is_local else 1
    with (
        progress.showing("Tagging", sum(file.size for file in files), when=runner.is_local),
        folder.drafts() as drafts,
    ):
        with gathering(rejects, shards, drafts) as skipped:
            step = TagShards(shards, model, options, drafts, skipped, threads, lexicon)
            receipts = runner.collect(lambda pipeline: pipeline | step, Receipt, drafts)
            if Counter(receipt.piece for receipt in receipts) != Counter(names.keys()):
                raise JobError(
                    f"{output}: the receipts do not match the inputs. Run the job again."
                )
            # The folder's own list goes with the outputs that are replaced.
            RejectsFile(storage.join(output, REJECTS)).clear()
        folder.publish(drafts, {names[receipt.piece]: receipt.draft for receipt in receipts})
    return sum((receipt.tally for receipt in receipts), Tally())
