"""The base form of a Polish name, by its kind."""

from annotator.names.derived import derived_base
from annotator.names.letters import with_capitals, without_shouting
from annotator.names.name import BaseForm, Name, NameWord, spell
from annotator.names.people import person_forms
from annotator.names.phrases import NounPhrase
from annotator.trees.entities import Entity

_MONTHS = frozenset(
    [
        "stycznia",
        "lutego",
        "marca",
        "kwietnia",
        "maja",
        "czerwca",
        "lipca",
        "sierpnia",
        "września",
        "października",
        "listopada",
        "grudnia",
    ]
)


def polish_bases(words: tuple[NameWord, ...], entities: list[Entity], opens_sentence: bool) -> list[BaseForm]:
    """For an entity and those nested in it, as `to_spans` gives them."""
    bases = []
    of_person: dict[int, str] = {}
    for start, end, type_, depth in entities:
        name = Name(words[start:end], type_, depth, opens_sentence and start == 0)
        kind = _kind(type_)
        if type_.startswith("persName.") and start in of_person and end - 1 in of_person:
            forms = [of_person[index] for index in range(start, end)]
            bases.append(BaseForm(spell(name.words, forms), derived=False))
        elif kind != "time" and (lemma := derived_base(name, kind)):
            bases.append(BaseForm(lemma, derived=True))
        else:
            forms = _forms(name, kind)
            if kind == "person":
                of_person.update(enumerate(forms, start))
            bases.append(BaseForm(spell(name.words, forms), derived=False))
    return bases


def _kind(type_: str) -> str:
    if type_.startswith("persName"):
        return "person"
    if type_ in ("placeName.settlement", "placeName.district"):
        return "settlement"
    if type_.startswith(("placeName", "geogName")):
        return "place"
    return "time" if type_ in ("date", "time") else "institution"


def _forms(name: Name, kind: str) -> list[str]:
    name = without_shouting(name, kind)
    if kind == "time":
        return _date_forms(name)
    if kind == "person" or (kind == "institution" and _is_one_person(name)):
        forms = person_forms(name)
    elif name.type == "geogName" and _is_street_of_person(name):
        forms = [word.form for word in name.words]
    else:
        forms = NounPhrase(name, kind).decline()
    return with_capitals(name, forms, kind)


def _is_one_person(name: Name) -> bool:
    return all(name.inner_label(index).endswith("-persName") for index in range(len(name.words)))


def _is_street_of_person(name: Name) -> bool:
    """As in `przy Mickiewicza`, where the genitive is the street's name."""
    return _is_one_person(name) or name.words[0].tag == name.words[-1].tag == "subst:sg:gen:m1"


def _date_forms(name: Name) -> list[str]:
    """`maju 2020` is `maj 2020`, but after a day the month stays in the genitive: `5 maja 2020`."""
    forms = [word.form for word in name.words]
    if name.opens_sentence and not forms[0].isupper():
        forms[0] = forms[0].lower()
    end = next((index for index, form in enumerate(forms) if index and form.lower() in _MONTHS), len(forms))
    if any(form.isalpha() and len(form) > 2 for form in forms[:end]):
        words = [word._replace(form=form) for word, form in zip(name.words, forms[:end], strict=False)]
        forms[:end] = NounPhrase(name._replace(words=tuple(words)), "institution").decline()
    return forms
