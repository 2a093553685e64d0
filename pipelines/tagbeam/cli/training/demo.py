from pathlib import Path

import click

from tagbeam.cli.beam_flags import runner_for
from tagbeam.cli.options import verbose_option
from tagbeam.cli.score_tables import accuracy_table
from tagbeam.cli.summary import Stopwatch
from tagbeam.cli.terminal import aligned, program

_SAMPLE = Path(__file__).parents[2] / "sample"
_MODEL = "builtin:en"
_PROSE = "Dr. Lee didn't book a table. She was reading two old books, and the owls were hooting."


@click.command(epilog="Example: tagbeam demo")
@verbose_option
def demo() -> None:
    """Train and score on a small sample, then show the bundled English model."""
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
    click.echo(f"The bundled model, {_MODEL}, on raw text:\n{_PROSE}\n")
    for sentence in Tagger.load(_MODEL).annotate(_PROSE).sentences:
        rows = [
            (word.form, word.lemma or "", word.tag, word.feats or "") for word in sentence.words
        ]
        click.echo(aligned(rows, str.ljust) + "\n")
    click.echo(f"Try it: echo 'Dogs bark.' | {program()} tag - -m {_MODEL}", err=True)
