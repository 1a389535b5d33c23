"""A dependency layer as arrows from heads to dependents."""

from collections.abc import Iterator

from annotator.viewing import svg
from annotator.viewing.tiers import Tiers
from annotator.viewing.visible import Dependencies, showable

_LEVEL = 20
_CORNER = 6

# An arc leaves its head this far to the side, clear of the arrow that arrives there.
_SIDESTEP = 8


class ArcsPicture:
    """Arcs that stand above the words or, if `hanging`, below them."""

    def __init__(self, layer: Dependencies, *, hanging: bool) -> None:
        self.caption = f"{layer.name} arcs"
        self._hanging = hanging
        self._labels = ["", *(showable(relation, 40) for relation in layer.relations)]
        self._heads = dict(enumerate(layer.heads, 1))
        self._levels: dict[int, int] = {}
        tiers = Tiers()
        # The cells are the gaps between words, so that arcs which only meet can share a level.
        highest = [0] * (len(layer.heads) + 1)
        arcs = sorted(self._arcs(), key=lambda arc: arc[2] - arc[1])
        for position, left, right in arcs:
            level = self._levels[position] = tiers.place(left, right - 1, max(highest[left:right]))
            highest[left:right] = [level] * (right - left)
        # The root's arrow needs to clear only the arcs beside it.
        for position in self._heads.keys() - self._levels.keys():
            self._levels[position] = max(highest[position - 1 : position + 1]) + 1
        self.height = max(self._levels.values()) * _LEVEL + 12

    def widths(self) -> Iterator[tuple[int, float]]:
        """Positions, each with a width that its column must have."""
        return ((position, self._room(position)) for position, head in self._heads.items() if not head)

    def distances(self) -> Iterator[tuple[int, int, float]]:
        """Pairs of positions, left one first, each with the least distance between them."""
        for position, left, right in self._arcs():
            yield left, right, self._room(position) + 2 * _SIDESTEP + _CORNER

    def shapes(self, x: list[float]) -> list[str]:
        """The drawing, given the centre of each position's column."""
        base, away = (0, 1) if self._hanging else (self.height, -1)
        # One path, as lines drawn over each other would look darker.
        lines: list[str | float] = []
        labels = []
        for position, head in self._heads.items():
            end, y = x[position], base + away * (self._levels[position] * _LEVEL + 2)
            if head and head != position:
                onward = 1 if head < position else -1
                start, bend = x[head] + onward * _SIDESTEP, y - away * _CORNER
                rise = ("M", start, base, "V", bend, "Q", start, y, start + onward * _CORNER, y)
                fall = ("H", end - onward * _CORNER, "Q", end, y, end, bend, "V", base + away * 5)
                lines += *rise, *fall
            else:
                start = end
                lines += "M", end, y, "V", base + away * 5
            labels.append(svg.path("arrow", "M", end, base, "l", -3, away * 7, "h", 6, "z"))
            if label := self._labels[position]:
                middle, room = (start + end) / 2, self._room(position)
                labels.append(svg.box(middle - room / 2, y - 7, room, 14, "paper"))
                labels.append(svg.text(middle, y + 3, label, "relation"))
        return [svg.path("edge", *lines), *labels]

    def _arcs(self) -> Iterator[tuple[int, int, int]]:
        for position, head in self._heads.items():
            if head and head != position:
                yield position, min(head, position), max(head, position)

    def _room(self, position: int) -> float:
        return svg.text_width(self._labels[position], "relation") + 6
