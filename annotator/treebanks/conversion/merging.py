"""One hybrid tree from a constituency tree and a dependency tree (Krasnowska-Kieraś 2025, §1.1.3)."""

from dataclasses import replace

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence
from annotator.treebanks import phrases
from annotator.treebanks.findings import Findings
from annotator.treebanks.heads import marked, with_tree
from annotator.treebanks.rules import Rules
from annotator.trees.hybrid import Node, top_down, yields


def merge_all(
    constituency: list[Sentence], dependency: list[Sentence], rules: Rules, findings: Findings
) -> list[Sentence]:
    """Sentences pair by id if the treebanks share ids, and otherwise in order."""
    by_id = {sentence.id: sentence for sentence in dependency}
    ids = {sentence.id for sentence in constituency}
    twins: list[Sentence | None] = list(dependency)
    if len(by_id) == len(dependency) and len(ids) == len(constituency) and (ids & by_id.keys()) - {""}:
        twins = [by_id.pop(sentence.id, None) for sentence in constituency]
        for sentence in by_id.values():
            findings.add(UserError(f"{sentence.place}: no constituency tree has the id {sentence.id}"))
    elif len(constituency) != len(dependency):
        raise UserError(
            f"there are {len(constituency)} constituency trees and {len(dependency)} dependency trees, "
            "with no ids in common to pair them by"
        )
    merged = []
    for sentence, twin in zip(constituency, twins, strict=True):
        with findings.catching(sentence.place):
            if twin is None:
                raise ValueError("no dependency tree has its id")
            merged.append(merge(sentence, twin, rules, findings))
    return merged


def merge(sentence: Sentence, twin: Sentence, rules: Rules, findings: Findings) -> Sentence:
    """Raises ValueError, naming each phrase at fault, unless the two trees are consistent."""
    if sentence.phrases is None:
        raise ValueError("it has no constituency tree")
    if sentence.column("form") != twin.column("form"):
        raise ValueError(f"its tokens differ from those of {twin.place}")
    prefix = "" if twin.tokens[0].head is not None else "ud_"
    heads, relations = twin.column(f"{prefix}head"), twin.column(f"{prefix}relation")
    root = phrases.tidied(sentence.phrases, findings)
    # The constituency tree says nothing of loose punctuation, so the dependency tree places it.
    loose = [
        node for node in phrases.loose_tokens(root) if node.position not in heads and heads[node.position - 1]
    ]
    root.children = [child for child in root.children if child not in loose]
    subtrees = _subtrees(heads, {node.position for node in loose})
    below, faults = yields(root), []
    for node in reversed(list(root.walk())):
        if len(node.children) > 1 and (fault := _fault(node, below, subtrees, rules)):
            faults.append(f"{node.category} over “{_text(sentence, below[node])}” {fault}")
        elif node.children:
            node.position = min(node.children, key=lambda child: below[child] in subtrees).position
    if faults:
        raise ValueError(f"the trees are inconsistent: {'; '.join(reversed(faults))}")
    for node in loose:
        _attach(node, heads[node.position - 1], root, below)
    for node in root.walk():
        node.relation = relations[node.position - 1]
    tokens = [
        replace(token, lemma=token.lemma or other.lemma, tag=token.tag or other.tag)
        for token, other in zip(twin.tokens, sentence.tokens, strict=True)
    ]
    return with_tree(replace(twin, tokens=tokens, id=twin.id or sentence.id, place=sentence.place), root)


def _subtrees(heads: list[int], left_out: set[int]) -> set[tuple[int, ...]]:
    """The phrases of a dependency tree: each token with all that depends on it."""
    below = {position: [position] for position in range(len(heads) + 1)}
    for position in reversed(top_down(heads)):
        if position not in left_out:
            below[heads[position - 1]] += below[position]
    return {tuple(sorted(positions)) for positions in below.values()}


def _fault(
    node: Node, below: dict[Node, tuple[int, ...]], subtrees: set[tuple[int, ...]], rules: Rules
) -> str | None:
    central = [child for child in node.children if below[child] not in subtrees]
    if len(central) != 1:
        return f"has {len(central)} children that are not dependency phrases, and should have one"
    if (marks := marked(node, rules)) and central[0] not in marks:
        return "has another head in the dependency tree"
    return None


def _attach(token: Node, head: int, root: Node, below: dict[Node, tuple[int, ...]]) -> None:
    """To the lowest node of its head's spine that spans it, or else to the top one."""
    spine = [node for node in root.walk() if node.position == head and not node.is_leaf]
    if not spine:
        raise ValueError(
            f"the trees are inconsistent: token {token.position} depends on one that heads no phrase"
        )
    around = [node for node in spine if below[node][0] < token.position < below[node][-1]]
    (around[-1] if around else spine[0]).children.append(token)


def _text(sentence: Sentence, positions: tuple[int, ...]) -> str:
    words = [sentence.tokens[position - 1].form for position in positions]
    return " ".join(words if len(words) < 9 else [*words[:4], "…", *words[-3:]])
