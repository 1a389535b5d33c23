"""The capitals of a base form."""

from os.path import commonprefix

from annotator.names.commonness import commonness
from annotator.names.lexemes import look_up
from annotator.names.name import Name

GENERIC = frozenset(["ulica", "ul", "województwo", "woj", "powiat", "gmina", "św"])
"""Words that have a capital only because they begin a sentence."""
PREPOSITIONS = frozenset(
    ["w", "we", "z", "ze", "do", "na", "nad", "pod", "dla", "od", "o", "przy", "za", "u", "spod", "bez"]
)
_SMALL = PREPOSITIONS | {"i", "oraz", "im", "nr"}
_WRITTEN_WITH_CAPITALS = ("placeName.settlement", "placeName.country", "placeName.bloc")


def cased_like(form: str, base: str) -> str:
    """The base with the form's capitals: `McGregor` for `McGregora` and `mcgregor`."""
    if form.startswith(base):
        return base
    if "-" in base and form.count("-") == base.count("-"):
        return "-".join(map(cased_like, form.split("-"), base.split("-")))
    if form.isupper() and len(form) > 1:
        return base.upper()
    shared = len(commonprefix([form.lower(), base.lower()]))  # noqa: RUF071
    if not shared:
        return base.capitalize() if form[:1].isupper() else base
    return form[:shared] + base[shared:].lower()


def without_shouting(name: Name, kind: str) -> Name:
    """`RYSZARD BUGAJ` as `Ryszard Bugaj`. Acronyms keep their capitals."""
    words = name.words
    capitals = [word.form.isupper() for word in words]
    if not any(capitals):
        return name
    if kind in ("institution", "time") and (
        capitals.count(True) == 1 or any(w.form != w.form.upper() for w in words)
    ):
        # Among small letters, or alone, a short word in capitals is an acronym that may spell a word: `GROM`.
        shouted = [len(word.form) > 5 and _is_shouted(word.form, kind) for word in words]
    else:
        shouted = [_is_shouted(word.form, kind) for word in words]
    if not any(shouted):
        return name
    forms = [word.form.title() if loud else word.form for word, loud in zip(words, shouted, strict=True)]
    for index, form in enumerate(forms):
        if (
            index
            and form.lower() in _SMALL
            and shouted[index - 1]
            and index + 1 < len(forms)
            and kind != "person"
        ):
            forms[index] = form.lower()
    return name._replace(
        words=tuple(word._replace(form=form) for word, form in zip(words, forms, strict=True))
    )


def _is_shouted(form: str, kind: str) -> bool:
    if len(form) < 3 or not form.isupper() or not form.strip("IVX"):
        return False
    if len(form) > 3 and kind in ("person", "settlement"):
        return True
    nouns, adjectives, _ = look_up(form)
    if any(entry.lemma[1:] != entry.lemma[1:].lower() for entry in nouns):
        return False
    return bool(nouns or adjectives) and (len(form) > 3 or commonness(form.title()) > 7)


def with_capitals(name: Name, forms: list[str], kind: str) -> list[str]:
    """Undoes the capital of a sentence's start, and gives one to a name that was typed with none."""
    first = forms[0]
    if len(forms) > 1 and first.lower() in GENERIC and (name.opens_sentence or first == "Św"):
        return [first.lower(), *forms[1:]]
    has_none = first.islower() and first not in GENERIC and not any(form[:1].isupper() for form in forms)
    needs_one = len(forms) == 1 or kind in ("person", "institution") or name.type in _WRITTEN_WITH_CAPITALS
    if has_none and needs_one:
        return [form if form in _SMALL else form.capitalize() for form in forms]
    return forms
