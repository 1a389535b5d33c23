"""What the encoder and the heads are both built with."""

import numpy as np

from annotator.kernels import forward
from annotator.model.features import Arrays
from annotator.model.native.matrix import Linear, Matrix
from annotator.model.native.memory import Memory, Rows


class Builder:
    """Collects the steps of a forward pass over stored weights, for a kernel with panels of that width."""

    def __init__(self, weights: Arrays, panel: int) -> None:
        self.weights, self._panel = weights, panel
        self.memory = Memory()
        self._steps: list[forward.Step] = []

    def add(self, step: forward.Step) -> None:
        self._steps.append(step)

    def take_steps(self) -> forward.Steps:
        steps, self._steps = self._steps, []
        return forward.Steps(steps)

    def linear(self, name: str) -> Linear:
        scale = self.weights[f"{name}.scale"]
        bias = self.weights.get(f"{name}.bias", np.zeros_like(scale))
        return Linear(float(self.weights[f"{name}.input_scale"]), self.weights[f"{name}.matrix"], scale, bias)

    def embedding(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A table and each row's scale. Small ones are stored as floats."""
        if (table := self.weights.get(f"{name}.weight")) is not None:
            return table, np.ones(len(table), np.float32)
        return self.weights[f"{name}.table"], self.weights[f"{name}.scale"][:, 0]

    def multiply(self, inputs: Rows, linear: Linear, into: Rows | str, *, adds: bool = False) -> Rows:
        """The result goes into the given rows, or into the scratch of that name."""
        outputs = self.memory.floats(into, linear.n_outputs) if isinstance(into, str) else into
        self.add(forward.Multiply(inputs, Matrix(linear, self._panel), outputs, adds=adds))
        return outputs


def distance_classes() -> np.ndarray:
    """The class of each signed distance within the kernel's reach: exact up to 8, then by fours."""
    distances = np.arange(-forward.REACH, forward.REACH + 1, dtype=np.int32)
    sizes = np.abs(distances)
    return np.minimum(sizes, (8 + (sizes - 5).clip(min=0) // 4).clip(max=16)) * np.sign(distances) + 16
