"""Gold base forms of names, and how many of them a model gets."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from annotator.evaluation.annotation import Annotation, EntitySpan, GoldName, entity_spans_of, visible
from annotator.evaluation.counts import Score, score
from annotator.names.table import base_forms
from annotator.sentences.sentence import Sentence
from annotator.treebanks.files import File
from annotator.trees.entities import to_labels

_REQUIRED = ("type", "form", "base")
_MAX_TITLE_LINES = 20
_QUOTED_BY_A_SPREADSHEET = re.compile(r'"(?=.*"".)(?:[^"]|"")*"')


class _Key(NamedTuple):
    sentence: str
    """Empty for a base form that holds in any sentence."""
    type: str
    form: str


class BaseFormList:
    """A table with the columns `type`, `form` and `base`, and optionally `sent_id`."""

    def __init__(self, path: str | Path) -> None:
        self.path = str(path)
        self._names: dict[_Key, GoldName] = {}
        file = File(Path(path), self.path)
        for number, row in _rows(file):
            if missing := [name for name in _REQUIRED if not row.get(name)]:
                raise file.error(f"no {missing[0]} is given", line=number)
            key = _Key(row.get("sent_id", ""), row["type"].casefold(), visible(row["form"]))
            self._names.setdefault(key, GoldName(row["form"], row["base"]))

    def names_in(self, gold: Annotation) -> dict[EntitySpan, GoldName]:
        """The gold's entities that have a row."""
        places = [(each.id, span) for each in gold.sentences for span in entity_spans_of(each)]
        names = {}
        for sentence, span in places or [("", span) for span in gold.entity_spans()]:
            key = _Key(sentence, span[2].casefold(), gold.characters[span[0] : span[1]])
            if name := self._names.get(key) or self._names.get(key._replace(sentence="")):
                names[span] = name
        return names


def _rows(file: File) -> Iterator[tuple[int, dict[str, str]]]:
    lines = enumerate(file.lines(), 1)
    for _, line in islice(lines, _MAX_TITLE_LINES):
        separator = next((sign for sign in "\t;," if sign in line), "\t")
        is_quoted = separator != "\t" or line.startswith('"')
        header = [re.sub("[ -]", "_", name.lower()) for name in _cells(line, separator, is_quoted)]
        if set(_REQUIRED) <= set(header):
            break
    else:
        raise file.error("it needs a first line that names the columns type, form and base")
    for number, line in lines:
        try:
            cells = _cells(line, separator, is_quoted)
        except csv.Error as error:
            raise file.error(str(error), line=number) from error
        if any(cells[len(header) :]):
            raise file.error(f"more than the {len(header)} columns of the first line", line=number)
        if any(cells):
            yield number, dict(zip(header, cells, strict=False))


def _cells(line: str, separator: str, is_quoted: bool) -> list[str]:
    """Between tabs, quotation marks are part of the name, as in `"Gazety"`."""
    if is_quoted:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    else:
        cells = [cell.strip() for cell in line.split(separator)]
        cells = [
            cell[1:-1].replace('""', '"') if _QUOTED_BY_A_SPREADSHEET.fullmatch(cell) else cell
            for cell in cells
        ]
    return [cell.strip() for cell in cells]


def score_base_forms(gold: Annotation, predicted: Annotation) -> dict[str, Score]:
    """On the gold's entities with the predicted tags and trees, and on the entities that were predicted."""
    names = {span: GoldName(*map(_plain, name)) for span, name in gold.names.items()}
    changing = {span: name for span, name in names.items() if " " in name.form and name.form != name.base}
    given = _bases(_with_entities(predicted.sentences, gold.entity_spans()), predicted.polish)
    found = _bases(predicted.sentences, predicted.polish)
    return {
        "base_forms": _score(names, given),
        "base_forms_changing": _score(changing, given),
        "base_forms_found": _score(names, found),
    }


def _with_entities(sentences: list[Sentence], spans: list[EntitySpan]) -> Iterator[Sentence]:
    """The sentences with these entities as their own, but for any that cut a segment or leave a sentence."""
    starting: dict[int, list[EntitySpan]] = {}
    for span in spans:
        starting.setdefault(span[0], []).append(span)
    for sentence in sentences:
        ends = {token.end: number for number, token in enumerate(sentence.tokens, 1)}
        entities = [
            (index, ends[end], type_)
            for index, token in enumerate(sentence.tokens)
            for _, end, type_ in starting.get(token.start, ())
            if end in ends
        ]
        labels = to_labels(entities, len(sentence.tokens))
        yield Sentence(
            [replace(token, ne=label) for token, label in zip(sentence.tokens, labels, strict=True)]
        )


def _bases(sentences: Iterable[Sentence], polish: bool) -> dict[EntitySpan, str]:
    return {
        span: _plain(base)
        for sentence in sentences
        for span, (base, _) in zip(
            entity_spans_of(sentence), base_forms(sentence, polish=polish), strict=True
        )
    }


def _score(names: dict[EntitySpan, GoldName], bases: dict[EntitySpan, str]) -> Score:
    correct = sum(bases.get(span) == name.base for span, name in names.items())
    return score(gold=len(names), predicted=len(names.keys() & bases.keys()), correct=correct)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
