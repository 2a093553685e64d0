"""Commands that take Beam's options beside their own."""

import argparse
import difflib
from collections.abc import Sequence

import click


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
        from tagbeam.jobs.runner import option_parser

        parser = option_parser()
        inputs, flags = [], []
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
                raise self._unknown(ctx, word.partition("=")[0], parser)
            flags.append(word)
            if following and not unused:
                flags.append(rest.pop(0))
        return inputs, flags

    def _unknown(
        self, ctx: click.Context, name: str, parser: argparse.ArgumentParser
    ) -> click.NoSuchOption:
        known = [spelling for option in self.params for spelling in option.opts]
        known += [f"--{option}" for option in vars(parser.parse_args([]))]
        near = difflib.get_close_matches(name, known, n=1)
        return click.NoSuchOption(name, possibilities=near, ctx=ctx)


class InputlessBeamCommand(BeamCommand):
    """For a command whose `inputs`, the words that belong to no option, may be none."""

    needs_inputs = False


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"
