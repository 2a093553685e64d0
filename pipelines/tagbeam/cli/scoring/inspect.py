import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from tagbeam.cli.beam_flags import BeamCommand, runner_for
from tagbeam.cli.terminal import aligned, printable_lines

if TYPE_CHECKING:
    from hmmcore.inspection.layers import Analysed
    from hmmcore.inspection.words import Explanation, Reading
    from hmmcore.model.model import Model

_WIDTH = 100
_MOST_TAGS = 24
# A tag that the word cannot take is listed if the guess or the ending gives it this share.
_WORTH_SHOWING = 0.01


@click.command(cls=BeamCommand, epilog="Example: tagbeam inspect en.hmm --word flies")
@click.argument("inputs", nargs=-1, metavar="MODEL")
@click.option("--word", "words", multiple=True, metavar="W", help="Show why W gets its tags.")
@click.option("--text", metavar="T", help="Show a text as the model sees it.")
def inspect(inputs: list[str], words: tuple[str, ...], text: str | None, flags: list[str]) -> None:
    """Show what a model holds, or what it makes of a word or a text."""
    if len(inputs) > 1:
        raise click.UsageError(f"{inputs[1]} is one too many. Name one model, and quote a text.")
    if "" in words:
        raise click.UsageError("--word is empty. Give a word.")
    from hmmcore.inspection.layers import analyses_of
    from hmmcore.inspection.text import as_seen
    from hmmcore.inspection.words import explain
    from hmmcore.tagging.tagger import Tagger
    from tagbeam.models import load_model

    if flags:
        runner_for(flags)
    model = load_model(inputs[0])
    parts = []
    for word in words:
        why = explain(model, word)
        parts.append(_word_report(word, why))
        likeliest = sorted(why.inside.scores, key=lambda tag: -why.inside.shares[tag])
        if analyses := analyses_of(Tagger(model), word, likeliest):
            parts.append(_layer_table(analyses))
    if text is not None:
        parts.append(as_seen(model, text))
    click.echo(printable_lines("\n\n".join(parts or _overview(model))))


def _overview(model: Model) -> Iterator[str]:
    from hmmcore.inspection.parameters import parameters_of, tag_list_entries, whole_words

    options = vars(model.settings).items()
    given = [f"--{name.replace('_', '-')} {value}" for name, value in options if value is not None]
    whole = whole_words(model)
    untagged = f", and {model.untagged:,} with no tag" if model.untagged else ""
    counted = sorted(zip((-model.tag_counts).tolist(), model.tags, strict=False))
    facts = {
        "Settings": " ".join(given),
        "Corpus": f"{model.tokens:,} words in {model.sentences:,} sentences{untagged}",
        "Lexicon": f"{len(whole):,} words, {whole.sum():,} of them with counts of their own",
        "Good-Turing": _good_turing(model),
        "Tags": f"{len(model.tags)}, for {model.column.upper()}, the commonest first: "
        + " ".join(tag for _, tag in counted),
        "Layers": ", ".join(model.layers) or "the tags alone",
        "Artifact": f"{len(model.to_bytes()):,} bytes, SHA-256 {model.checksum[:16]}",
    }
    if model.hint_count:
        facts["Lexicon"] += f", and hints from untagged text for {model.hint_count:,} spellings"
    wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent=" " * 13, break_on_hyphens=False)
    yield "\n".join(wrapper.fill(f"{name:13}{fact}") for name, fact in facts.items())

    kinds = parameters_of(model)
    rows = {"Parameters": sum(kinds.values())} | {f"  {kind}": n for kind, n in kinds.items()}
    if entries := tag_list_entries(model):
        rows["Tag list entries"] = entries
    yield aligned([[name, f"{count:,}"] for name, count in rows.items()])


def _good_turing(model: Model) -> str:
    unseen, slope, fitted = model.transitions.good_turing
    seen, possible = len(model.transitions.bigrams.bonuses.values), len(model.tag_counts) ** 2
    if fitted:
        method = f"Seen counts follow Simple Good-Turing, with a slope of {slope:.2f}."
    else:
        cause = "they are all equal" if slope is None else f"a slope of {slope:.2f} is too flat"
        method = f"All seen counts give up the same share, because {cause} to fit a line."
    mass = f"The others share {100 * unseen:.3g}% of the probability."
    return f"{seen:,} of {possible:,} tag bigrams were seen. {mass} {method}"


def _word_report(word: str, why: Explanation) -> str:
    shares, total = why.inside.shares, sum(why.stand_in.values())
    notable = {tag for tag, value in why.stand_in.items() if value >= _WORTH_SHOWING * total}
    tags = sorted(
        {*why.own, *why.inside.scores, *why.opening.scores, *notable},
        key=lambda tag: (-shares.get(tag, 0), -why.stand_in.get(tag, 0), tag),
    )
    tags, others = tags[:_MOST_TAGS], tags[_MOST_TAGS:]
    columns = [["Tag", *tags], _column("Own count", why.own, tags, ",.0f")]
    if why.ending is None:
        columns.append(_column("Guess", why.stand_in, tags, ".3f"))
        columns += _default_result("Share", why.inside, tags)
        if why.opening != why.inside:
            columns += _default_result("As first word", why.opening, tags)
    else:
        source = f"-{why.ending}" if why.ending_counted else "Rarest words"
        columns.append(_column(source, why.stand_in, tags, ",.0f"))
        columns.append(_column("Share", shares, tags, ".1%"))
        columns.append(_column("ln p(w|t)", why.inside.scores, tags, ".3f"))
    lines = [f"{word}: {_verdict(why)}", aligned(list(zip(*columns, strict=True)))]
    if others:
        share = sum(shares.get(tag, 0) for tag in others)
        lines.append(f"Tags not shown: {len(others)}, with a share of {share:.1%} together.")
    return "\n".join(lines)


def _layer_table(analyses: list[Analysed]) -> str:
    layers = sorted(analyses[0].values, key=lambda layer: layer != "lemma")
    rows = [
        [tag, f"{times:,}" if times else "guessed", *(values[layer] for layer in layers)]
        for tag, times, values in analyses
    ]
    return aligned([["Tag", "Seen", *map(str.upper, layers)], *rows], str.ljust)


def _default_result(title: str, reading: Reading, tags: list[str]) -> list[list[str]]:
    """Its scores are left out: they hold terms that only the neighbouring tags make comparable."""
    tried = ["yes" if tag in reading.scores else "no" for tag in tags]
    return [_column(title, reading.shares, tags, ".1%"), ["Tried", *tried]]


def _column(title: str, values: dict[str, float], tags: list[str], form: str) -> list[str]:
    return [title, *(format(values[tag], form) if tag in values else "-" for tag in tags)]


def _verdict(why: Explanation) -> str:
    seen = "not seen in training" if why.rank is None else f"number {why.rank:,} by frequency"
    if why.ending is None:
        source = "its spelling and untagged text" if why.is_hinted else "its spelling"
        if why.own:
            return f"{seen}. The guess from {source} is added to its own counts."
        discarded = "" if why.rank is None else " Its counts were discarded."
        return f"{seen}.{discarded} It is guessed from {source}."
    if why.own:
        return f"{seen}. It is a whole word, so only its own counts are used."
    if not why.ending_counted:
        return f"{seen}. There are no counts for -{why.ending}, so it is read as the rarest words."
    narrowed = why.inside.shares.keys() != why.stand_in.keys()
    return f"{seen}. It is read as -{why.ending}{', within the tags it was seen with' * narrowed}."
