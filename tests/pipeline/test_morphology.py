from itertools import product

import numpy as np

from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline import morphology
from annotator.pipeline.morphology import Morphology
from annotator.text import lemmas
from annotator.text.dictionary import Dictionary
from annotator.text.word_cache import WordCache


def test_the_dictionary_overrules_only_a_doubtful_tag():
    labels = {"tag": ["subst:sg:nom:n"], "rule": [lemmas.IDENTITY], "case": list(lemmas.CASES)}
    decoder = Morphology(Vocabulary(features=[""], flags=[], labels=labels), use_correction=True)
    word_cache = WordCache(Dictionary())
    choices = {name: np.zeros(2, int) for name in labels} | {"tag_confidence": np.array([0.9, 0.3])}
    choices["case"] += lemmas.CASES.index(lemmas.case_of("okno"))
    words = decoder.words(
        word_cache, np.array([word_cache.segment_entry("okno")] * 2), Outputs(np.ones(2, bool), **choices)
    )
    assert [word.tag for word in words.at(slice(2))] == ["subst:sg:nom:n", "subst:sg:nom:n:ncol"]


def test_the_quick_way_for_confirmed_words_gives_what_the_full_one_does(monkeypatch):
    labels = {
        "tag": ["subst:sg:nom:m2", "subst:sg:gen:m2", "fin:sg:ter:imperf", "adj:sg:nom:m3:sup", "interp"],
        "rule": [lemmas.IDENTITY, "0_1_", "0_1_ieć", "3_3_y", "0_4_kot"],
        "case": list(lemmas.CASES),
    }
    vocabulary = Vocabulary(
        features=[""], flags=[], labels=labels, taught_lemmas={"psa": ["ps"], "lwa": ["x"]}
    )
    word_cache = WordCache(Dictionary())
    forms = ["kot", "kota", "Kota", "KOTA", "ma", "psa", "lwa", "najnowszy", "blarga", "kot-a", ","]
    rows = product(map(word_cache.segment_entry, forms), *(range(len(each)) for each in labels.values()))
    entries, *chosen = np.array(list(rows)).T
    choices = Outputs(np.ones(len(entries), bool), **dict(zip(labels, chosen, strict=True)))

    def decoded():
        return Morphology(vocabulary, use_correction=True).words(word_cache, entries, choices).at(slice(None))

    quick = decoded()
    monkeypatch.setattr(morphology, "confirmed_lemmas", lambda entries, *_: [None] * len(entries))
    assert quick == decoded()
    assert ("Kota", "kot", "subst:sg:gen:m2") in {word[:3] for word in quick}
