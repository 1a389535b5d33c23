"""The GPU path beside a plain padded `transformers` loop over the same sentences.

    python benchmarks/gpu.py TEXTS.jsonl.zst [--device cuda] [--documents N] [--compile]

It needs no network, Ray or pydantic. Without Morfeusz the text is cut by character class, which changes the
pieces a little and the work for each piece not at all. It times the shipped models, pl-large with random
weights: once its adapters are merged, they cost the same as the real ones.

Ours is timed from prepared blocks to flat outputs on the host: bucketing, transfers and every head. The plain
loop gets its subwords ready made, and runs the bare encoder in the same precision on 32 sentences at a time,
in text order. Each has a first pass to warm up. The CPU stages are in benchmarks/job.py.
"""

import argparse
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from time import perf_counter

import torch
from measuring import read_texts
from torch.nn.utils.rnn import pad_sequence

from annotator.model.folder import ModelFolder
from annotator.model.network.network import Network
from annotator.model.network.storage import load_network
from annotator.model.torch_engine import NetworkEngine, find_device, has_bfloat16
from annotator.pipeline.annotator import BLOCK_CHARACTERS
from annotator.pipeline.prepare import Preparer
from annotator.text.dictionary import NoDictionary
from annotator.text.document import Document
from annotator.text.parts import blocks

PLAIN_BATCH = 32


def prepared(folder, texts):
    preparer = Preparer(folder, None if find_spec("morfeusz2") else NoDictionary())
    documents = (Document("", text) for text in texts)
    return [preparer.prepare(parts).inputs for parts in blocks(documents, BLOCK_CHARACTERS)]


def random_network(folder):
    config = folder.card.encoder.config | {"vocab_size": folder.vocabulary.n_subwords}
    shape = replace(folder.card.encoder, config=config, adapters=None)
    return Network(replace(folder.card, encoder=shape), folder.vocabulary)


def ours(engine, batches):
    """Segments found, and seconds."""
    start = perf_counter()
    segments = sum(int(outputs.begins.sum()) for outputs in engine.map(batches))
    return segments, perf_counter() - start


@torch.inference_mode()
def plain(transformer, shape, batches, device, bfloat16):
    """Seconds."""
    room = shape.window - len(shape.before) - len(shape.after)
    sentences = [
        torch.tensor([*shape.before, *batch.subwords[low:high][:room].tolist(), *shape.after])
        for batch in batches
        for low, high in pairwise(batch.subword_offsets[batch.offsets])
    ]
    start = perf_counter()
    for first in range(0, len(sentences), PLAIN_BATCH):
        ids = pad_sequence(sentences[first : first + PLAIN_BATCH], True, shape.padding).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            transformer(input_ids=ids, attention_mask=ids != shape.padding)[0].argmax(-1).cpu()
    return perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--documents", type=int)
    parser.add_argument("--models", nargs="+", default=["pl-fast", "pl-large"])
    parser.add_argument("--compile", action="store_true", help="also time each network under torch.compile")
    options = parser.parse_args()
    device, texts = find_device(options.device), read_texts(options.texts, options.documents)
    bfloat16 = has_bfloat16(device)
    print(
        torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU",
        "in",
        "bfloat16" if bfloat16 else "float32",
    )
    print("\n| Model | Segments a second | Compiled | Plain loop | Ratio |\n|---|---:|---:|---:|---:|")

    for name in options.models:
        folder = ModelFolder.find(name)
        network = random_network(folder) if folder.card.adapters else load_network(folder)
        shape, batches = folder.card.encoder, prepared(folder, texts)
        engine = NetworkEngine(network, shape, device, bfloat16=bfloat16)
        # Random weights join pieces at random, so there a piece stands for a segment.
        segments, _ = ours(engine, batches)
        if folder.card.adapters:
            segments = sum(int(batch.offsets[-1]) for batch in batches)
        _, seconds = ours(engine, batches)
        cells = [f"{segments / seconds:,.0f}", "", "", ""]
        if hasattr(network.encoder, "transformer"):
            slow = [plain(network.encoder.transformer, shape, batches, device, bfloat16) for _ in range(2)][1]
            cells[2:] = f"{segments / slow:,.0f}", f"{slow / seconds:.1f}"
        if options.compile:
            engine.network = torch.compile(network, dynamic=True)
            cells[1] = f"{segments / [ours(engine, batches)[1] for _ in range(2)][1]:,.0f}"
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
