import re
from collections.abc import Callable, Container, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

_Analysis = TypeVar("_Analysis", bound=tuple[Any, ...])
_Entry = TypeVar("_Entry", bound=tuple[Any, ...])
_Test = Callable[[str], object]

class Scanner:
    def __init__(self, pattern: re.Pattern[str]) -> None: ...
    def matches(self, text: str) -> list[re.Match[str]]: ...

class Chunker:
    def __init__(
        self, opens_gap: _Test, continues_gap: _Test, ends_word: _Test, gap_kind: Callable[[str], int]
    ) -> None: ...
    def cut(
        self, text: str, cuts: list[int]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int8]]: ...

class StringTable:
    def extend(self, strings: list[str]) -> None: ...
    def numbers(self, strings: list[str]) -> NDArray[np.int64]: ...
    def numbers_in(
        self, text: str, starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> NDArray[np.int64]: ...

def can_read_in_place(results: Any) -> bool: ...

class GraphReader(Generic[_Analysis]):
    def __init__(
        self, analysis_type: type[_Analysis], reading_of: Callable[[int, int, int], object]
    ) -> None: ...
    def graphs(
        self, results: Any, chunks: list[str], in_place: bool
    ) -> list[list[tuple[int, int, _Analysis | None]]]: ...

def pieces_of(
    entry_type: type[_Entry],
    form: str,
    edges: Sequence[tuple[int, int, object]],
    allowed: dict[int, tuple[int, int]] | None,
    openings: Container[int],
) -> list[tuple[int, int, _Entry, bool]]: ...

class Unigram:
    def __init__(self, vocabulary: list[tuple[str, float]], word_start: str, is_plain: _Test) -> None: ...
    def split(self, word: str) -> list[int] | None: ...

def outlines(
    entries: Sequence[tuple[Any, ...]], entry: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.bool_]]: ...
def summed_rows(table: NDArray[np.float32], rows: NDArray[np.int32]) -> NDArray[np.float32]: ...
def running_sums(values: NDArray[np.float32]) -> NDArray[np.float64]: ...
