from typing import Any

def confirmed_lemmas(
    entries: list[Any], tags: list[str | None], rules: list[tuple[int, int, str] | None]
) -> list[str | None]: ...
