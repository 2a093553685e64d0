import shutil
from pathlib import Path

import click

from tagbeam.cli.beam_flags import runner_for
from tagbeam.cli.options import verbose_option
from tagbeam.cli.score_tables import accuracy_table
from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import interlinear

_SAMPLE = Path(__file__).parents[2] / "sample"
_SENTENCES = (
    "They will book a table after they finish the book .",
    "My neighbour quietly repainted two old fences in April .",
    "The glorpish wugs were snarfling happily .",
)


@click.command(epilog="Example: tagbeam demo")
@verbose_option
def demo() -> None:
    """Train, score and tag with a small bundled sample."""
    stopwatch = Stopwatch()
    click.echo("Training on the bundled sample.", err=True)
    from hmmcore.settings import Settings
    from hmmcore.tagging.tagger import Tagger
    from tagbeam import storage
    from tagbeam.jobs.evaluate import evaluate
    from tagbeam.jobs.train import train
    from tagbeam.work.sources import Sources, UntaggedSources

    runner = runner_for([])
    with storage.scratch_folder() as folder:
        path = str(Path(folder, "demo.hmm"))
        corpus = Sources([str(_SAMPLE / "train.pos")])
        model = train(corpus, UntaggedSources(), path, Settings(), runner)
        stopwatch.report("Trained on", model.tokens)
        score = evaluate(Sources([str(_SAMPLE / "heldout.pos")]), path, runner)
    click.echo(f"\nOn held-out sentences:\n{accuracy_table(score)}\n")
    for tagged in Tagger(model).tag_sents([sentence.split() for sentence in _SENTENCES]):
        click.echo(interlinear(tagged, shutil.get_terminal_size().columns), nl=False)
    click.echo(
        "The sample is tiny. For real use, start with: tagbeam download English-EWT", err=True
    )
