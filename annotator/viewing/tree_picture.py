"""The hybrid tree, in the convention of Krasnowska-Kieraś (2025, §1.1.4).

Each constituent stands right above its head word, so a spine is a vertical line. Every other child hangs
from a horizontal edge that carries its relation, and edges cross only where a constituent has a gap.
"""

from collections.abc import Iterator

from annotator.trees import hybrid
from annotator.viewing import svg
from annotator.viewing.tiers import Tiers
from annotator.viewing.visible import showable

_LEVEL = 32
_NODE_HEIGHT = 18
_CORNER = 6


class TreePicture:
    """A tree with a level for each constituent. The words are below it, at y = `height`."""

    caption = "hybrid tree"

    def __init__(self, root: hybrid.Node) -> None:
        self._yields = hybrid.yields(root)
        # Children before parents, and small before large: a phrase in a gap ends up under the edge over it.
        nodes = sorted(root.walk(), key=lambda node: -len(self._yields[node]))
        nodes.reverse()
        self._constituents = [node for node in nodes if not node.is_leaf]
        self._levels = dict.fromkeys(nodes, 0)
        tiers = Tiers()
        for node in self._constituents:
            positions = [child.position for child in node.children]
            above = max(self._levels[child] for child in node.children)
            self._levels[node] = tiers.place(min(positions), max(positions), above)
        self.height = tiers.height * _LEVEL + 8

    def widths(self) -> Iterator[tuple[int, float]]:
        """Positions, each with a width that its column must have."""
        return ((node.position, _node_width(node)) for node in self._constituents)

    def distances(self) -> Iterator[tuple[int, int, float]]:
        """Pairs of positions, left one first, each with the least distance between them."""
        for node, child in self._edges():
            neighbour = child.position + (1 if child.position < node.position else -1)
            room = svg.text_width(showable(child.relation, 40), "relation") + 12
            room += _node_width(node) / 2 if neighbour == node.position else 0
            yield min(child.position, neighbour), max(child.position, neighbour), room

    def shapes(self, x: list[float]) -> list[str]:
        """The drawing, given the centre of each position's column."""
        verticals, gaps, horizontals, labels = [], [], [], []
        for node in self._constituents:
            centre, y, width = x[node.position], self._y(node), _node_width(node)
            mark = " broken" if self._is_broken(node) else ""
            drops: list[str | float] = []
            reaches: list[str | float] = []
            for child in node.children:
                if child.position == node.position:
                    verticals.append(svg.path("spine", "M", centre, y, "V", self._y(child)))
                    continue
                end, is_left = x[child.position], child.position < node.position
                bend = end + (_CORNER if is_left else -_CORNER)
                drops += "M", end, y + _CORNER, "V", self._y(child)
                reaches += "M", centre, y, "H", bend, "Q", end, y, end, y + _CORNER
                anchor = "start" if is_left else "end"
                labels.append(svg.text(bend, y - 5, showable(child.relation, 40), "relation", anchor))
            if drops:
                verticals.append(svg.path("edge" + mark, *drops))
                horizontals.append(svg.path("edge" + mark, *reaches))
                # A white strip under the edge parts the lines that it crosses, so a crossing is no junction.
                ends = [x[child.position] for child in node.children]
                gaps.append(svg.path("gap", "M", min(ends), y, "H", max(ends)))
            labels.append(
                svg.box(centre - width / 2, y - _NODE_HEIGHT / 2, width, _NODE_HEIGHT, "node" + mark)
            )
            labels.append(svg.text(centre, y + 4, showable(node.category, 40), "category"))
        return verticals + gaps + horizontals + labels

    def _edges(self) -> Iterator[tuple[hybrid.Node, hybrid.Node]]:
        for node in self._constituents:
            yield from ((node, child) for child in node.children if child.position != node.position)

    def _y(self, node: hybrid.Node) -> float:
        return self.height - self._levels[node] * _LEVEL + (0 if node.is_leaf else 8)

    def _is_broken(self, node: hybrid.Node) -> bool:
        positions = self._yields[node]
        return positions[-1] - positions[0] >= len(positions)


def _node_width(node: hybrid.Node) -> float:
    return svg.text_width(showable(node.category, 40), "category") + 12
