from collections.abc import Iterable
from typing import Protocol

import numpy as np

SPAN: int
REACH: int

class _Rows(Protocol):
    @property
    def array(self) -> int: ...

class _Matrix(Protocol):
    weights: np.ndarray

def instruction_sets() -> dict[str, int]: ...
def scratch_rows(longest: int) -> int: ...

class Step: ...

class Steps(Step):
    def __init__(self, steps: Iterable[Step]) -> None: ...
    def run(
        self, instruction_set: str, arrays: list[np.ndarray], offsets: np.ndarray, square_offsets: np.ndarray
    ) -> None: ...

class Embed(Step):
    def __init__(self, ids: _Rows, table: np.ndarray, scales: np.ndarray, outputs: _Rows) -> None: ...

class LookUp(Step):
    def __init__(self, ids: _Rows, table: _Rows, outputs: _Rows) -> None: ...

class Remember(Step):
    def __init__(
        self,
        steps: Step,
        *,
        keys: _Rows,
        outputs: _Rows,
        new_keys: _Rows,
        new_outputs: _Rows,
        cached_keys: _Rows,
        cached_outputs: _Rows,
        lines: _Rows,
        n_lines: int,
    ) -> None: ...

class Multiply(Step):
    def __init__(self, inputs: _Rows, matrix: _Matrix, outputs: _Rows, *, adds: bool = False) -> None: ...

class Normalise(Step):
    def __init__(
        self, inputs: _Rows, n_used: int, gain: np.ndarray, bias: np.ndarray, outputs: _Rows
    ) -> None: ...

class Activate(Step):
    def __init__(
        self,
        inputs: _Rows,
        factor: float,
        outputs: _Rows,
        extra: _Rows | None = None,
        ids: _Rows | None = None,
    ) -> None: ...

class ActivateInPlace(Step):
    def __init__(self, rows: _Rows) -> None: ...

class Mix(Step):
    def __init__(self, inputs: _Rows, filter: np.ndarray, outputs: _Rows) -> None: ...

class Attend(Step):
    def __init__(self, inputs: _Rows, bias: np.ndarray, outputs: _Rows) -> None: ...

class Choose(Step):
    def __init__(
        self, logits: _Rows, labels: _Rows, *, scores: _Rows | None = None, confidence: _Rows | None = None
    ) -> None: ...

class Copy(Step):
    def __init__(self, inputs: _Rows, outputs: _Rows) -> None: ...

class Settle(Step):
    def __init__(self, values: _Rows, free: int, choices: _Rows) -> None: ...

class AddBonuses(Step):
    def __init__(self, logits: _Rows, bonuses: _Rows, signatures: _Rows, candidates: _Rows) -> None: ...

class ScoreArcs(Step):
    def __init__(
        self,
        *,
        queries: _Rows,
        by_distance: _Rows,
        classes: np.ndarray,
        heads: _Rows,
        begins: _Rows,
        penalty: float,
        scores: _Rows,
        likely: _Rows,
        likely_rows: _Rows,
    ) -> None: ...
