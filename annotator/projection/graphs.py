"""Projects the source's arcs through the links into a weighted multigraph over each target sentence."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annotator.arrays import offsets_of
from annotator.projection.pairs import Pair
from annotator.sentences.sentence import Token
from annotator.text.tagset import CASES
from annotator.trees.ranking import k_best_trees

UNLABELLED = "dep"
_DISTANCE_CLASSES = (1, 2, 3, 6)


@dataclass
class Graphs:
    """The arcs of a batch, in order of sentence and dependent. Heads count from 1, with 0 for the root."""

    heads: np.ndarray
    dependents: np.ndarray
    labels: np.ndarray
    """Indices into `relations`."""
    weights: np.ndarray
    is_linked: np.ndarray
    """Whether the dependent's link is in some alignment set. If not, the label is a guess."""
    arc_offsets: np.ndarray
    token_offsets: np.ndarray
    relations: list[str]
    tokens: list[Token]

    def best_trees(self, weights: np.ndarray, k: int) -> np.ndarray:
        return k_best_trees(self.heads, self.dependents, weights, self.arc_offsets, self.token_offsets, k)

    def types(self, features: tuple[str, ...]) -> np.ndarray:
        """A 64-bit hash of each arc's features, which is the same in every process."""
        firsts = np.repeat(self.token_offsets[:-1], np.diff(self.arc_offsets))
        rows = {"head": np.where(self.heads, firsts + self.heads, 0), "dependent": firsts + self.dependents}
        offset = np.where(self.heads, self.heads - self.dependents, 0)
        of_arcs = {
            "relation": np.array(list(map(_hashed, self.relations)), np.uint64)[self.labels],
            "side": np.sign(offset) + 1,
            "distance": np.searchsorted(_DISTANCE_CLASSES, np.abs(offset), "right"),
        }
        keys = np.zeros(len(self.heads), np.uint64)
        for feature in features:
            if feature in of_arcs:
                values = of_arcs[feature].astype(np.uint64)
            else:
                end, _, name = feature.partition(".")
                hashes = [0, *(_hashed(TOKEN_FEATURES[name](token)) for token in self.tokens)]
                values = np.array(hashes, np.uint64)[rows[end]]
            keys = (keys ^ keys >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + values
        return keys


def word_class(token: Token) -> str:
    return (token.tag or token.upos or "").partition(":")[0]


def case(token: Token) -> str:
    """From FEATS or, failing that, from a Polish tag."""
    feature = (token.feats or "").partition("Case=")[2].partition("|")[0].lower()
    return feature or next((part[:3] for part in (token.tag or "").split(":") if part in CASES), "")


TOKEN_FEATURES = {
    "class": word_class,
    "upos": lambda token: token.upos or word_class(token),
    "tag": lambda token: token.tag or token.upos or "",
    "case": case,
    "lemma": lambda token: token.lemma or token.form,
}
FEATURES = (
    *(f"{end}.{name}" for end in ("dependent", "head") for name in TOKEN_FEATURES),
    *("relation", "side", "distance"),
)


@lru_cache(1 << 16)
def _hashed(value: str) -> int:
    return int.from_bytes(hashlib.blake2b(value.encode(), digest_size=8).digest())


def project(pairs: list[Pair]) -> Graphs:
    numbers: dict[str, int] = {}
    each = []
    for pair in pairs:
        relations = [token.ud_relation or UNLABELLED for token in pair.source.tokens]
        labels = np.array([numbers.setdefault(relation, len(numbers)) for relation in relations])
        each.append(_arcs(pair.links, np.array(pair.source.column("ud_head")), labels))
    heads, dependents, labels, weights, is_linked = np.concatenate([np.zeros((5, 0), np.int32), *each], 1)
    return Graphs(
        heads,
        dependents,
        labels,
        weights.astype(np.float64),
        is_linked.astype(bool),
        offsets_of([arcs.shape[1] for arcs in each]),
        offsets_of([len(pair.target.tokens) for pair in pairs]),
        list(numbers),
        [token for pair in pairs for token in pair.target.tokens],
    )


def _arcs(links: np.ndarray, source_heads: np.ndarray, source_labels: np.ndarray) -> np.ndarray:
    """[head, dependent, label, weight and is_linked; arc].

    An arc goes through each pair of links of which one is not zero. With their weights d and g, and with f
    such projections of one relation between two tokens, it weighs d + g + 2dgf. Of several arcs with the
    same ends and label only the heaviest is kept.
    """
    of_dependents, of_heads = links[1:, None, :], links[source_heads][:, :, None]
    projected = (of_dependents + of_heads) > 0  # [source arc, head, dependent]
    positions = np.arange(links.shape[1])
    projected &= (positions[:, None] != positions) & (positions > 0)
    projected &= ((source_heads == 0)[:, None] == (positions == 0))[:, :, None]
    arc, head, dependent = projected.nonzero()
    n_weights = int(links[0, 0]) + 1
    shape = (len(positions), len(positions), source_labels.max() + 1, n_weights, n_weights)
    parts = dependent, head, source_labels[arc], links[arc + 1, dependent], links[source_heads[arc], head]
    keys, frequency = np.unique(np.ravel_multi_index(parts, shape), return_counts=True)
    dependent, head, label, d, g = np.unravel_index(keys, shape)
    weight = d + g + 2 * d * g * frequency
    group = keys // n_weights**2
    order = np.lexsort((d, weight, group))
    heaviest = order[np.diff(group, append=-1) != 0]
    return np.array([head, dependent, label, weight, d > 0], np.int32)[:, heaviest]


def project_plainly(pair: Pair) -> list[tuple[int | None, str | None]]:
    """The baseline: each token's head and relation, where both ends have a one-to-one link."""
    links = pair.links > 0
    only = links & (links.sum(0) == 1) & (links.sum(1) == 1)[:, None]
    target_of = {int(source): int(target) for source, target in np.argwhere(only)}
    arcs: list[tuple[int | None, str | None]] = [(None, None)] * len(pair.target.tokens)
    for position, token in enumerate(pair.source.tokens, 1):
        if position in target_of and token.ud_head in target_of:
            arcs[target_of[position] - 1] = target_of[token.ud_head], token.ud_relation
    return arcs
