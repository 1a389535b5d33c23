"""Putting corrected sentences into a shard's token table. Doing it twice changes nothing."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from annotator.columns import TOKENS
from annotator.corpus.correcting.placing import Placed
from annotator.corpus.correcting.store import TOKEN_COLUMNS
from annotator.corpus.tables import by_document, filled_columns
from annotator.sentences.sentence import Sentence, field_of
from annotator.sentences.table import to_sentences
from annotator.treebanks.derived import add_spines


def spliced(tokens: pa.Table, placed: Mapping[str, list[Placed]]) -> pa.Table:
    """A layer that the shard lacks stays null."""
    filled, parts, done = filled_columns(tokens), [], 0
    for doc_id, (first, last) in by_document(tokens).items():
        if placed.get(doc_id):
            own = pa.concat_tables(_parts(tokens[first:last], placed[doc_id], filled))
            parts += [tokens[done:first], _renumbered(own)]
            done = last
    return pa.concat_tables([*parts, tokens[done:]]).combine_chunks()


def _parts(rows: pa.Table, placed: list[Placed], filled: Collection[str]) -> Iterator[pa.Table]:
    starts, done = rows["start"].to_numpy(), 0
    for each in placed:
        first, last = np.searchsorted(starts, each.span).tolist()
        sentence = _sentence(each, list(to_sentences(rows[first:last])), filled)
        opener = max(int(np.searchsorted(starts, each.span[0], "right")) - 1, 0)
        (shared,) = rows.select(["doc_id", "paragraph"]).slice(opener, 1).to_pylist()
        columns = {name: sentence.column(name) for name in ("position", *TOKEN_COLUMNS) if name in filled}
        columns |= {name: [value] * len(each.spans) for name, value in (shared | {"corrected": True}).items()}
        yield rows[done:first]
        yield pa.table([columns.get(name, [None] * len(each.spans)) for name in TOKENS.names], TOKENS)
        done = last
    yield rows[done:]


def _sentence(placed: Placed, old: list[Sentence], filled: Collection[str]) -> Sentence:
    """The user's columns over the model's, if the model has these segments."""
    correction = placed.correction
    pairs = zip(correction.tokens, placed.spans, strict=True)
    sentence = Sentence([replace(token, start=start, end=end) for token, (start, end) in pairs])
    if [[token.span for token in each.tokens] for each in old] == [placed.spans]:
        names = list(map(field_of, correction.columns))
        for index, (token, theirs) in enumerate(zip(sentence.tokens, old[0].tokens, strict=True)):
            sentence.tokens[index] = replace(theirs, **{name: getattr(token, name) for name in names})
    # The model's spines do not fit the user's heads.
    if "spine" in filled and "head" in correction.columns and "spine" not in correction.columns:
        add_spines(sentence)
    return sentence


def _renumbered(rows: pa.Table) -> pa.Table:
    opens = {
        "paragraph": np.diff(rows["paragraph"].to_numpy(), prepend=-1) != 0,
        "sentence": rows["position"].to_numpy() == 1,
    }
    for name, marks in opens.items():
        numbers = pa.array(np.cumsum(marks), pa.int32())
        rows = rows.set_column(TOKENS.get_field_index(name), TOKENS.field(name), numbers)
    return rows
