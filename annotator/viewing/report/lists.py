"""The report's sections that list names, words and sentences."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import TypeVar

from annotator.corpus.reader import Corpus
from annotator.names.table import base_forms
from annotator.sentences.doubt import CHECKABLE_LENGTHS
from annotator.viewing import page
from annotator.viewing.report.frequent import Frequent
from annotator.viewing.report.survey import ReportCounts

_N_LISTED = 100

T = TypeVar("T")


def names(survey: ReportCounts) -> Iterator[str]:
    kinds = survey.names.kinds
    if any(counted.counts for counted in kinds.values()):
        yield page.note("By base form. Nested names count, and words made from names (polski, Polak) do not.")
        lists = (_commonest(title, "name", counted, str) for title, counted in kinds.items())
        yield f'<div class="columns">{"".join(lists)}</div>'


def unknown_words(survey: ReportCounts) -> Iterator[str]:
    if survey.unknown is None or "unknown" not in survey.totals:
        return
    titles = {
        "lower": "Lower case: candidate neologisms, and misprints",
        "capital": "Capitalised: mostly names",
    }
    yield page.note(
        "The commonest forms of two or more letters that the dictionary has no analysis of. "
        "--unknown-words FILE saves them as a start for a dictionary of your own."
    )
    kinds = survey.unknown.kinds.items()
    lists = (_commonest(titles[kind], "form", words, attrgetter("doc_id")) for kind, words in kinds)
    yield f'<div class="columns">{"".join(lists)}</div>'


def _commonest(title: str, heading: str, items: Frequent[T], document_of: Callable[[T], str]) -> str:
    rows = [(item, count, document_of(items.examples[item])) for item, count in items.most_common(_N_LISTED)]
    listing = page.folded_table((heading, "count", "in document"), rows) if rows else "<p>None.</p>"
    caveat = page.note(f"A count may be too low by up to {items.error:,}.") if items.error else ""
    return f"<div><h3>{title}</h3>{caveat}{listing}</div>"


def doubtful_sentences(corpus: Corpus, survey: ReportCounts) -> Iterator[str]:
    if survey.doubtful.doubts:
        shortest, longest = CHECKABLE_LENGTHS
        yield page.note(
            f"By the mean confidence of their tags and heads. "
            f"Those of {shortest} to {longest} segments come first."
        )
    polish = bool(corpus.plan.model and corpus.plan.model.dictionary)
    for doubt in survey.doubtful.doubts:
        remark = f"Confidence {doubt.confidence:.2f}; {doubt.sentence.place}"
        yield page.sentence_section(doubt.sentence, remark, base_forms(doubt.sentence, polish=polish))
