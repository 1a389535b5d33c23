"""Times the MST kernel against ufal.chu_liu_edmonds, on a model's own arc scores.

    python benchmarks/mst.py TEXTS.jsonl.zst [--model NAME|DIR] [--documents N]

The peer (in the `test` extra) gets its matrices ready made: as they are, and with a penalty on the root's
arcs so that it too finds a single root. Our time includes the confidences, which the peer does not compute.
"""

import argparse
from itertools import pairwise
from time import process_time

import numpy as np
from measuring import read_texts
from ufal.chu_liu_edmonds import chu_liu_edmonds

from annotator.model.folder import ModelFolder
from annotator.model.local_engine import local_engine
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.trees.dependencies import best_trees
from annotator.trees.hybrid import top_down


def arc_scores(model, texts):
    """A matrix for each sentence, over its segments."""
    folder = ModelFolder.find(model)
    preparer, engine = Preparer(folder), local_engine(folder)
    for parts in blocks((Document(str(number), text) for number, text in enumerate(texts)), 100_000):
        block = preparer.prepare(parts)
        outputs = engine.run(block.inputs)
        matrices = np.split(outputs.arcs, np.cumsum(np.diff(block.offsets) ** 2)[:-1])
        for matrix, (start, end) in zip(matrices, pairwise(block.offsets), strict=True):
            keep = outputs.begins[start:end].astype(bool)
            yield matrix.reshape(end - start, end - start)[keep][:, keep].astype(np.float32)


def for_peer(matrix, *, single_root):
    n = len(matrix)
    padded = np.full((n + 1, n + 1), np.nan)
    padded[1:, 1:] = matrix
    padded[1:, 0] = padded.diagonal()[1:] - single_root * (1 + n * float(np.ptp(matrix)))
    np.fill_diagonal(padded, np.nan)
    return padded


def best_time(work, repeats=5):
    seconds = []
    for _ in range(repeats):
        start = process_time()
        result = work()
        seconds.append(process_time() - start)
    return min(seconds), result


def total(matrix, heads):
    rows, heads = np.arange(len(matrix)), np.asarray(heads)
    return matrix[rows, np.where(heads == 0, rows, heads - 1)].sum(dtype=float)


def greedy_is_tree(matrix):
    try:
        top_down([0 if head == row else head + 1 for row, head in enumerate(matrix.argmax(axis=1))])
    except ValueError:
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts")
    parser.add_argument("--model", default="pl-fast")
    parser.add_argument("--documents", type=int, default=1000)
    options = parser.parse_args()
    texts = read_texts(options.texts, options.documents)
    matrices = list(arc_scores(options.model, texts))
    offsets = np.cumsum([0, *map(len, matrices)])
    scores, keep = np.concatenate([matrix.ravel() for matrix in matrices]), np.ones(offsets[-1], bool)
    share = np.mean([greedy_is_tree(matrix) for matrix in matrices])
    print(f"{len(matrices):,} sentences, {offsets[-1]:,} segments; greedy heads form a tree in {share:.1%}")

    ours, (heads, _) = best_time(lambda: best_trees(scores, offsets, keep))
    print(f"kernel: {offsets[-1] / ours:,.0f} segments a CPU second")
    for single_root, name in ((False, "any number of roots"), (True, "one root")):
        padded = [for_peer(matrix, single_root=single_root) for matrix in matrices]
        theirs, trees = best_time(lambda padded=padded: [chu_liu_edmonds(matrix)[0] for matrix in padded])
        print(f"ufal, {name}: {offsets[-1] / theirs:,.0f}; the kernel is {theirs / ours:.1f} times as fast")
    gaps = [
        abs(total(matrix, mine) - total(matrix, peers[1:]))
        for matrix, mine, peers in zip(matrices, np.split(heads, offsets[1:-1]), trees, strict=True)
    ]
    print(f"single-root trees whose scores differ: {sum(gap > 1e-3 for gap in gaps)}")


if __name__ == "__main__":
    main()
