"""A treebank's size, variety of labels and heads: Tables 4.2, 4.3 and 4.9 of Krasnowska-Kieraś 2025."""

from collections.abc import Iterator
from typing import Any

from annotator.plumbing.figures import percent, table
from annotator.sentences.sentence import Sentence
from annotator.treebanks import heads, phrases
from annotator.treebanks.findings import Findings
from annotator.treebanks.rules import Rules
from annotator.trees import hybrid
from annotator.trees.hybrid import Node

OWN_HEADS = "syntactic"
_LABELS = ("spine", "attach_to", "attach_height", "relation", "ud_relation", "tag", "ne")


def describe(parts: dict[str, list[Sentence]], findings: Findings) -> dict[str, Any]:
    """Of sentences whose constituency trees, if any, have their heads."""
    sentences = [sentence for own in parts.values() for sentence in own]
    trees = []
    for sentence in sentences:
        with findings.catching(sentence.place):
            if any(token.spine for token in sentence.tokens):
                trees.append((sentence, sentence.tree()))
    continuous = {id(sentence): phrases.is_continuous(root) for sentence, root in trees}
    continuous |= {id(one): _is_projective(one) for one in sentences if id(one) not in continuous}
    sizes = {}
    for name, own in (parts | ({"total": sentences} if len(parts) > 1 else {})).items():
        sizes[name] = {
            "all": _size(own),
            "continuous": _size([sentence for sentence in own if continuous[id(sentence)]]),
            "discontinuous": _size([sentence for sentence in own if not continuous[id(sentence)]]),
        }
    labels = {name: {value for one in sentences for value in one.column(name)} - {None} for name in _LABELS}
    return {
        "sizes": sizes,
        "labels": {name: len(values) for name, values in labels.items() if values},
        "heads": _compare_heads(trees) if trees else {},
    }


def _size(sentences: list[Sentence]) -> dict[str, int]:
    return {"trees": len(sentences), "segments": sum(len(sentence.tokens) for sentence in sentences)}


def _is_projective(sentence: Sentence) -> bool:
    column = "head" if sentence.tokens[0].head is not None else "ud_head"
    return not hybrid.count_crossing(sentence.column(column))


def _compare_heads(trees: list[tuple[Sentence, Node]]) -> dict[str, dict[str, float]]:
    """Overwrites the trees' heads."""
    own = {node: node.central_child for _, root in trees for node in root.walk() if node.children}
    result = {}
    for name in (OWN_HEADS, *heads.HEURISTICS):
        heuristic = heads.Heuristic(name, trees)
        spines, distances = set(), []
        for sentence, root in trees:
            if name != OWN_HEADS:
                heads.set_heads(root, sentence.tokens, Rules(), heuristic, Findings())
            columns = hybrid.encode(root)
            spines.update(columns.spines)
            distances += [abs(head - position) for position, head in enumerate(columns.heads, 1) if head]
        result[name] = {
            "spines": len(spines),
            "distance": sum(distances) / max(1, len(distances)),
            "accuracy": percent(sum(node.central_child is child for node, child in own.items()), len(own)),
        }
    return {name: result[name] for name in (*heads.HEURISTICS, OWN_HEADS)}


def render(description: dict[str, Any]) -> str:
    tables = [
        table(
            ["Size", "All", "Continuous", "%", "Discontinuous", "%"], list(_size_rows(description["sizes"]))
        ),
        table(["Column", "Distinct labels"], list(description["labels"].items())),
    ]
    if description["heads"]:
        rows = [[name, *figures.values()] for name, figures in description["heads"].items()]
        tables.append(table(["Heads", "Spines", "Mean dependency distance", "Accuracy"], rows))
    return "\n\n".join(tables)


def _size_rows(sizes: dict[str, dict[str, dict[str, int]]]) -> Iterator[list[object]]:
    for name, kinds in sizes.items():
        whole, *halves = kinds.values()
        yield [name, "", "", "", "", ""]
        for unit in whole:
            shares = [cell for half in halves for cell in (half[unit], percent(half[unit], whole[unit]))]
            yield [f"  {unit}", whole[unit], *shares]
        means = [size["segments"] / size["trees"] if size["trees"] else None for size in kinds.values()]
        yield ["  segments a tree", means[0], means[1], "", means[2], ""]
