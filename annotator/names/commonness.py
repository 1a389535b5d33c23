"""How common each name is in KWJP. It settles `Muska` as `Musk`, and `Zamościa` as `Zamość`."""

import gzip
from functools import cache
from pathlib import Path

COUNTS = Path(__file__).parent / "data" / "counts.txt.gz"
"""Line n, from 0, lists the names whose count has n binary digits. `jobs/name_counts.py` makes it."""


def commonness(name: str) -> int:
    """From 4 to about 17, or 0 for a rare name."""
    return _digits().get(name, 0)


@cache
def _digits() -> dict[str, int]:
    digits: dict[str, int] = {}
    for number, line in enumerate(gzip.decompress(COUNTS.read_bytes()).decode().split("\n")):
        digits.update(dict.fromkeys(line.split(), number))
    return digits
