"""The nouns that a word of a name may be, and their nominatives."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from annotator.names import endings
from annotator.names.commonness import commonness
from annotator.names.letters import cased_like
from annotator.names.lexemes import Inflection, Lexeme, cell_of, is_noun, look_up, nominative_plurals
from annotator.names.name import NameWord

Weights = Mapping[str, float]
"""For one kind of name, what each class of the dictionary is worth, and a `guess` by the ending."""

_MODELS_LEMMA = 1.0
_A_KNOWN_GUESS = 0.8
_A_DIGIT_OF_COMMONNESS = 0.2
_ORDINARY_COMMONNESS = 7


class Noun(NamedTuple):
    lemma: str
    cells: Collection[Inflection]
    score: float
    """How likely it is, whatever its cell."""
    entry: Lexeme | None = None
    """Without one, `lemma` is the nominative in the number of its cells."""


def candidates(word: NameWord, weights: Weights) -> list[Noun]:
    """From the dictionary and the model, and by the ending unless the dictionary has a common name."""
    form, lemma = word.form, word.lemma.lower()
    nouns = []
    settled = False
    for entry in look_up(form).nouns:
        digits = commonness(entry.lemma) if entry.lemma[0].isupper() else _ORDINARY_COMMONNESS
        score = max(weights[name] for name in entry.classes) - 0.4 * entry.rank
        nouns.append(Noun(entry.lemma, entry.cells, score + _worth(entry.lemma, lemma, digits), entry))
        settled = settled or (digits >= _ORDINARY_COMMONNESS and entry.lemma.lower() == lemma)
    if settled:
        return nouns
    for guess, cells, likeliest in endings.guesses(form):
        digits = commonness(guess)
        score = weights["guess"] + (_A_KNOWN_GUESS if digits else 0.0) - (0.0 if likeliest else 0.6)
        nouns.append(Noun(guess, cells, score + _worth(guess, lemma, digits)))
    tagged = cell_of(word.tag)
    if lemma and tagged and is_noun(word.tag) and (tagged.number == "sg" or word.tag.endswith(":pt")):
        # The guesses hold every ending that may be cut off.
        is_new = not form.lower().startswith(lemma) and all(noun.lemma.lower() != lemma for noun in nouns)
        if is_new:
            nouns.append(
                Noun(
                    word.lemma, [tagged], weights["model"] + _worth(word.lemma, lemma, commonness(word.lemma))
                )
            )
    return nouns


def worth_as_it_stands(word: NameWord) -> float:
    """The score of reading the word as a name with no ending."""
    return _worth(word.form, word.lemma.lower(), commonness(word.form))


def _worth(lemma: str, models_lemma: str, digits: int) -> float:
    return _A_DIGIT_OF_COMMONNESS * digits + (_MODELS_LEMMA if lemma.lower() == models_lemma else 0.0)


def likeness(cell: Inflection, tagged: Inflection | None) -> float:
    """How far a cell agrees with the model's. With no tag, the nominative singular is likeliest."""
    if cell == tagged:
        return 3.0
    score = -1.0 if cell.case == "voc" else 0.0
    if tagged is None:
        return score + (0.5 if cell.case == "nom" else 0.0) + (0.2 if cell.number == "sg" else 0.0)
    if cell.case == tagged.case:
        score += 1.6
    if cell.number == tagged.number:
        score += 1.0
    if cell.gender == tagged.gender:
        score += 0.4
    return score


def nominative(form: str, noun: Noun, cell: Inflection) -> str:
    """In the same number, with the form's capitals."""
    if cell.case == "nom":
        return form
    if cell.number == "sg" or noun.entry is None or noun.entry.plural_only:
        return cased_like(form, noun.lemma)
    plurals = nominative_plurals(noun.lemma, cell.gender, surname="person" in noun.entry.classes)
    return cased_like(form, plurals[0]) if plurals else form
