"""A sentence as one picture: a tree above the words, and the entities and a layer of arcs below."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotator.names.name import BaseForm
from annotator.names.table import base_forms
from annotator.sentences.sentence import Sentence, field_of
from annotator.trees.entities import Entity
from annotator.viewing import svg
from annotator.viewing.arcs_picture import ArcsPicture
from annotator.viewing.tree_picture import TreePicture
from annotator.viewing.visible import dependencies_of, entity_text, respellings, showable, text_of, tree_of

_GUTTER = 70
_MARGIN = 12
_COLUMN_GAP = 12
_ENTITY_ROW = 21
_DETAILS = ("token", "lemma", "tag", "upos", "feats", "tag_confidence", "head_confidence")

Structure = TreePicture | ArcsPicture


class Picture(NamedTuple):
    """SVG shapes, and the room that they take."""

    content: str
    width: float
    height: float


class _Row(NamedTuple):
    caption: str
    kind: str
    cells: list[str]


def draw(sentence: Sentence, bases: Sequence[BaseForm]) -> Picture:
    """Every layer that the sentence has, over one set of columns."""
    upper, lower = _structures(sentence)
    rows = _rows(sentence)
    entities = _entity_labels(sentence, bases)
    x, widths = _columns(entities, rows, [part for part in (upper, lower) if part])
    shapes: list[str] = []
    y: float = _MARGIN
    if upper:
        shapes += svg.group(upper.shapes(x), y), _caption(y + upper.height - 12, upper.caption)
        y += upper.height
    words: list[list[str]] = [[] for _ in x]
    for row in rows:
        y += svg.SIZES[row.kind] + 3
        shapes.append(_caption(y, row.caption))
        for position, cell in enumerate(row.cells, 1):
            words[position].append(svg.text(x[position], y, cell, row.kind))
    for token, word in zip(sentence.tokens, words[1:], strict=True):
        values = {name: getattr(token, field_of(name)) for name in _DETAILS}
        details = (f"{name}: {showable(value, 200)}" for name, value in values.items() if value)
        shapes.append(svg.group(word, tooltip=", ".join(details)))
    y += 9
    if entities:
        shapes.append(_caption(y + 12, "entities"))
        for entity, label in entities.items():
            first, last, top = entity.start + 1, entity.end, y + entity.depth * _ENTITY_ROW
            left, right = x[first] - widths[first] / 2 - 2, x[last] + widths[last] / 2 + 2
            shapes.append(svg.box(left, top, right - left, 17, "span"))
            shapes.append(svg.text((left + right) / 2, top + 12, label, "entity"))
        y += (max(entity.depth for entity in entities) + 1) * _ENTITY_ROW + 2
    if lower:
        shapes += svg.group(lower.shapes(x), y), _caption(y + 24, lower.caption)
        y += lower.height
    return Picture("\n".join(filter(None, shapes)), x[-1] + widths[-1] / 2 + _MARGIN, y + _MARGIN)


def svg_file(sentences: Iterable[Sentence], *, polish: bool | None = None) -> str:
    """An SVG file with the sentences one under another. Given `polish`, names have their base forms."""
    parts: list[str] = []
    texts = []
    width = height = 0.0
    for sentence in sentences:
        picture = draw(sentence, [] if polish is None else base_forms(sentence, polish=polish))
        if parts:
            parts.append(svg.path("edge", "M", _MARGIN, height, "h", max(picture.width, width) - 2 * _MARGIN))
        parts.append(svg.group([picture.content], height))
        texts.append(text_of(sentence))
        width, height = max(width, picture.width), height + picture.height
    return svg.image("\n".join(parts), width, height, " ".join(texts), standalone=True)


def _structures(sentence: Sentence) -> tuple[Structure | None, Structure | None]:
    """What goes above the words and what below. The hybrid tree's edges are the PDB arcs already."""
    layers, tree = dependencies_of(sentence), tree_of(sentence)
    if not layers:
        return None, None
    lower = ArcsPicture(layers[-1], hanging=True) if tree or len(layers) > 1 else None
    return TreePicture(tree) if tree else ArcsPicture(layers[0], hanging=False), lower


def _rows(sentence: Sentence) -> list[_Row]:
    rows = [_Row("", "word", [showable(token, 40) for token in sentence.column("token")])]
    rows.append(_Row("normal", "lemma", [showable(normal, 40) for normal in respellings(sentence)]))
    if sentence.has("lemma"):
        rows.append(_Row("lemma", "lemma", [showable(lemma, 40) for lemma in sentence.column("lemma")]))
    if sentence.has("tag"):
        # On two lines, tags are seldom wider than their words.
        tags = [showable(tag, 60).partition(":") for tag in sentence.column("tag")]
        rows.append(_Row("tag", "tag", [word_class for word_class, _, _ in tags]))
        rows.append(_Row("", "tag", [categories for _, _, categories in tags]))
    elif sentence.has("upos"):
        rows.append(_Row("UPOS", "tag", [showable(tag, 40) for tag in sentence.column("upos")]))
    return [rows[0], *(row for row in rows[1:] if any(row.cells))]


def _entity_labels(sentence: Sentence, bases: Sequence[BaseForm]) -> dict[Entity, str]:
    """Each one's type, with its base form if that differs from its text."""
    labels = {entity: showable(entity.type, 40) for entity in sentence.entities()}
    for entity, (base, _) in zip(labels, bases, strict=False):
        if base != entity_text(sentence, entity):
            labels[entity] += f": {showable(base, 60)}"
    return labels


def _columns(
    entities: dict[Entity, str], rows: list[_Row], parts: list[Structure]
) -> tuple[list[float], list[float]]:
    """The centre and the width of each position's column. Index 0 is the gutter."""
    widths = [0.0] + [
        max((svg.text_width(row.cells[index], row.kind) for row in rows), default=0)
        for index in range(len(rows[0].cells))
    ]
    for entity, label in entities.items():
        share = (svg.text_width(label, "entity") + 6) / (entity.end - entity.start)
        for position in range(entity.start + 1, entity.end + 1):
            widths[position] = max(widths[position], share)
    distances: list[list[tuple[int, float]]] = [[] for _ in widths]
    for part in parts:
        for position, width in part.widths():
            widths[position] = max(widths[position], width)
        for left, right, distance in part.distances():
            distances[right].append((left, distance))
    x: list[float] = [_GUTTER]
    for position in range(1, len(widths)):
        beside = x[-1] + (widths[position - 1] + widths[position]) / 2 + _COLUMN_GAP
        x.append(round(max([beside, *(x[left] + distance for left, distance in distances[position])])))
    return x, widths


def _caption(y: float, caption: str) -> str:
    return svg.text(_MARGIN, y, caption, "caption", "start")
