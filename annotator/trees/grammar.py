"""A dependency scheme's hard rules, as the table that kernels/parsing.pyx reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

ROOT_RELATION = "root"
FORBIDDEN = float("inf")

SUBJECT, OBJECT = "subject", "object"
"""The groups of which a head has at most one dependent."""

ROLE = np.dtype(
    [
        ("group", np.uint64),
        ("refuses", np.uint64),
        ("cost", np.float32),
        ("substitute", np.int32),
        ("follows_head", np.int32),
    ],
    align=True,
)

Kind = TypeVar("Kind")


class Role(NamedTuple):
    """What a relation means for one kind of word."""

    group: str
    """What the word is to its head."""
    substitute: str
    """The relation to try where this one breaks a rule. That of the root's is the kind's last resort."""
    cost: float = 0.0
    takes: frozenset[str] | None = None
    """The only groups that its dependents may be of, or None for any."""
    refuses: frozenset[str] = frozenset()
    follows_head: bool = False


class Prices(NamedTuple):
    """What a tree pays, in the units of the network's logits."""

    unlabelled_head: float = 3.0
    """For a head that the network gave no relation for."""
    substitute: float = 5.0
    """For a relation's substitute, on top of what the last of the network's relations costs."""
    last_resort: float = 12.0
    """Likewise. It is also the most that one of the network's relations costs."""


class Grammar(NamedTuple):
    relations: list[str]
    """The network's labels, then any substitutes that it lacks, and last the root's relation."""
    roles: np.ndarray
    """ROLE[kind, relation]"""
    prices: Prices = Prices()


def tabulate(labels: Sequence[str], kinds: Sequence[Kind], role_of: Callable[[Kind, str], Role]) -> Grammar:
    relations = list(labels)
    for relation in [*labels, ROOT_RELATION]:
        relations += sorted({role_of(kind, relation).substitute for kind in kinds} - set(relations))
    relations.append(ROOT_RELATION)
    numbers = {relation: number for number, relation in enumerate(relations)}
    roles = [role_of(kind, relation) for kind in kinds for relation in relations]
    groups = dict.fromkeys([SUBJECT, OBJECT, *(role.group for role in roles)])
    bits = {group: 1 << place for place, group in enumerate(groups)}

    def row(role: Role) -> tuple[float, ...]:
        refused = role.refuses if role.takes is None else role.refuses | (bits.keys() - role.takes)
        return (
            bits[role.group],
            sum(bits.get(group, 0) for group in refused),
            role.cost,
            numbers.get(role.substitute, 0),  # A substitute's own substitute is never tried.
            role.follows_head,
        )

    rows = {role: row(role) for role in set(roles)}
    table = np.array([rows[role] for role in roles], ROLE).reshape(len(kinds), len(relations))
    return Grammar(relations, table)
