"""A sentence as lines for a terminal: a table, a tree and the entities."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from click import style
from rich.cells import cell_len

from annotator.names.name import BaseForm
from annotator.sentences.sentence import Sentence
from annotator.trees import hybrid
from annotator.viewing.visible import (
    Dependencies,
    dependencies_of,
    entity_text,
    is_worth_showing,
    respellings,
    showable,
    text_of,
    tree_of,
)

_COLUMNS = (
    "position",
    "token",
    "normal",
    "lemma",
    "tag",
    "head",
    "relation",
    "upos",
    "ud_head",
    "ud_relation",
)
_MAX_INDENT = 120

T = TypeVar("T")


def lines(sentence: Sentence, bases: Sequence[BaseForm]) -> Iterator[str]:
    """The lines, with colours that `click.echo` drops when it writes to a file."""
    yield style(f"{sentence.number}. {text_of(sentence)}", bold=True)
    yield ""
    yield from _table(sentence)
    yield ""
    if tree := tree_of(sentence):
        yield from _hybrid_tree(sentence, tree)
        yield ""
    elif layers := dependencies_of(sentence):
        yield from _dependency_tree(sentence, layers[0])
        yield ""
    if entities := sentence.entities():
        for entity, (base, derived) in zip(entities, bases, strict=True):
            text = entity_text(sentence, entity)
            line = f"{'  ' * entity.depth}{style(showable(entity.type), fg='magenta')}: {showable(text, 200)}"
            if base != text:
                line += f" → {showable(base, 200)}"
            yield line + style(" (derived)", dim=True) if derived else line
        yield ""


def _table(sentence: Sentence) -> Iterator[str]:
    columns = []
    for name in _COLUMNS:
        if not is_worth_showing(sentence, name):
            continue
        values = respellings(sentence) if name == "normal" else sentence.column(name)
        cells = ["#" if name == "position" else name, *(showable(value, 40) for value in values)]
        width, is_number = max(map(cell_len, cells)), isinstance(values[0], int)
        paddings = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([padding + cell if is_number else cell + padding for cell, padding in paddings])
    header, *rows = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    yield style(header, dim=True)
    yield from rows


def _hybrid_tree(sentence: Sentence, root: hybrid.Node) -> Iterator[str]:
    yields = hybrid.yields(root)

    def describe(node: hybrid.Node) -> tuple[str, list[hybrid.Node]]:
        parts = [_relation(node.relation)] if node.relation and node is not root else []
        stretches = hybrid.stretches(yields[node])
        # A chain of only children shares a line.
        categories = [node.category]
        while len(node.children) == 1:
            node = node.children[0]
            categories.append(node.category)
        if any(categories):
            parts.append(style(showable(">".join(filter(None, categories))), fg="blue", bold=True))
        if node.is_leaf:
            parts.append(_word(sentence, node.position))
        elif len(stretches) > 1:
            spans = ", ".join(f"{first}–{last}" if last > first else str(first) for first, last in stretches)
            parts.append(style(f"(discontinuous: {spans})", fg="yellow"))
        return " ".join(parts), node.children

    return _outline([root], describe)


def _dependency_tree(sentence: Sentence, layer: Dependencies) -> Iterator[str]:
    dependents: dict[int, list[int]] = {}
    for position, head in enumerate(layer.heads, 1):
        dependents.setdefault(head, []).append(position)

    def describe(position: int) -> tuple[str, list[int]]:
        relation = layer.relations[position - 1]
        label = (_relation(relation) + " " if relation else "") + _word(sentence, position)
        return label, dependents.get(position, [])

    return _outline(dependents.get(0, []), describe)


def _outline(roots: list[T], describe: Callable[[T], tuple[str, list[T]]]) -> Iterator[str]:
    stack = [(root, "", "") for root in reversed(roots)]
    while stack:
        node, prefix, below = stack.pop()
        label, children = describe(node)
        yield style(prefix if len(prefix) <= _MAX_INDENT else "…" + prefix[-_MAX_INDENT:], dim=True) + label
        for index, child in enumerate(reversed(children)):
            stack.append((child, below + ("├─ " if index else "└─ "), below + ("│  " if index else "   ")))


def _relation(relation: str) -> str:
    return style(showable(relation), fg="green")


def _word(sentence: Sentence, position: int) -> str:
    return showable(sentence.tokens[position - 1].form, 40) + style(f" ({position})", dim=True)
