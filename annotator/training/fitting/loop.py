"""The training loop: steps, dev accuracy, early stopping and checkpoints."""

from collections import Counter, deque
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from time import monotonic

import numpy as np
import torch

from annotator.errors import UserError
from annotator.model.card import Shape
from annotator.model.devices import has_bfloat16
from annotator.model.network.int8 import use_int8
from annotator.model.network.small import SmallEncoder
from annotator.model.network.storage import learnt_state, load_learnt_state
from annotator.plumbing.files import replacing
from annotator.plumbing.progress import Display
from annotator.training.data.examples import ExampleBatch, Examples
from annotator.training.fitting.objective import Objective
from annotator.training.fitting.optimiser import make_optimisers, rate_factor
from annotator.training.job import TrainingJob
from annotator.training.starting.fine_tuning import N_SCORED_SENTENCES

CHECKPOINT_SECONDS = 180
N_REPLAYED_BATCHES = 500


@dataclass
class State:
    """How far training has come."""

    epoch: int = 0
    batch: int = 0
    step: int = 0
    n_segments: int = 0
    best_epoch: int = 0
    best_accuracy: dict[str, float] = field(default_factory=dict)
    best_score: float = 0.0


class Trainer:
    def __init__(
        self, job: TrainingJob, objective: Objective, shape: Shape, device: torch.device, checkpoint: Path
    ) -> None:
        self.job, self.shape, self.device, self.checkpoint = job, shape, device, checkpoint
        self.objective = objective.to(device)
        self.dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        encoder = objective.network.encoder
        # cuDNN makes a plan for each new shape of a convolution, which takes ten times as long as a step.
        torch.backends.cudnn.enabled = False
        if device.type == "cpu" and not isinstance(encoder, SmallEncoder):
            encoder.use_plain_attention()
            if self.dtype == torch.float32:
                use_int8(encoder.transformer, for_training=True)
        self.optimisers = make_optimisers(objective, job, self.dtype)
        self.state = State()
        self._recent: deque[tuple[ExampleBatch, torch.Tensor]] = deque(maxlen=N_REPLAYED_BATCHES)
        self.best_weights: dict[str, torch.Tensor] = {}

    def fit(self, train: Examples, dev: Examples | None, repeats: list[float], display: Display) -> None:
        """Trains on from any checkpoint, and leaves the objective with the best epoch's weights."""
        if self.checkpoint.exists():
            self._load()
            display.say(f"Resuming in epoch {self.state.epoch + 1}, after step {self.state.step}.")
        job, state = self.job, self.state
        saved_at = started_at = monotonic()
        n_segments_before, recent_losses = state.n_segments, deque[float](maxlen=50)
        while state.epoch < job.epochs and state.epoch - state.best_epoch < job.patience:
            batches = train.epoch(self.shape, job.batch_size, repeats, job.seed, state.epoch)
            self.objective.train()
            while state.batch < len(batches):
                progress = (state.epoch + state.batch / len(batches)) / job.epochs
                factor = rate_factor(state.step, progress, job, len(batches) * job.epochs)
                recent_losses.append(self._step(train, batches[state.batch], factor))
                speed = (state.n_segments - n_segments_before) / (monotonic() - started_at)
                line = f"Epoch {state.epoch + 1}, loss {fmean(recent_losses):.3f}, {speed:,.0f} segments/s"
                display.show(f"{line}, {progress:.1%} done", progress, 1)
                if monotonic() - saved_at > CHECKPOINT_SECONDS:
                    self._save()
                    saved_at = monotonic()
            state.epoch, state.batch = state.epoch + 1, 0
            self._end_epoch(train, dev, display)
            self._save()
        load_learnt_state(self.objective, self.best_weights)

    def _step(self, train: Examples, sentences: np.ndarray, factor: float) -> float:
        batch = train.batch(sentences, self.shape)
        # Seeded by the step, so that a resumed run draws the same dropout as an unbroken one.
        torch.manual_seed(self.job.seed << 32 | self.state.step)
        n_segments = int(((batch.inputs["segment"] != 0) & batch.inputs["mask"]).sum())
        with self._autocast():
            encoded = self.objective.encode(batch)
        loss = self._learn(batch, encoded, factor)
        if self.job.head_replays:
            self._recent.append((batch, encoded.detach()))
            for index in torch.randint(len(self._recent), (self.job.head_replays,)).tolist():
                self._learn(*self._recent[index], factor)
        self.state.batch += 1
        self.state.step += 1
        self.state.n_segments += n_segments
        return loss / n_segments

    def _learn(self, batch: ExampleBatch, encoded: torch.Tensor, factor: float) -> float:
        with self._autocast():
            loss = self.objective.loss(batch, encoded)
        if not loss.isfinite():
            raise UserError(f"the loss is not finite at step {self.state.step}: lower the learning rates")
        if loss.requires_grad:
            (loss / self.job.batch_size).backward()
            torch.nn.utils.clip_grad_norm_(self.objective.parameters(), 2.0, foreach=True)
            for optimiser in self.optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = group["peak_lr"] * factor
                optimiser.step()
                optimiser.zero_grad()
        return loss.item()

    def _end_epoch(self, train: Examples, dev: Examples | None, display: Display) -> None:
        state = self.state
        accuracy, score = self.accuracy(dev) if dev else {}, 0.0
        if accuracy:
            scores = ", ".join(f"{name} {value:.2f}" for name, value in accuracy.items())
            display.say(f"Epoch {state.epoch}: mean dev accuracy {fmean(accuracy.values()):.2f} ({scores})")
            score = fmean(accuracy.values())
            if self.job.start_from:  # By dev alone, an epoch that has not yet learnt the corrections may win.
                score += fmean(self.accuracy(train, N_SCORED_SENTENCES).values())
        if not accuracy or not state.best_accuracy or score > state.best_score:
            state.best_epoch, state.best_accuracy, state.best_score = state.epoch, accuracy, score
            self.best_weights = {
                name: item.cpu().clone() for name, item in learnt_state(self.objective).items()
            }

    @torch.no_grad()
    def accuracy(self, examples: Examples, most: int | None = None) -> dict[str, float]:
        self.objective.eval()
        right: Counter[str] = Counter()
        total: Counter[str] = Counter()
        with self._autocast():
            for batch in examples.in_order(self.shape, self.job.batch_size, most):
                for name, hits in self.objective.hits(batch):
                    right[name] += int(hits.sum())
                    total[name] += len(hits)
        return {name: round(100 * right[name] / total[name], 3) for name in sorted(total) if total[name]}

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _save(self) -> None:
        content = {
            "state": asdict(self.state),
            "weights": learnt_state(self.objective),
            "best_weights": self.best_weights,
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }
        with replacing(self.checkpoint) as partial:
            torch.save(content, partial)

    def _load(self) -> None:
        content = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        self.state = State(**content["state"])
        self.best_weights = content["best_weights"]
        load_learnt_state(self.objective, content["weights"])
        for optimiser, saved in zip(self.optimisers, content["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
