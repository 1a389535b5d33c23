"""The UPOS and features that go with a Polish tag, for words whose tag is not the network's."""

from functools import lru_cache

from annotator.text.tagset import FOREIGN

_VERB = ("VERB", "AUX")
_FINITE = "Mood=Ind|VerbForm=Fin|Voice=Act"

# For each word class, the UPOS that it may have, the usual one first, and the features of all its words.
_CLASSES: dict[str, tuple[tuple[str, ...], str]] = {
    "subst": (("NOUN", "PRON"), ""),
    "depr": (("NOUN",), "Polite=Depr"),
    "ger": (("NOUN",), "VerbForm=Vnoun"),
    "num": (("NUM", "DET"), ""),
    "numcomp": (("NUM",), "Hyph=Yes"),
    "adj": (("ADJ", "DET"), ""),
    "adja": (("ADJ",), "Hyph=Yes"),
    "adjc": (("ADJ",), "Variant=Short"),
    "adjp": (("ADJ",), "PrepCase=Pre"),
    "pact": (("ADJ",), "VerbForm=Part|Voice=Act"),
    "pacta": (("ADJ",), "Hyph=Yes|VerbForm=Part|Voice=Act"),
    "ppas": (("ADJ",), "VerbForm=Part|Voice=Pass"),
    "adv": (("ADV",), ""),
    "ppron12": (("PRON",), "PronType=Prs"),
    "ppron3": (("PRON",), "PronType=Prs"),
    "siebie": (("PRON",), "PronType=Prs|Reflex=Yes"),
    "fin": (_VERB, f"{_FINITE}|Tense=Pres"),
    "bedzie": (("AUX", "VERB"), "Mood=Ind|Tense=Fut|VerbForm=Fin"),
    "aglt": (("AUX",), ""),
    "praet": (_VERB, f"{_FINITE}|Tense=Past"),
    "cond": (_VERB, "Mood=Cnd|VerbForm=Fin|Voice=Act"),
    "impt": (_VERB, "Mood=Imp|VerbForm=Fin|Voice=Act"),
    "imps": (_VERB, f"{_FINITE}|Person=0|Tense=Past"),
    "inf": (_VERB, "VerbForm=Inf|Voice=Act"),
    "pcon": (_VERB, "Tense=Pres|VerbForm=Conv|Voice=Act"),
    "pant": (_VERB, "Tense=Past|VerbForm=Conv|Voice=Act"),
    "winien": (("VERB",), f"{_FINITE}|Tense=Pres|VerbType=Mod"),
    "pred": (_VERB, "Mood=Ind|Tense=Pres|VerbForm=Fin|VerbType=Quasi"),
    "prep": (("ADP",), "AdpType=Prep"),
    "conj": (("CCONJ",), ""),
    "comp": (("SCONJ",), ""),
    "part": (("PART", "PRON", "AUX"), ""),
    "interj": (("INTJ",), ""),
    "brev": (("NOUN", "PROPN", "ADJ", "ADV", "ADP", "PART", "VERB"), "Abbr=Yes"),
    "interp": (("PUNCT",), ""),
    "sym": (("SYM",), ""),
    "dig": (("X",), "NumForm=Digit"),
    "romandig": (("X",), "NumForm=Roman"),
    "frag": (("X",), ""),
    FOREIGN: (("X",), "Foreign=Yes"),
}
_VALUES = {
    **{"sg": "Number=Sing", "pl": "Number=Plur", "pt": "Number=Ptan", "col": "NumType=Sets"},
    **{case: f"Case={case.capitalize()}" for case in ("nom", "gen", "dat", "acc", "loc", "voc")},
    **{"inst": "Case=Ins", "f": "Gender=Fem", "n": "Gender=Neut", "m1": "Animacy=Hum|Gender=Masc"},
    **{"m2": "Animacy=Nhum|Gender=Masc", "m3": "Animacy=Inan|Gender=Masc"},
    **{"pri": "Person=1", "sec": "Person=2", "ter": "Person=3"},
    **{"pos": "Degree=Pos", "com": "Degree=Cmp", "sup": "Degree=Sup"},
    **{"imperf": "Aspect=Imp", "perf": "Aspect=Perf", "aff": "Polarity=Pos", "neg": "Polarity=Neg"},
    **{"akc": "Variant=Long", "nakc": "Variant=Short", "wok": "Variant=Long", "nwok": "Variant=Short"},
    **{"praep": "PrepCase=Pre", "npraep": "PrepCase=Npr"},
}
# What a tag does not say, so that only the network can.
_LEXICAL = {"PronType", "Poss", "Reflex", "Number[psor]", "NumForm", "NumType", "PartType", "ConjType"}
_LEXICAL |= {"PunctType", "PunctSide", "ExtPos"}
_LEXICAL_OF = {"DET": {"Person"}, "PART": {"Polarity"}}


@lru_cache(maxsize=1 << 12)
def universal(tag: str, upos: str, features: str, *, is_name: bool) -> tuple[str, str]:
    """The predicted UPOS and features, changed as far as the tag requires, if it is a Polish one."""
    word_class, *values = tag.split(":")
    if word_class not in _CLASSES:
        return upos, features
    allowed, of_class = _CLASSES[word_class]
    chosen = upos if upos in allowed else allowed[0]
    if chosen == "NOUN" and is_name and word_class != "ger":
        chosen = "PROPN"
    result = {}
    if chosen == upos != "X":
        kept = _LEXICAL | _LEXICAL_OF.get(upos, set())
        result = {name: value for name, value in _pairs(features).items() if name in kept}
    for part in [of_class, *(_VALUES.get(value, "") for value in values)]:
        result |= _pairs(part)
    if word_class == "fin" and "perf" in values:
        result["Tense"] = "Fut"
    if word_class == "prep":
        del result["Case"]
    if chosen == "DET":
        result.pop("Degree", None)
    if word_class == "part":
        result.pop("Variant", None)
    return chosen, "|".join(f"{name}={result[name]}" for name in sorted(result, key=str.lower)) or "_"


def _pairs(features: str) -> dict[str, str]:
    return dict(feature.split("=", 1) for feature in features.split("|") if "=" in feature)
