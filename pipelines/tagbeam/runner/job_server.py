"""Options that only a Java job server knows. Beam would drop a misspelt one with a warning."""

import argparse
import difflib
from collections.abc import Sequence
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_job_api_pb2 as job_api

from hmmcore.errors import SettingsError

_JAVA_RUNNERS = {"flink", "spark", "portable"}


def has_java_options(words: Sequence[str]) -> bool:
    """Whether a command line names a runner that may have options of its own."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--runner", nargs="?")
    name = parser.parse_known_args(words)[0].runner or ""
    return name.lower().removesuffix("runner") in _JAVA_RUNNERS


def check_options_on_submit(engine: Any, flags: Sequence[str]) -> None:
    """Make a runner compare the flags with its job server's list, as soon as it has a server."""
    if not has_java_options(flags):
        return
    connect = engine.create_job_service

    def checked(options: PipelineOptions) -> Any:
        handle = connect(options)
        request = job_api.DescribePipelineOptionsRequest()
        described = handle.job_service.DescribePipelineOptions(request, timeout=handle.timeout)
        # A job that is sent as one jar has no server to ask.
        if not handle._retain_unknown_options:
            _check(flags, described.options)
        return handle

    engine.create_job_service = checked


def _check(flags: Sequence[str], described: Sequence[Any]) -> None:
    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    theirs = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    kinds = {f"--{option.name}": option.type for option in described}
    for name, kind in kinds.items():
        if kind == job_api.PipelineOptionType.BOOLEAN:
            theirs.add_argument(name, action="store_true")
        else:
            theirs.add_argument(
                name, type=int if kind == job_api.PipelineOptionType.INTEGER else str
            )
    try:
        _, unknown = theirs.parse_known_args(parsers[0].parse_known_args(flags)[1])
    except argparse.ArgumentError as error:
        raise SettingsError(f"{error}.") from None
    if unknown:
        name = unknown[0].partition("=")[0]
        if not name.startswith("-"):
            raise SettingsError(f"{name} follows an option that takes no value. Put inputs first.")
        near = difflib.get_close_matches(name, kinds, n=1)
        advice = f"Did you mean {near[0]}?" if near else "Check its spelling."
        raise SettingsError(f"neither tagbeam, Beam nor the job server knows {name}. {advice}")
