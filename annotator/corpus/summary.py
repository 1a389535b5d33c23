"""What a shard's record says of its rows."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.digests import id_key, pairs_digest
from annotator.corpus.records import Counts
from annotator.corpus.tables import completed


@dataclass
class ShardSummary:
    """Each field is that of `ShardRecord`."""

    counts: Counts
    reasons: dict[str, int]
    languages: dict[str, int]
    duplicates: str

    @classmethod
    def of(cls, documents: pa.Table, rejected: pa.Table) -> "ShardSummary":
        documents = completed("documents", documents, ["doc_id", "text", "language", "duplicate_of"])
        pairs = documents.select(["doc_id", "duplicate_of"]).drop_null().to_pydict().values()
        keys = [(id_key(doc_id), id_key(first)) for doc_id, first in zip(*pairs, strict=True)]
        counts = Counts(
            records=len(documents) + len(rejected),
            documents=len(documents),
            rejects=len(rejected),
            characters=pc.sum(pc.utf8_length(documents["text"])).as_py() or 0,
            duplicates=len(keys),
        )
        reasons = Counter(rejected["reason"].to_pylist())
        languages = Counter(documents["language"].drop_null().to_pylist())
        return cls(counts, dict(reasons), dict(languages), pairs_digest(keys))

    def add_tokens(self, tokens: pa.Table) -> None:
        tokens = completed("tokens", tokens, ["position", "corrected"])
        opens_sentence = pc.equal(tokens["position"], 1)
        self.counts.segments += len(tokens)
        self.counts.sentences += pc.sum(opens_sentence).as_py() or 0
        self.counts.corrected_sentences += pc.sum(pc.and_(opens_sentence, tokens["corrected"])).as_py() or 0
