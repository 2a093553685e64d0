"""From a name such as `builtin:en` to its file."""

from pathlib import Path

from hmmcore.errors import ArtifactError

PREFIX = "builtin:"


def is_builtin(name: str) -> bool:
    return name.startswith(PREFIX)


def builtin_file(name: str) -> Path:
    files = {PREFIX + path.stem: path for path in Path(__file__).parent.glob("*.hmm")}
    if name not in files:
        raise ArtifactError(f"{name}: no such model is bundled. There is {', '.join(files)}.")
    return files[name]
