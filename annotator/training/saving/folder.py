"""Writes a trained model's folder, whole or not at all."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save

from annotator.errors import UserError
from annotator.model import folder as names
from annotator.model.batching import buckets, collate, costs
from annotator.model.card import Card
from annotator.model.features import Arrays
from annotator.model.local_engine import local_engine
from annotator.model.network.network import Tensors
from annotator.model.network.storage import learnt_state
from annotator.model.proof import make_proof
from annotator.model.values import Inputs
from annotator.training.saving.export import write_network, write_weights
from annotator.training.saving.fused import fuse
from annotator.training.saving.quantise import quantise, quantise_matrices
from annotator.training.starting.initial import ModelInTraining

N_CALIBRATION_BATCHES = 80


def check_output(output: Path) -> None:
    """Only a model may be replaced by a model."""
    if output.exists() and (
        not output.is_dir() or any(item.name not in names.FILES for item in output.iterdir())
    ):
        raise UserError(f"{output} holds something other than a model: choose another output")


def save_model(
    model: ModelInTraining, splitter: Arrays | None, sample: Inputs, output: Path, work: Path
) -> None:
    """`sample` is a block of training sentences, on which the activations' scales are measured."""
    staged = work / "model"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir()
    if model.card.adapters:
        state = learnt_state(model.network)
        write_weights(quantise_matrices(state) if model.card.precision == "int8" else state, staged)
    else:
        _write_with_graph(model, sample, staged)

    (staged / names.VOCABULARY).write_text(
        json.dumps(asdict(model.vocabulary), ensure_ascii=False, separators=(",", ":")), "utf-8"
    )
    if model.tokenizer:
        model.tokenizer.save(str(staged / names.TOKENIZER), pretty=False)
    if splitter:
        (staged / names.SPLITTER).write_bytes(save(splitter))
    seal(staged, model.card)

    check_output(output)
    if output.exists():
        shutil.rmtree(work / "previous", ignore_errors=True)
        output.rename(work / "previous")
    staged.rename(output)


def seal(path: Path, card: Card) -> None:
    """Adds the proof and the card to a folder that has a model's other files."""

    def list_files() -> None:
        card.files = {
            name: names.checksum(path / name) for name in sorted(names.FILES[1:]) if (path / name).exists()
        }

    list_files()
    folder = names.ModelFolder(path, card)
    (path / names.PROOF).write_bytes(
        save(make_proof(folder, local_engine(folder, threads=torch.get_num_threads())))
    )
    list_files()
    (path / names.CARD).write_text(json.dumps(asdict(card), ensure_ascii=False, indent=2) + "\n", "utf-8")


def _write_with_graph(model: ModelInTraining, sample: Inputs, staged: Path) -> None:
    shape = model.card.encoder
    lengths = costs(sample, shape)

    def inputs(sentences: np.ndarray) -> Tensors:
        return {
            name: torch.from_numpy(array).contiguous()
            for name, array in collate(sample, sentences, shape).items()
        }

    # Three sentences, the longest of middling length, so that no two axes are alike by chance.
    by_length = np.argsort(np.diff(sample.offsets), kind="stable")
    example = inputs(by_length[[len(by_length) * 3 // 4, 0, len(by_length) // 4]])
    with torch.no_grad():
        outputs = list(model.network(example))
    if model.card.precision == "int8":
        chosen = np.random.default_rng(model.card.seed).permutation(len(lengths))[
            : 10 * N_CALIBRATION_BATCHES
        ]
        quantise(model.network, (inputs(chosen[group]) for group in buckets(lengths[chosen], 256, slack=0.1)))
    fuse(model.network)
    write_network(model.network, example, outputs, staged)
