"""Stand-ins that make the exported graph use ONNX Runtime's fused operators."""

import torch
from torch import Tensor
from torch.onnx.ops import symbolic

from annotator.model.network.network import Network
from annotator.model.network.small import Attention, SmallEncoder


class _FusedAttention(Attention):
    def forward(self, projected: Tensor, bias: Tensor) -> Tensor:
        query, key, value = projected.split(projected.shape[-1] // 3, -1)
        return symbolic(
            "com.microsoft::MultiHeadAttention",
            (query, key, value, None, None, bias),
            {"num_heads": self.n_heads},
            dtype=torch.float32,
            shape=query.shape,
            version=1,
        )


def fuse(network: Network) -> None:
    """Changes the network in place. Afterwards it can only be exported."""
    encoder = network.encoder
    if isinstance(encoder, SmallEncoder):
        encoder.takes_padding = False  # The engine gives it sentences of one length.
        for layer in encoder.layers:
            layer.attention = _FusedAttention(layer.attention.n_heads)  # type: ignore[arg-type, union-attr]
    else:
        encoder.use_plain_attention()
