"""Commands that take Beam's options beside their own."""

import argparse
import difflib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tagbeam.runner.runner import Runner

_SURELY_A_TYPO = 0.88


class BeamCommand(click.Command):
    """Passes the callback its `inputs` argument and, apart from it, Beam's options as `flags`."""

    ignore_unknown_options = True
    needs_inputs = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            rest = super().parse_args(ctx, list(args))
        except click.MissingParameter:
            # A misspelt --model is better named than reported as missing.
            self._split(ctx, self.make_parser(ctx).parse_args(args)[0].get("inputs"))
            raise
        ctx.params["inputs"], ctx.params["flags"] = self._split(ctx, ctx.params["inputs"])
        if self.needs_inputs and not ctx.params["inputs"] and not ctx.resilient_parsing:
            ctx.fail("Name at least one input.")
        return rest

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text("Beam's own options, such as --runner, pass through.")
        super().format_epilog(ctx, formatter)

    def _split(self, ctx: click.Context, words: object) -> tuple[list[str], list[str]]:
        rest = list(words) if isinstance(words, Sequence) else []
        if not any(map(_is_option, rest)):
            return rest, []
        from tagbeam.runner.job_server import has_java_options
        from tagbeam.runner.runner import option_parser

        parser = option_parser()
        inputs, flags = [], []
        words = list(rest)
        while rest:
            word = rest.pop(0)
            if not _is_option(word):
                inputs.append(word)
                continue
            following = [value for value in rest[:1] if not value.startswith("--")]
            try:
                _, unused = parser.parse_known_args([word, *following])
            except argparse.ArgumentError as error:
                ctx.fail(str(error))
            if word in unused:
                name = word.partition("=")[0]
                # The job server judges the rest, but only once a pipeline is sent to it.
                is_typo = not name.startswith("--") or self._near(name, parser, _SURELY_A_TYPO)
                if is_typo or not has_java_options(words):
                    raise click.NoSuchOption(name, possibilities=self._near(name, parser), ctx=ctx)
                unused = following if "=" in word else []
            flags.append(word)
            if following and not unused:
                flags.append(rest.pop(0))
        return inputs, flags

    def _near(self, name: str, parser: argparse.ArgumentParser, likeness: float = 0.6) -> list[str]:
        known = [spelling for option in self.params for spelling in option.opts]
        known += [f"--{option}" for option in vars(parser.parse_args([]))]
        return difflib.get_close_matches(name, known, n=1, cutoff=likeness)


class InputlessBeamCommand(BeamCommand):
    """For a command whose `inputs`, the words that belong to no option, may be none."""

    needs_inputs = False


def runner_for(flags: Sequence[str]) -> Runner:
    """This imports Beam, and tells the stores what the flags say about reaching them."""
    from tagbeam.runner.runner import Runner

    return Runner(flags)


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"
