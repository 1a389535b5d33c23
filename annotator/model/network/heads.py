"""The light heads over the encoder's states [sentence, position, width]."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from annotator.model.features import OF_LONGER
from annotator.model.network.parts import MASKED, N_DISTANCES, Dropout, distances


class Hidden(nn.Module):
    """A head's hidden layer.

    In training, a corpus in other conventions scales and shifts it in a way of its own, so that corpus
    teaches the shared weights without imposing its conventions. Those vectors are not stored.
    """

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(n_inputs, width)
        self.dropout = Dropout(dropout)
        self.conventions: nn.Embedding | None = None

    def learn_conventions(self, n_conventions: int) -> None:
        """Convention 0 is the model's own, and changes nothing."""
        self.conventions = nn.Embedding(n_conventions, 2 * self.linear.out_features, padding_idx=0)
        nn.init.zeros_(self.conventions.weight)

    def forward(self, states: Tensor, conventions: Tensor | None, extra: Tensor | None = None) -> Tensor:
        hidden = self.linear(states)
        if extra is not None:
            hidden = hidden + extra.to(hidden.dtype)
        if self.conventions is not None and conventions is not None:
            scale, shift = self.conventions(conventions)[:, None].to(hidden.dtype).chunk(2, -1)
            hidden = hidden * (1 + scale) + shift
        return self.dropout(functional.silu(hidden))


class Classifier(nn.Module):
    """Logits of several outputs from one hidden layer."""

    def __init__(self, n_inputs: int, width: int, sizes: dict[str, int], dropout: float) -> None:
        super().__init__()
        self.sizes = sizes
        self.hidden = Hidden(n_inputs, width, dropout)
        self.output = nn.Linear(width, sum(sizes.values()))

    def forward(
        self, states: Tensor, conventions: Tensor | None, extra: Tensor | None = None
    ) -> dict[str, Tensor]:
        logits = self.output(self.hidden(states, conventions, extra)).float()
        return dict(zip(self.sizes, logits.split(list(self.sizes.values()), -1), strict=True))


class Tagger(nn.Module):
    """Tags, with a bonus that depends on the context for those that the dictionary offers."""

    def __init__(self, n_inputs: int, width: int, n_tags: int, dropout: float) -> None:
        super().__init__()
        self.hidden = Hidden(n_inputs, width, dropout)
        self.output = nn.Linear(width, n_tags)
        self.bonus = nn.Linear(width, OF_LONGER)
        nn.init.constant_(self.bonus.bias, 4.0)

    def forward(
        self, states: Tensor, conventions: Tensor | None, candidates: Tensor, offers: Tensor
    ) -> Tensor:
        hidden = self.hidden(states, conventions)
        bonuses = functional.pad(self.bonus(hidden).float(), (1, 0)).gather(-1, offers)
        return self.output(hidden).float().scatter_add(-1, candidates, bonuses)


class TagAwareClassifier(nn.Module):
    """For outputs that mostly follow from the tag, such as the lemma's rule."""

    def __init__(self, n_inputs: int, width: int, sizes: dict[str, int], n_tags: int, dropout: float) -> None:
        super().__init__()
        self.tags = nn.Embedding(n_tags + 1, width)  # The last row is for an unknown tag.
        self.classifier = Classifier(n_inputs, width, sizes, dropout)
        nn.init.normal_(self.tags.weight, std=0.1)

    def forward(self, states: Tensor, conventions: Tensor | None, tags: Tensor) -> dict[str, Tensor]:
        return self.classifier(states, conventions, self.tags(tags))


class ArcScorer(nn.Module):
    """Logits [sentence, dependent, head]. As in thesis §3.2.2, the diagonal stands for the root."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dependent = Hidden(n_inputs, width, dropout)
        self.head = Hidden(n_inputs, width, dropout)
        self.query = nn.Linear(width, width + N_DISTANCES)

    def forward(self, states: Tensor, conventions: Tensor | None, is_segment: Tensor) -> Tensor:
        query, by_distance = self.query(self.dependent(states, conventions)).split(
            [self.width, N_DISTANCES], -1
        )
        scores = (query @ self.head(states, conventions).transpose(1, 2)).float() * self.width**-0.25
        scores = scores + by_distance.float().gather(-1, distances(is_segment).expand_as(scores))
        return scores + torch.where(is_segment, 0.0, MASKED)[:, None, :]


class ArcClassifier(nn.Module):
    """For outputs that describe an arc: it sees the dependent and its head."""

    def __init__(self, n_inputs: int, width: int, sizes: dict[str, int], dropout: float) -> None:
        super().__init__()
        self.head = nn.Linear(n_inputs, width, bias=False)
        self.classifier = Classifier(n_inputs, width, sizes, dropout)

    def forward(self, states: Tensor, conventions: Tensor | None, heads: Tensor) -> dict[str, Tensor]:
        """`heads` is [sentence, position], or [rank, sentence, position] for several heads of each."""
        projected = self.head(states)
        rows = heads + torch.arange(states.shape[0], device=heads.device)[:, None] * states.shape[1]
        return self.classifier(states, conventions, projected.flatten(0, 1)[rows])
