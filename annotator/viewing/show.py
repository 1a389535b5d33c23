"""Chooses the sentences that `annotator show` shows, and writes them to a file."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.names.table import base_forms
from annotator.sentences.table import to_sentences
from annotator.viewing import page
from annotator.viewing.picture import svg_file

# A browser is slow to open more, and a novel has tens of thousands.
DRAWN_BY_DEFAULT = 200


class Shown(NamedTuple):
    """A document to show, with facts about it for the top of a page."""

    title: str
    tokens: pa.Table
    facts: dict[str, object]
    polish: bool
    """Whether its model has the dictionary."""

    @property
    def n_sentences(self) -> int:
        return int(pc.max(self.tokens["sentence"]).as_py() or 0)


def stored_document(folder: str, doc_id: str) -> Shown:
    """A document of a corpus."""
    corpus = Corpus.open(folder)
    document = corpus.find(doc_id)
    if document is None:
        batches = (
            batch for shard in corpus.shards for batch in shard.batches("documents", ["doc_id"], rows=1)
        )
        example = next((f"; its first is {batch['doc_id'][0].as_py()!r}" for batch in batches), "")
        raise UserError(f"{folder} has no document {doc_id!r}{'' if corpus.finished else ' yet'}{example}")
    metadata = json.loads(document.metadata)
    facts = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in metadata.items()
        if value not in (None, "")
    }
    polish = bool(corpus.plan.model and corpus.plan.model.dictionary)
    return Shown(doc_id, document.tokens, {"(source)": document.source, **facts}, polish)


def parse_range(text: str) -> tuple[int, int | None]:
    """The first and last sentence of `7`, `3-9` or `3-`."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?", text)
    if match:
        first = int(match[1])
        last = int(match[3]) if match[3] else None if match[2] else first
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise UserError(f"--sentences takes a number or a range, such as 7, 3-9 or 3-, and not {text!r}")


def select(shown: Shown, first: int, last: int | None) -> pa.Table:
    """The rows of a range of sentences."""
    if first > shown.n_sentences:
        raise UserError(f"there is no sentence {first}: the text has {shown.n_sentences:,}")
    number = pc.field("sentence")
    return shown.tokens.filter((number >= first) & (number <= (last or shown.n_sentences)))


def write(shown: Shown, tokens: pa.Table, path: Path) -> str:
    """Write the sentences of `tokens` as SVG or HTML, by the name of `path`. Returns which they are."""
    first, last = tokens["sentence"][0].as_py(), tokens["sentence"][-1].as_py()
    extent = f"sentences {first:,} to {last:,}" if last > first else f"sentence {first:,}"
    extent += f" of {shown.n_sentences:,}"
    if path.suffix.lower() == ".svg":
        page.save(path, svg_file(to_sentences(tokens), polish=shown.polish))
        return extent
    body = [page.note(extent.capitalize())]
    if shown.facts:
        facts = page.table(("field", "value"), shown.facts.items())
        body.append(f"<details><summary>Metadata</summary>{facts}</details>")
    for sentence in to_sentences(tokens):
        remark = f"Paragraph {sentence.paragraph}, sentence {sentence.number}"
        body.append(page.sentence_section(sentence, remark, base_forms(sentence, polish=shown.polish)))
    page.save(path, page.page(shown.title, body))
    return extent
