"""Which sentences of the selected documents to export: the corrected ones, or the least confident."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from annotator.plumbing.strings import join
from annotator.sentences.sentence import Sentence


@dataclass(frozen=True)
class Choice:
    """By default, all of them."""

    corrected: bool = False
    keys: tuple[str, ...] | None = None
    """As `sentence_keys` gives them."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Choice":
        return cls(keys=tuple(f"{sentence.document} {sentence.number}" for sentence in sentences))

    @property
    def columns(self) -> list[str]:
        """What `apply` needs besides `doc_id`."""
        return [] if self == Choice() else ["sentence", "corrected"]

    def apply(self, tokens: pa.RecordBatch) -> pa.RecordBatch:
        if self.corrected:
            tokens = tokens.filter(tokens["corrected"])
        if self.keys is not None:
            tokens = tokens.filter(pc.is_in(sentence_keys(tokens), pa.array(self.keys, pa.string())))
        return tokens


def sentence_keys(rows: pa.RecordBatch) -> pa.Array:
    """For rows of tokens or of entities, a name for each one's sentence."""
    return join(rows["doc_id"], " ", rows["sentence"]) if len(rows) else pa.array([], pa.string())
