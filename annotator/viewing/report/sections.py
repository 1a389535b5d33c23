"""The report's page, from a survey."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from annotator.corpus.reader import Corpus
from annotator.sentences.doubt import CONFIDENCES
from annotator.viewing import page
from annotator.viewing.report import lists
from annotator.viewing.report.survey import LENGTH_BOUNDS, ReportCounts

_N_FULL_TAGS = 30
_BAR_PIXELS = 56

Counts = Mapping[str, np.ndarray]


def render(corpus: Corpus, survey: ReportCounts, name: str) -> str:
    """The whole page. A layer that the model lacks has no section."""
    sections = {
        "Sizes": _sizes(corpus, survey),
        "Languages": _languages(corpus),
        "Rejects": _rejects(corpus, survey),
        "Sentence lengths": _lengths(survey),
        "Tags": _tags(survey),
        "Relations": _relations(survey),
        "Entities": _entities(survey),
        "Commonest names": lists.names(survey),
        "Unknown words": lists.unknown_words(survey),
        "Least confident sentences": lists.doubtful_sentences(corpus, survey),
    }
    links, body = [], []
    for title, parts in sections.items():
        if content := "\n".join(parts):
            anchor = title.lower().replace(" ", "-")
            links.append(f'<a href="#{anchor}">{title}</a>')
            body.append(f'<h2 id="{anchor}">{title}</h2>\n{content}')
    return page.page(f"Corpus report: {name}", [*_top(corpus), f"<nav>{''.join(links)}</nav>", *body])


def _top(corpus: Corpus) -> Iterator[str]:
    if model := corpus.plan.model:
        dictionary = f", with the dictionary {model.dictionary}" if model.dictionary else ""
        yield page.note(f"Annotated by the model {model.name} ({model.hash[:12]}){dictionary}.")
    if not corpus.finished:
        done = f"{len(corpus.shards):,} of {len(corpus.plan.shards):,} planned shards"
        yield f'<p class="warning">The job is not finished: this page covers {done}.</p>'


def _columns(survey: ReportCounts) -> dict[int, str]:
    """The name of each group that has documents."""
    if survey.groups.field is None:
        return {}
    names = [*survey.groups.values, "(other)"]
    return {number: name for number, name in enumerate(names) if survey.totals["documents"][number]}


def _sizes(corpus: Corpus, survey: ReportCounts) -> Iterator[str]:
    counts = vars(corpus.counts)
    names = ("documents", "sentences", "segments", "characters", "rejects")
    # A corpus of format 1 does not say which documents are duplicates.
    shown = (*names, "duplicates", "corrected_sentences") if corpus.plan.format > 1 else names
    figures = "".join(f"<div><b>{counts[name]:,}</b>{name.replace('_', ' ')}</div>" for name in shown)
    yield f'<div class="figures">{figures}</div>'
    totals, field = dict(survey.totals), survey.groups.field
    if "segments" not in totals:
        return
    ratios = {
        "segments a sentence": ("segments", "sentences", 1),
        "unknown words, %": ("unknown", "segments", 100),
    }
    ratios |= {f"mean {name.replace('_', ' ')}": (name, f"with_{name}", 1) for name in CONFIDENCES}
    ratios = {heading: ratio for heading, ratio in ratios.items() if ratio[0] in totals}

    def row(name: str, groups: slice | int) -> list[object]:
        sums = {key: float(values[groups].sum()) for key, values in totals.items()}
        shares = (scale * sums[part] / max(sums[whole], 1) for part, whole, scale in ratios.values())
        return [name, *(int(sums[key]) for key in names[:3]), *shares]

    rows = [row("(all)", slice(None)), *(row(name, number) for number, name in _columns(survey).items())]
    if field:
        yield page.note(f"Divided by the field {field}. Choose another with --by.")
    yield page.table([field or "", *names[:3], *ratios], rows)


def _languages(corpus: Corpus) -> Iterator[str]:
    languages: Counter[str] = Counter()
    for shard in corpus.shards:
        languages.update(shard.record.languages)
    if not languages:
        return
    n_documents = corpus.counts.documents
    counts = languages.most_common()
    if n_unknown := n_documents - languages.total():
        counts.append(("(unknown)", n_unknown))
    yield page.folded_table(
        ("language", "documents", "%"), [(name, n, 100 * n / n_documents) for name, n in counts]
    )


def _rejects(corpus: Corpus, survey: ReportCounts) -> Iterator[str]:
    reasons: Counter[str] = Counter()
    for shard in corpus.shards:
        reasons.update(shard.record.reasons)
    if not reasons:
        yield "<p>No record was rejected.</p>"
        return
    yield page.table(("reason", "records"), reasons.most_common())
    yield "<h3>The first of each</h3>"
    columns = ("reason", "source", "position", "doc_id", "detail")
    examples = (row for reason, _ in reasons.most_common() for row in survey.rejects[reason])
    yield page.table(columns, ([row[column] for column in columns] for row in examples))


def _distribution(
    survey: ReportCounts, heading: str, rows: Iterable[tuple[str, np.ndarray]], unit: str, per: int = 100
) -> str:
    """A row for each label: its count, then its rate in the whole corpus and in each group, over a bar."""
    columns, whole = _columns(survey), survey.totals[unit]
    rated = [
        (label, int(counts.sum()), [counts.sum() / whole.sum(), *(counts / whole.clip(1))[list(columns)]])
        for label, counts in rows
    ]
    highest = max(max(rates) for _, _, rates in rated)

    def bar(rate: float) -> page.Cell:
        figure = "–" if not rate else f"{per * rate:.1f}" if per * rate >= 0.05 else "&lt;0.1"
        width = _BAR_PIXELS * rate / highest
        return page.Cell(f'<td class="bar"><span>{figure}</span><i style="width:{width:.1f}px"></i></td>')

    body = [[label, count, *map(bar, rates)] for label, count, rates in rated]
    scale = f"Per cent of {unit}." if per == 100 else f"In {per:,} {unit}."
    return page.note(scale) + page.folded_table([heading, "count", "(all)", *columns.values()], body)


def _by_count(counts: Counts) -> list[tuple[str, np.ndarray]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1].sum(), pair[0]))


def _regrouped(counts: Counts, names_of: Callable[[str], Iterable[str]]) -> Counts:
    result: dict[str, np.ndarray] = {}
    for label, row in counts.items():
        for name in names_of(label):
            result[name] = result.get(name, 0) + row
    return result


def _lengths(survey: ReportCounts) -> Iterator[str]:
    names = {low: f"{low}–{high - 1}" for low, high in pairwise(LENGTH_BOUNDS)}
    if rows := [(names.get(low, f"{low} or more"), survey.lengths[low]) for low in sorted(survey.lengths)]:
        yield _distribution(survey, "segments", rows, "sentences")


def _tags(survey: ReportCounts) -> Iterator[str]:
    if tags := survey.labels["tag"]:
        classes = _regrouped(tags, lambda tag: [tag.partition(":")[0]])
        yield "<h3>Grammatical classes</h3>" + _distribution(survey, "class", _by_count(classes), "segments")
        commonest = _distribution(survey, "tag", _by_count(tags)[:_N_FULL_TAGS], "segments")
        yield f"<h3>The commonest of {len(tags):,} full tags</h3>{commonest}"
    if upos := survey.labels["upos"]:
        yield "<h3>Universal parts of speech</h3>" + _distribution(
            survey, "UPOS", _by_count(upos), "segments"
        )


def _relations(survey: ReportCounts) -> Iterator[str]:
    for scheme, column in (("PDB scheme", "relation"), ("Universal Dependencies", "ud_relation")):
        if counts := survey.labels[column]:
            yield f"<h3>{scheme}</h3>" + _distribution(survey, "relation", _by_count(counts), "segments")


def _entities(survey: ReportCounts) -> Iterator[str]:
    labels = survey.labels["ne"]
    if types := _regrouped(labels, lambda stack: (part[2:] for part in stack.split("|") if part[:2] == "B-")):
        yield _distribution(survey, "type", _by_count(types), "segments", per=1000)
    elif labels:
        yield "<p>No entity was found.</p>"
