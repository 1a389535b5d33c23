"""How common each name is. It settles `Muska` as `Musk`, and `Zamościa` as `Zamość`."""

from functools import lru_cache

from annotator.text.unknown.analogies import log_count

_LEAST_LOG_COUNT = 2


@lru_cache(maxsize=1 << 12)
def commonness(name: str) -> int:
    """About the binary digits of its count in 100 million words: 3 to 17, or 0 for a rare name or none."""
    logarithm = log_count(name) if name[:1].isupper() and not name.isupper() else 0
    return round(1.44 * logarithm + 0.5) if logarithm >= _LEAST_LOG_COUNT else 0
