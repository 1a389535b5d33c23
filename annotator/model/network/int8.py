"""Frozen linear layers in eight bits, which make a large encoder about twice as fast on a CPU."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from annotator.kernels.products import Matrix, fits

_thread_pool = cache(ThreadPoolExecutor)


def _multiply(inputs: Tensor, matrix: Matrix) -> Tensor:
    rows = inputs.detach().reshape(-1, matrix.n_inputs).contiguous()
    outputs = rows.new_empty(*inputs.shape[:-1], matrix.n_outputs)
    n_threads = torch.get_num_threads()
    shares = zip(rows.chunk(n_threads), outputs.view(len(rows), -1).chunk(n_threads), strict=True)
    own, *others = [(share.numpy(), result.numpy()) for share, result in shares]
    futures = [_thread_pool(n_threads).submit(matrix.multiply, *arguments) for arguments in others]
    matrix.multiply(*own)
    for future in futures:
        future.result()
    return outputs


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: "Int8Linear") -> Tensor:
        context.transposed = layer.transposed
        return _multiply(inputs, layer.matrix)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _multiply(gradient, context.transposed), None


class Int8Linear(nn.Module):
    weight = None  # T5 looks at its layers' weights to learn their type.

    def __init__(self, linear: nn.Linear, centre: Tensor, *, for_training: bool) -> None:
        super().__init__()
        weight = linear.weight
        no_outputs, no_inputs = (np.zeros(size, np.float32) for size in weight.shape)
        bias = no_outputs if linear.bias is None else linear.bias.numpy()
        self.matrix = Matrix(weight.numpy(), bias, centre.numpy())
        self.transposed = (
            Matrix(weight.T.contiguous().numpy(), no_inputs, no_outputs) if for_training else None
        )

    def forward(self, states: Tensor) -> Tensor:
        return _Product.apply(states, self)


@torch.no_grad()
def use_int8(transformer: Any, *, for_training: bool) -> None:
    """Replaces each frozen linear layer that the kernel can multiply by. The encoder must stay on the CPU."""
    names: dict[nn.Module, str] = {
        module: name
        for name, module in transformer.named_modules()
        if type(module) is nn.Linear and not module.weight.requires_grad
        if fits(*module.weight.shape) and fits(*module.weight.T.shape)
    }
    centres: dict[str, Tensor] = {}

    def observe(module: nn.Module, arguments: tuple[Tensor]) -> None:
        centres[names[module]] = arguments[0].flatten(0, -2).median(0).values

    # Any subwords show which inputs are always large.
    n_subwords = len(transformer.get_input_embeddings().weight)
    with ExitStack() as hooks:
        for module in names:
            hooks.enter_context(module.register_forward_pre_hook(observe))
        transformer.eval()(torch.linspace(0, n_subwords - 1, 64).long().view(-1, 4).T)
    names.clear()  # So that each layer's floats are freed as it is replaced.
    for name, centre in centres.items():
        linear = transformer.get_submodule(name)
        transformer.set_submodule(name, Int8Linear(linear, centre, for_training=for_training))
