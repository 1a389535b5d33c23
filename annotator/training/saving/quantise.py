"""Replaces a network's linear layers and embeddings by int8 ones, calibrated on real batches.

Activations get fixed scales. Scales taken from each batch would make a sentence's labels depend on its
neighbours.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from annotator.model.network.network import Network, Tensors

# Without VNNI, x86 adds pairs of products in 16 bits, which full eight-bit weights would overflow.
WEIGHT_LIMIT = 63
N_OUTLIERS = 32
_SAMPLE_ROWS = 64
_TOLERATED_ERROR = 0.04


class QuantisedLinear(nn.Module):
    """Exists to be exported: its arithmetic is ONNX Runtime's."""

    input_scale: Tensor
    matrix: Tensor
    scale: Tensor
    bias: Tensor
    outliers: Tensor | None
    outlier_matrix: Tensor | None
    weight = None  # T5 looks at its layers' weights to learn their type.

    def __init__(self, linear: nn.Linear, samples: Tensor, *, smooth: bool) -> None:
        super().__init__()
        weight = linear.weight.data
        outliers = None
        if ((samples == 0) | (samples == 1)).all():
            input_scale = torch.tensor(127.0)
        elif smooth:
            input_scale, outliers = _channel_scales(weight, samples)
        else:
            input_scale = _best_scale(samples)
        self.register_buffer("outliers", outliers)
        self.register_buffer("outlier_matrix", None if outliers is None else weight.T[outliers].contiguous())
        self._step = None if input_scale.ndim else 1 / float(input_scale)
        scaled = torch.where(input_scale > 0, weight / input_scale, 0)
        scale = scaled.abs().amax(1).clamp(min=1e-12) / WEIGHT_LIMIT
        self.register_buffer("input_scale", input_scale)
        self.register_buffer("matrix", _round(scaled / scale[:, None], samples * input_scale).T.contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("bias", None if linear.bias is None else linear.bias.data)

    def forward(self, states: Tensor) -> Tensor:
        one, middle = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        scaled, step = (states, torch.tensor(self._step)) if self._step else (states * self.input_scale, one)
        integers = symbolic("QuantizeLinear", (scaled, step, middle), dtype=torch.uint8, shape=states.shape)
        result = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (integers, self.matrix, one, self.scale, middle, None, self.bias),
            dtype=torch.float32,
            shape=(*states.shape[:-1], len(self.scale)),
            version=1,
        )
        if self.outliers is None or self.outlier_matrix is None:
            return result
        return result + states.index_select(-1, self.outliers) @ self.outlier_matrix


class QuantisedEmbedding(nn.Module):
    table: Tensor
    scale: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        table, scale = _round_rows(embedding.weight.data)
        self.register_buffer("table", table)
        self.register_buffer("scale", scale)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.table).float() * nn.functional.embedding(ids, self.scale)


def _round_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scale).round().to(torch.int8), scale


def quantise_matrices(state: Tensors) -> Tensors:
    """Only to store them smaller: they are loaded as floats."""
    stored = {}
    for name, tensor in state.items():
        layer, _, kind = name.rpartition(".")
        if kind == "weight" and tensor.ndim == 2:
            stored[f"{layer}.table"], stored[f"{layer}.scale"] = _round_rows(tensor)
        else:
            stored[name] = tensor
    return stored


def _channel_scales(weight: Tensor, samples: Tensor) -> tuple[Tensor, Tensor | None]:
    """A factor for each input, and any inputs that stay in floating point, whose factor is 0.

    Inputs with large activations hand half of their range to the weights, as in SmoothQuant. A few of a
    transformer's inner neurons are so large that the rest would still round to nothing.
    """
    peaks = samples.abs().amax(0)
    peaks = peaks.clamp(min=0.05 * peaks.median() + 1e-5)
    smoothing = (weight.abs().amax(0).clamp(min=1e-5) / peaks).sqrt()
    scales = smoothing * _best_scale(samples * smoothing)
    # The median row, as the outliers' own rows would hide the error in all others.
    errors = (_rounding_error(samples, scales) @ weight.T).norm(dim=1) / (samples @ weight.T).norm(dim=1)
    if errors.nanmedian() <= _TOLERATED_ERROR or len(peaks) < 4 * N_OUTLIERS:
        return scales, None
    outliers = (peaks * smoothing).topk(N_OUTLIERS).indices.sort().values
    smoothing[outliers] = 0
    return smoothing * _best_scale(samples * smoothing), outliers


def _rounding_error(samples: Tensor, factor: Tensor) -> Tensor:
    return (samples * factor).round().clamp(-128, 127) / factor - samples


def _best_scale(samples: Tensor) -> Tensor:
    """The factor into ±127 that loses least to rounding and clipping together."""
    factors = 127 / samples.abs().max().clamp(min=1e-6) * torch.tensor([0.9, 1.0, 1.2, 1.5, 2.0])
    errors = [_rounding_error(samples, factor).square().sum() for factor in factors]
    return factors[torch.stack(errors).argmin()]


def _round(weight: Tensor, samples: Tensor) -> Tensor:
    """Rounds one input's weights at a time, and lets the later inputs make up for the error, as in GPTQ."""
    hessian = (samples.T @ samples).double()
    # Few samples say little of how the inputs vary together: errors would only move to where none was seen.
    damping = max(0.02, (len(hessian) / len(samples)) ** 2)
    hessian += torch.eye(len(hessian)) * (damping * hessian.diagonal().mean() + 1e-6)
    spread = torch.linalg.cholesky(torch.linalg.inv(hessian), upper=True).float()
    rows = weight.T.clone(memory_format=torch.contiguous_format)
    for index, row in enumerate(rows):
        rounded = row.round().clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        rows[index + 1 :].addr_(spread[index, index + 1 :], (rounded - row) / spread[index, index])
        row.copy_(rounded)
    return rows.T.to(torch.int8)


@torch.no_grad()
def quantise(network: Network, batches: Iterable[Tensors]) -> None:
    """Changes the network in place. Afterwards it can only be exported."""
    samples: dict[nn.Module, list[Tensor]] = {}

    def observe(module: nn.Module, arguments: tuple[Tensor]) -> None:
        rows = arguments[0].flatten(0, -2)
        # Layers with one input get one sample, so one scale, and ONNX Runtime then quantises that input once.
        # The row with the largest value keeps rare outliers in it.
        chosen = rows[:: max(1, len(rows) // _SAMPLE_ROWS) | 1], rows[rows.abs().amax(1).argmax()][None]
        samples.setdefault(module, []).extend(row.clone() for row in chosen)

    hooks = [item.register_forward_pre_hook(observe) for item in network.modules() if type(item) is nn.Linear]
    for inputs in batches:
        network(inputs)
    for hook in hooks:
        hook.remove()

    replacements: dict[Tensor, nn.Module] = {}
    for path, parent in list(network.named_modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child in samples:
                # Only pretrained encoders have outlying channels that are worth the extra pass.
                smooth = path.startswith("encoder.transformer")
                setattr(parent, name, QuantisedLinear(child, torch.cat(samples.pop(child)), smooth=smooth))
            elif type(child) is nn.Embedding and child.weight.numel() > 50_000:
                setattr(parent, name, replacements.setdefault(child.weight, QuantisedEmbedding(child)))
