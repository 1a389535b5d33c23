"""Stacks horizontal lines so that no two lie on one another."""


class Tiers:
    """Which stretches of each level are taken. Levels count from 1, and `height` is the highest in use."""

    def __init__(self) -> None:
        self._taken: dict[int, int] = {}

    @property
    def height(self) -> int:
        return max(self._taken, default=0)

    def place(self, first: int, last: int, above: int = 0) -> int:
        """Take the cells `first` to `last` on the lowest level over `above` where they are free."""
        cells, level = (1 << last + 1) - (1 << first), above + 1
        while self._taken.get(level, 0) & cells:
            level += 1
        self._taken[level] = self._taken.get(level, 0) | cells
        return level
