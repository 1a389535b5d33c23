import numpy as np

from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.morphology import Morphology
from annotator.text import lemmas
from annotator.text.dictionary import Dictionary
from annotator.text.word_cache import WordCache


def test_the_dictionary_overrules_only_a_doubtful_tag():
    labels = {"tag": ["subst:sg:nom:n"], "rule": [lemmas.IDENTITY], "case": list(lemmas.CASES)}
    morphology = Morphology(Vocabulary(features=[""], flags=[], labels=labels), use_correction=True)
    word_cache = WordCache(Dictionary())
    choices = {name: np.zeros(2, int) for name in labels} | {"tag_confidence": np.array([0.9, 0.3])}
    choices["case"] += lemmas.CASES.index(lemmas.case_of("okno"))
    words = morphology.words(
        word_cache, np.array([word_cache.segment_entry("okno")] * 2), Outputs(np.ones(2, bool), **choices)
    )
    assert [word.tag for word in words.at(slice(2))] == ["subst:sg:nom:n", "subst:sg:nom:n:ncol"]
