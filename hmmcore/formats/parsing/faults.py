"""What is wrong with a record or a file, and the means to say so."""


class Fault(Exception):
    """A bad record at a byte offset. The reader adds the file's name and the line."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(offset, message)
        self.offset = offset
        self.message = message


class FileFault(Fault):
    """Something wrong with the whole file or its options, which skipping a record cannot mend."""


def line_from(data: bytes, start: int) -> str:
    end = data.find(b"\n", start)
    return data[start : len(data) if end < 0 else end].decode().rstrip("\r")


def quoted(text: str) -> str:
    """Users' text as it appears in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def refuse_untagged(name: str) -> FileFault:
    return FileFault(
        0,
        f"the {name} format is untagged text, and tags are needed here. "
        "Give a tagged corpus, or pass `format` if this file is one. "
        "Training takes raw text as `untagged`.",
    )
