"""The network on a GPU, beside a plain padded `transformers` loop over the same sentences.

    python benchmarks/gpu.py TEXTS.jsonl.zst [--device cuda] [--documents N]

It needs no Ray and downloads nothing: pl-large has random weights, which cost the same as the real ones once
its adapters are merged. The first third of the text warms up, and only the unseen rest is timed.

Ours is timed from packed calls, a shard at a time, to answers on the host: transfers and every head, as in a
job's encoder. The plain loop gets its subwords ready made, and runs the bare encoder in the same precision on
32 sentences at a time, in text order. Whole jobs are in benchmarks/job.py.
"""

import argparse
import pickle
from dataclasses import replace
from itertools import pairwise
from time import perf_counter, process_time

import torch
from measuring import read_texts
from torch.nn.attention import sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from annotator.model.calls import calls_of
from annotator.model.devices import find_device, has_bfloat16
from annotator.model.folder import ModelFolder
from annotator.model.gpu_engine import ATTENTION, GpuEngine
from annotator.model.network.network import Network
from annotator.model.network.storage import load_network
from annotator.pipeline.annotator import BLOCK_CHARACTERS
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

PLAIN_BATCH = 32
BLOCKS_A_SHARD = 600_000 // BLOCK_CHARACTERS


def prepared(folder, texts):
    preparer = Preparer(folder)
    documents = (Document("", text) for text in texts)
    return [preparer.prepare(parts).inputs for parts in blocks(documents, BLOCK_CHARACTERS)]


def packed(batches, shape):
    shards = (batches[low : low + BLOCKS_A_SHARD] for low in range(0, len(batches), BLOCKS_A_SHARD))
    return [call for shard in shards for _, call in calls_of(shard, shape)]


def random_network(folder):
    config = folder.card.encoder.config | {"vocab_size": folder.vocabulary.n_subwords}
    shape = replace(folder.card.encoder, config=config, adapters=None)
    return Network(replace(folder.card, encoder=shape), folder.vocabulary)


def ours(engine, calls):
    """Bytes that came back, wall seconds and CPU seconds, with two calls under way at a time."""
    start, cpu_start = perf_counter(), process_time()
    n_bytes, wait = 0, engine.send(calls[0])
    for call in [*calls[1:], None]:
        following = call and engine.send(call)
        pickle.dumps(wait(), 5, buffer_callback=(buffers := []).append)
        n_bytes, wait = n_bytes + sum(buffer.raw().nbytes for buffer in buffers), following
    return n_bytes, perf_counter() - start, process_time() - cpu_start


@torch.inference_mode()
def plain(transformer, shape, batch, device, bfloat16):
    """Pieces a second."""
    room = shape.window - len(shape.before) - len(shape.after)
    sentences = [
        torch.tensor([*shape.before, *batch.subwords[low:high][:room].tolist(), *shape.after])
        for low, high in pairwise(batch.subword_offsets[batch.offsets])
    ]
    start = perf_counter()
    for first in range(0, len(sentences), PLAIN_BATCH):
        ids = pad_sequence(sentences[first : first + PLAIN_BATCH], True, shape.padding).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16), sdpa_kernel(ATTENTION):
            transformer(input_ids=ids, attention_mask=ids != shape.padding)[0].argmax(-1).cpu()
    return batch.offsets[-1] / (perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--documents", type=int)
    parser.add_argument("--models", nargs="+", default=["pl-fast", "pl-large"])
    options = parser.parse_args()
    device, texts = find_device(options.device), read_texts(options.texts, options.documents)
    bfloat16 = has_bfloat16(device)
    torch.set_num_threads(1)
    print(torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU", "bfloat16" * bfloat16)
    print("\n| Model | Warming up, s | Pieces a second | A CPU second | Bytes back a piece | Plain loop |")
    print("|---|---:|---:|---:|---:|---:|")

    for name in options.models:
        folder = ModelFolder.find(name)
        network = random_network(folder) if folder.card.adapters else load_network(folder)
        shape, batches = folder.card.encoder, prepared(folder, texts)
        engine = GpuEngine(network, folder, device, bfloat16=bfloat16)
        n_first = -(-len(batches) // 3)
        _, warming, _ = ours(engine, packed(batches[:n_first], shape))
        calls = packed(batches[n_first:], shape)
        n_bytes, seconds, cpu_seconds = ours(engine, calls)
        n_pieces = sum(call.n_pieces for call in calls)
        figures = [n_pieces / seconds, n_pieces / cpu_seconds, n_bytes / n_pieces]
        if transformer := getattr(network.encoder, "transformer", None):
            figures.append([plain(transformer, shape, batch, device, bfloat16) for batch in batches[:2]][1])
        print(
            f"| {name} | {warming:.1f} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True
        )


if __name__ == "__main__":
    main()
