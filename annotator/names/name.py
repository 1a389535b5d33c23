"""A name as a model read it, and its base form."""

from collections.abc import Sequence
from typing import NamedTuple


class NameWord(NamedTuple):
    """One segment of a name. What the model does not give is empty."""

    form: str
    """Its normal spelling."""
    space_after: bool
    lemma: str
    tag: str
    to_head: int
    """How many segments on its head stands: -1 for the one before. 0 if that is outside the name."""
    label: str
    """The column `ne`."""


class Name(NamedTuple):
    words: tuple[NameWord, ...]
    type: str
    depth: int
    """0 unless it is part of another name."""
    opens_sentence: bool

    def inner_label(self, index: int) -> str:
        """The word's label in the entity that is nested in this one: `B-persName.surname`. May be empty."""
        stack = self.words[index].label.split("|")
        return stack[self.depth + 1] if self.depth + 1 < len(stack) else ""


class BaseForm(NamedTuple):
    base: str
    """The name as a dictionary would list it: `Muzeum Narodowe` for `Muzeum Narodowym`."""
    derived: bool
    """Whether it is an adjective or a word for a person made from a name: `polski`, `warszawiak`."""


def spell(words: Sequence[NameWord], forms: Sequence[str]) -> str:
    """The forms, spaced as the words are."""
    if len(forms) == 1:
        return forms[0]
    spaced = [form + " " if word.space_after else form for word, form in zip(words, forms, strict=True)]
    return "".join(spaced).rstrip()


def hyphenated_parts(word: NameWord) -> list[NameWord]:
    """Each with its part of the lemma, if that has as many."""
    forms, lemmas = word.form.split("-"), word.lemma.split("-")
    if len(lemmas) != len(forms):
        lemmas = [""] * len(forms)
    return [word._replace(form=form, lemma=lemma) for form, lemma in zip(forms, lemmas, strict=True)]
