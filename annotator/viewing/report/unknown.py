"""The words that the dictionary lacks."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus import attachments, layout
from annotator.corpus.reader import Corpus
from annotator.text.dictionary import Dictionary
from annotator.text.user_dictionary import UserDictionary
from annotator.viewing.report.frequent import Frequent

N_SAVED = 1000
_WORD = r"^\pL{2,60}$"


class Example(NamedTuple):
    doc_id: str
    lemma: str


class UnknownWords:
    """Counts them by their normal spelling, those in lower case apart from those with a capital."""

    def __init__(self, dictionary: Dictionary, user_dictionary: UserDictionary | None) -> None:
        self._knows = lru_cache(maxsize=500_000)(partial(_knows, dictionary, user_dictionary))
        self.kinds = {"lower": Frequent[Example](200_000), "capital": Frequent[Example](200_000)}

    @classmethod
    def of(cls, corpus: Corpus) -> "UnknownWords | None":
        """None if the corpus's model has no dictionary."""
        model = corpus.plan.model
        if not model or not model.dictionary:
            return None
        if not (kept := model.maker_of("lemma").user_dictionary):
            return cls(Dictionary(), None)
        text = attachments.read(corpus.storage, layout.DICTIONARIES, kept)
        return cls(Dictionary(), UserDictionary.parse(text))

    def add(self, tokens: pa.Table) -> np.ndarray:
        """Returns their rows."""
        forms = pc.coalesce(tokens["normal"], tokens["token"]).combine_chunks()
        coded = forms.dictionary_encode()
        is_word = pc.match_substring_regex(coded.dictionary, _WORD).to_pylist()
        pairs = zip(coded.dictionary.to_pylist(), is_word, strict=True)
        is_unknown = np.array([word and not self._knows(form) for form, word in pairs])
        # The dictionary knows an ending such as -śmy only on its verb.
        is_ending = pc.starts_with(tokens["tag"], "aglt").fill_null(False).to_numpy()
        rows = np.flatnonzero(is_unknown[coded.indices.to_numpy()] & ~is_ending)
        found = tokens.select(["doc_id", "lemma"]).append_column("form", forms).take(rows)
        counted = found.group_by(["form", "lemma"], use_threads=False).aggregate(
            [("doc_id", "first"), ("doc_id", "count")]
        )
        # A form keeps its first example, which should have its commonest lemma.
        for row in counted.sort_by([("doc_id_count", "descending")]).to_pylist():
            form = row["form"]
            example = Example(row["doc_id_first"], row["lemma"] or form)
            self.kinds["lower" if form[0].islower() else "capital"].add(form, row["doc_id_count"], example)
        return rows

    def commonest(self) -> list[tuple[str, str]]:
        """Forms with the model's lemmas: the commonest of both kinds, as a start for a user's dictionary."""
        rows = [
            (-count, form, words.examples[form].lemma)
            for words in self.kinds.values()
            for form, count in words.most_common(N_SAVED)
        ]
        return [(form, lemma) for _, form, lemma in sorted(rows)]


def _knows(dictionary: Dictionary, user_dictionary: UserDictionary | None, word: str) -> bool:
    """Morfeusz knows some segments only in context (np., mogł-em, polsko-), and `abyś` only in pieces."""
    if user_dictionary and user_dictionary.words(word):
        return True
    graphs = (dictionary.edges([word + context])[0] for context in ("", ".", "em", "-biały"))
    return any(all(analysis for _, _, analysis in edges) for edges in graphs)
