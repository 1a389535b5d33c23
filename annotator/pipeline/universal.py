"""Decodes the UD tree, and makes each word's UPOS and features agree with it and with each other."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import Columns
from annotator.layers import FEATURE_PREFIX
from annotator.model.vocabulary import NO_VALUE, Vocabulary
from annotator.pipeline.proposals import find_punctuation
from annotator.pipeline.word_columns import KEEPS_UPOS
from annotator.plumbing.hashing import distinct_numbers
from annotator.plumbing.strings import Picked, coded
from annotator.trees import polish_ud, ud
from annotator.trees.parsing import Proposals, SegmentFacts, Trees, parse
from annotator.trees.ud import Kind, Trait

_EXPRESSION = "ExtPos"
_UPOS = ["", *sorted(ud.UPOS)]
"""The first is every word's if the model lacks UD's."""
_PUNCT, _AUX, _VERB, _SYMBOL, _OTHER = map(_UPOS.index, ("PUNCT", "AUX", "VERB", "SYM", "X"))
_KINDS = [Kind(upos, trait) for upos in _UPOS for trait in Trait]


class UniversalDecoder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        labels = vocabulary.labels
        self._is_polish = polish_ud.is_polish(labels.get("tag", []), labels["ud_relation"])
        self._has_upos = "upos" in labels and set(labels["upos"]) <= ud.UPOS
        self._marks_expressions = FEATURE_PREFIX + _EXPRESSION in labels
        self._lemma_traits = polish_ud.LEMMA_TRAITS if self._is_polish and "rule" in labels else {}
        language = ud.Language(self._is_polish, lists_auxiliaries=bool(self._lemma_traits))
        self._grammar = ud.ud_grammar(labels["ud_relation"], _KINDS, language)
        relations = self._grammar.relations
        self._relations = pa.array(relations)
        bases = np.array([ud.universal(relation) for relation in relations])
        self._is_punct, self._is_fixed = bases == "punct", bases == "fixed"
        self._fits = np.array([[ud.fitting_upos(upos, each) == upos for each in relations] for upos in _UPOS])

    def columns(self, proposals: Proposals, words: Columns) -> Columns:
        """`ud_head` and `ud_relation`, and those of `upos` and `feats` that the model has."""
        n_segments = len(proposals.heads)
        lemmas, tags, feats = (
            pa.array(words[name]) if name in words else pa.repeat("", n_segments)
            for name in ("lemma", "upos", "feats")
        )
        tags, feats = coded(tags), coded(feats)
        given = _places(tags.values, _UPOS if self._has_upos else [], missing=0).take(tags.index_)
        lemma_traits = np.array([*self._lemma_traits.values(), Trait.NONE])[
            _places(lemmas, list(self._lemma_traits), missing=-1)
        ]
        upos = self._settle_upos(given, proposals, pa.array(words["token"]), lemma_traits)
        traits, are_permitted = self._feature_traits(upos, feats)
        if KEEPS_UPOS in words:  # A verb that the user listed may still be an auxiliary.
            is_listed_verb = ((upos == _AUX) | (upos == _VERB)) & (lemma_traits != Trait.NONE)
            lemma_traits[np.asarray(words[KEEPS_UPOS]) & ~is_listed_verb] = Trait.SETTLED

        if self._is_polish:
            proposals.weigh_relations()
        described = SegmentFacts(
            kinds=upos * len(Trait) + np.where(traits == Trait.NONE, lemma_traits, traits),
            is_punctuation=upos == _PUNCT,
            is_leaf=upos == _PUNCT,
            gap_prices=np.full(n_segments, polish_ud.GAP_PRICE if self._is_polish else 0, np.float32),
        )
        trees = parse(proposals, described, self._grammar)
        columns: Columns = {"ud_head": trees.heads, "ud_relation": self._relations.take(trees.relations)}
        if not self._has_upos:
            return columns

        # About one word in a hundred needs a closer look, most of them the first of a fixed expression.
        leads = self._leads_expression(trees, proposals.offsets)
        is_odd = (upos != given) | ~are_permitted | ~self._fits[upos, trees.relations]
        is_odd |= leads | (traits == Trait.EXPRESSION)
        odd = np.flatnonzero(is_odd)
        mended = [
            _mend(_UPOS[tag], features, self._grammar.relations[relation], is_first, self._is_polish)
            for tag, features, relation, is_first in zip(
                upos[odd].tolist(),
                feats.values.take(feats.index_[odd]).to_pylist(),
                trees.relations[odd].tolist(),
                leads[odd].tolist(),
                strict=True,
            )
        ]
        columns["upos"] = _replace(tags, odd, [tag for tag, _ in mended])
        if "feats" in words:
            columns["feats"] = _replace(feats, odd, [features for _, features in mended])
        return columns

    def _settle_upos(
        self, given: np.ndarray, proposals: Proposals, tokens: pa.Array, lemma_traits: np.ndarray
    ) -> np.ndarray:
        """Decides which segments are punctuation, and which cannot be auxiliaries."""
        is_mark = find_punctuation(given == _PUNCT, self._is_punct[proposals.relations[:, 0, 0]], tokens)
        upos = np.where(is_mark, _PUNCT, given)
        mistaken = np.flatnonzero((given == _PUNCT) & ~is_mark)
        upos[mistaken] = [
            _OTHER if any(map(str.isalnum, token)) else _SYMBOL for token in tokens.take(mistaken).to_pylist()
        ]
        if self._lemma_traits:
            upos[(upos == _AUX) & (lemma_traits == Trait.NONE)] = _VERB
        return upos

    def _feature_traits(self, upos: np.ndarray, feats: Picked) -> tuple[np.ndarray, np.ndarray]:
        """Each word's trait by its features, and whether its UPOS permits them all."""
        pairs, places = distinct_numbers(feats.index_ * len(_UPOS) + upos)
        names = feats.values.to_pylist()
        described = [
            _describe(_UPOS[pair % len(_UPOS)], names[pair // len(_UPOS)], self._is_polish)
            for pair in pairs.tolist()
        ]
        traits, are_permitted = zip(*described, strict=True)
        return np.take(traits, places), np.take(are_permitted, places)

    def _leads_expression(self, trees: Trees, offsets: np.ndarray) -> np.ndarray:
        leads = np.zeros(len(trees.heads), bool)
        if self._marks_expressions:
            fixed = np.flatnonzero(self._is_fixed[trees.relations])
            leads[offsets[np.searchsorted(offsets, fixed, "right") - 1] + trees.heads[fixed] - 1] = True
        return leads


def _places(values: pa.Array, listed: list[str], *, missing: int) -> np.ndarray:
    return pc.index_in(values, pa.array(listed, pa.string())).fill_null(missing).to_numpy()


def _replace(column: Picked, rows: np.ndarray, values: list[str]) -> pa.Array:
    index = column.index_.copy()
    index[rows] = len(column.values) + np.arange(len(rows))
    return pa.concat_arrays([column.values, pa.array(values, pa.string())]).take(index)


def _features(feats: str) -> dict[str, str]:
    return dict(feature.split("=", 1) for feature in feats.split("|") if "=" in feature)


@lru_cache(maxsize=10_000)
def _describe(upos: str, feats: str, is_polish: bool) -> tuple[int, bool]:
    given = _features(feats)
    features = _permitted(given, upos) if is_polish and upos else given
    if _EXPRESSION in features:
        trait = Trait.EXPRESSION
    elif features.get("Polarity") == "Neg" and upos in ("PART", "ADV"):
        trait = Trait.NEGATION
    elif features.get("Poss") == "Yes":
        trait = Trait.POSSESSIVE
    else:
        trait = Trait.NONE
    return int(trait), features == given


@lru_cache(maxsize=10_000)
def _mend(upos: str, feats: str, relation: str, leads_expression: bool, is_polish: bool) -> tuple[str, str]:
    features = _features(feats)
    guess = features.pop(_EXPRESSION, "")
    # In other languages the feature has further uses.
    is_expression = leads_expression or (bool(guess) and not is_polish)
    if is_expression and (whole := ud.expression_upos(guess, relation)):
        features[_EXPRESSION] = whole
    else:
        upos = ud.fitting_upos(upos, relation)
    if is_polish:
        features = _permitted(features, upos)
    return upos, "|".join(f"{name}={features[name]}" for name in sorted(features, key=str.lower)) or NO_VALUE


def _permitted(features: dict[str, str], upos: str) -> dict[str, str]:
    return {
        name: value for name, value in features.items() if polish_ud.is_permitted(f"{name}={value}", upos)
    }
