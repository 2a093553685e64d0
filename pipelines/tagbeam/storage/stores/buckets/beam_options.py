"""The options that Beam gives its file systems, on the driver or on a worker."""

from typing import Any

from apache_beam.io.filesystem import FileSystem
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions


class OptionsReceiver(FileSystem):
    """Beam shows its options only to a file system that it makes. This one hands them back."""

    @classmethod
    def scheme(cls) -> str:
        return "tagbeam-options"

    def __new__(cls, pipeline_options: Any) -> Any:
        return pipeline_options


def beam_options() -> Any:
    """Outside a pipeline, Beam is first given its defaults."""
    if not (options := FileSystems.get_filesystem(f"{OptionsReceiver.scheme()}://")):
        FileSystems.set_options(options := PipelineOptions([]))
    return options
