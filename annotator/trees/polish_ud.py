"""What Universal Dependencies permits a Polish word: the auxiliaries, and the features of each UPOS.

Tests hold these facts to the treebank UD_Polish-PDB and to UD's validator. A feature that is not listed here
is some user's own, and is left alone.
"""

from collections.abc import Sequence

from annotator.trees.ud import Trait

GAP_PRICE = 1.5
"""For a phrase with a gap, in the units of the arcs' logits. Other languages may cross more, and pay none."""

LEMMA_TRAITS = dict.fromkeys(["być", "bywać", "to"], Trait.COPULA) | dict.fromkeys(
    ["by", "niech", "niechaj", "niechby", "niechże", "zostać", "zostawać"], Trait.AUXILIARY
)

_DECLINED = "ADJ DET NOUN NUM PRON PROPN"
_INFLECTED = f"{_DECLINED} AUX VERB"
# A line for one value overrides that of its feature.
_BEARERS = {
    "Abbr": "ADJ ADP ADV NOUN PART PROPN X",
    "AdpType": "ADP",
    "Animacy": _INFLECTED,
    "Aspect": "ADJ AUX NOUN VERB",
    "Case": _DECLINED,
    "Case=Acc": f"{_DECLINED} ADP",
    "Case=Voc": "ADJ DET NOUN PRON PROPN",
    "Clitic": "AUX",
    "ConjType": "SCONJ",
    "ConjType=Cmpr": "",
    "ConjType=Oper": "CCONJ",
    "Degree": "ADJ ADV",
    "Emphatic": "ADV DET PART PRON",
    "Foreign": "X",
    "Foreign=No": "",
    "Gender": _INFLECTED,
    "Hyph": "ADJ",
    "Mood": "AUX VERB",
    "Mood=Cnd": "AUX",
    "Number": _INFLECTED,
    "Number[psor]": "DET",
    "NumForm": "ADJ NUM X",
    "NumForm=Word": "NUM",
    "NumType": "DET NUM",
    "NumType=Frac": "NUM",
    "NumType=Ord": "ADJ",
    "NumType=Sets": "DET NOUN NUM PROPN",
    "PartType": "PART",
    "Person": "AUX DET PRON VERB",
    "Person=0": "VERB",
    "Person=3": "AUX PRON VERB",
    "Polarity": "ADJ NOUN PART",
    "Polarity=Pos": "ADJ NOUN",
    "Polite": "NOUN PROPN",
    "Poss": "DET",
    "PrepCase": "ADJ PRON",
    "PrepCase=Npr": "PRON",
    "PronType": "ADV DET PRON",
    "PronType=Prs": "DET PRON",
    "PunctSide": "PUNCT",
    "PunctType": "PUNCT",
    "PunctType=Hyph": "",
    "Reflex": "DET PRON",
    "Tense": "AUX VERB",
    "Variant": "ADJ ADP AUX DET PART PRON",
    "Variant=Long": "ADP AUX DET PART PRON",
    "VerbForm": "AUX VERB",
    "VerbForm=Part": "ADJ",
    "VerbForm=Vnoun": "NOUN",
    "VerbType": "AUX VERB",
    "VerbType=Mod": "VERB",
    "Voice": "ADJ AUX VERB",
    "Voice=Pass": "ADJ",
}


def is_polish(tags: Sequence[str], ud_relations: Sequence[str]) -> bool:
    """By the labels that only Polish treebanks have."""
    return "interp" in tags or "aux:clitic" in ud_relations


def is_permitted(feature: str, upos: str) -> bool:
    """`feature` is a name with its value: `Case=Nom`."""
    bearers = _BEARERS.get(feature, _BEARERS.get(feature.partition("=")[0]))
    return bearers is None or upos in bearers.split()
