"""A name as a model read it, and its base form."""

from typing import NamedTuple


class Word(NamedTuple):
    """One segment of a name. What the model does not give is empty."""

    form: str
    """As written, or its normal spelling if that differs."""
    space_after: bool
    lemma: str
    tag: str


class BaseForm(NamedTuple):
    base: str
    """The name as a dictionary would list it: `Muzeum Narodowe` for `Muzeum Narodowym`."""
    derived: bool
    """Whether it is an adjective or a word for a person made from a name: `polski`, `warszawiak`."""


def spell(words: tuple[Word, ...], forms: list[str]) -> str:
    """The forms, spaced as the words are."""
    return "".join(form + " " * word.space_after for word, form in zip(words, forms, strict=True)).rstrip()
