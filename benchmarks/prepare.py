"""The speed of the prepare stage alone, from empty caches, on one core. It needs no network.

python benchmarks/prepare.py kwjp.jsonl.zst sejm.jsonl.zst
"""

import os
from time import process_time

os.environ["OMP_NUM_THREADS"] = "1"  # Before numpy starts its threads.

import click
from measuring import read_texts

from annotator.model.folder import ModelFolder
from annotator.pipeline.annotator import BLOCK_CHARACTERS
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--model", default="pl-fast", show_default=True)
@click.option("--limit", type=int, help="Read only so many documents of each file.")
def main(paths, model, limit):
    for path in paths:
        documents = [Document("", text) for text in read_texts(path, limit)]
        preparer = Preparer(ModelFolder.find(model))
        start = process_time()
        n_pieces = sum(len(preparer.prepare(parts).pieces) for parts in blocks(documents, BLOCK_CHARACTERS))
        seconds = process_time() - start
        click.echo(
            f"{path}: {n_pieces:,} pieces, {seconds:.2f} CPU s, {1e6 * seconds / n_pieces:.2f} µs a piece"
        )


if __name__ == "__main__":
    main()
