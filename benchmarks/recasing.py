"""Words as text whose case says nothing writes them."""

from collections.abc import Callable


def casings(dotless: bool) -> dict[str, Callable[[str], str]]:
    """`dotless` is for Turkish, where `i` and `ı` have capitals of their own."""

    def capitals(word: str) -> str:
        return (word.replace("i", "İ") if dotless else word).upper()

    def small(word: str) -> str:
        return (word.replace("I", "ı").replace("İ", "i") if dotless else word).lower()

    return {
        "CAPITALS": capitals,
        "Title Case": lambda word: capitals(word[0]) + small(word[1:]),
        "small letters": small,
    }
