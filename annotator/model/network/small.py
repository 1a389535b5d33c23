"""The small encoder: one position a piece, with attention for far context and convolutions for near."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from annotator.model.card import SmallShape
from annotator.model.features import N_WORD_SLOTS
from annotator.model.network.parts import MASKED, N_DISTANCES, Dropout, distances
from annotator.model.vocabulary import Vocabulary

KERNEL = 5


class SmallEncoder(nn.Module):
    def __init__(self, shape: SmallShape, vocabulary: Vocabulary, n_flags: int, dropout: float) -> None:
        super().__init__()
        self.width = shape.width
        self.takes_padding = True
        self.lexical = nn.Embedding(len(vocabulary.features), shape.word_width)
        self.subwords = nn.Embedding(max(1, vocabulary.n_subwords), shape.subword_width)
        self.spelling = nn.Linear(2 * shape.word_width + shape.subword_width, shape.width)
        self.dictionary = nn.Linear(n_flags, shape.width, bias=False)
        self.layers = nn.ModuleList(_Layer(shape, dropout) for _ in range(shape.n_layers))
        self.norm = nn.LayerNorm(shape.width)
        self.dropout = Dropout(dropout)
        nn.init.normal_(self.lexical.weight, std=0.1)
        nn.init.normal_(self.subwords.weight, std=0.1)
        nn.init.normal_(self.dictionary.weight, std=0.1)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """States [sentence, position, width]."""
        lexical = self.lexical(inputs["lexical"])
        views = [
            lexical[:, :, :N_WORD_SLOTS].sum(2),
            lexical[:, :, N_WORD_SLOTS:].sum(2),
            self.subwords(inputs["subwords"]).mean(2),
        ]
        if self.training:
            # Hiding whole views teaches the network to cope with words that it has never seen.
            views = [view * (torch.rand_like(view[..., :1]) >= self.dropout.rate) for view in views]
        states = self.spelling(torch.cat(views, -1)) + self.dictionary(inputs["flags"].float())
        states = self.dropout(states).float()
        mask = inputs["mask"] if self.takes_padding else None
        distance = distances(inputs["mask"])
        for layer in self.layers:
            states = layer(states, mask, distance)
        return self.norm(states)


class _Layer(nn.Module):
    def __init__(self, shape: SmallShape, dropout: float) -> None:
        super().__init__()
        attention_width = shape.n_heads * shape.head_width
        self.attention_norm = nn.LayerNorm(shape.width)
        self.query_key_value = nn.Linear(shape.width, 3 * attention_width)
        self.attention = Attention(shape.n_heads)
        self.attention_output = nn.Linear(attention_width, shape.width)
        self.distance_bias = nn.Parameter(_locality(shape.n_heads))
        self.mixing_norm = nn.LayerNorm(shape.width)
        self.near = nn.Linear(shape.width, shape.inner_width)
        self.gate = nn.Linear(shape.width, shape.inner_width)
        self.convolution = nn.Conv2d(
            shape.inner_width,
            shape.inner_width,
            (1, KERNEL),
            padding=(0, KERNEL // 2),
            groups=shape.inner_width,
        )
        self.mixing_output = nn.Linear(shape.inner_width, shape.width)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor | None, distance: Tensor) -> Tensor:
        normed = self.mixing_norm(states)
        near = self.near(normed)
        bias = functional.embedding(distance, self.distance_bias.T).permute(2, 0, 1)[None]
        if mask is not None:
            near = near * mask[..., None]
            bias = bias + torch.where(mask, 0.0, MASKED)[:, None, None, :]
        # Seen as images in channels-last order, which needs no copy.
        near = self.convolution(near[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(1)
        states = states + self.dropout(self.mixing_output(functional.silu(near) * self.gate(normed)))

        attended = self.attention(self.query_key_value(self.attention_norm(states)), bias)
        return states + self.dropout(self.attention_output(attended))


class Attention(nn.Module):
    def __init__(self, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads

    def forward(self, projected: Tensor, bias: Tensor) -> Tensor:
        """`projected` is queries, keys and values side by side. `bias` is [sentence, head, from, to]."""
        query, key, value = projected.unflatten(-1, (3, self.n_heads, -1)).permute(2, 0, 3, 1, 4)
        bias = bias.to(query.dtype).contiguous()
        if self.training:
            # The fused kernel gives no gradient for the bias, and its fallback computes in float32.
            attended = (query @ key.mT * query.shape[-1] ** -0.5 + bias).softmax(-1).to(value.dtype) @ value
        else:
            attended = functional.scaled_dot_product_attention(query, key, value, bias)
        return attended.transpose(1, 2).flatten(2)


def _locality(n_heads: int) -> Tensor:
    """Heads start out looking left or right, each pair less locally than the one before."""
    steps = torch.arange(N_DISTANCES) - N_DISTANCES // 2
    heads = torch.arange(n_heads)[:, None]
    wrong_side = steps * (heads % 2 * 2 - 1) <= 0
    return -steps.abs() * 0.5 ** (1 + heads // 2) - 2.0 * wrong_side
