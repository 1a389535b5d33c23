"""Measures the trees: how many pass UD's validator, discontinuous constituents, and attachment scores.

    python benchmarks/trees.py TEXTS.jsonl.zst PDB.conllu PDB-UD.conllu [--model NAME|DIR]
        [--documents N] [--sentences N]

The texts go through `annotator run` and `annotator export`, and the export through `udvalidate` (in the
`test` extra). A sentence passes if it has no error at level 5. The treebanks are scored from raw text.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from measuring import read_texts

import annotator
from annotator.evaluation.scoring import score_model
from annotator.exports.job import export

INCIDENT = re.compile(r"^\[Line \d+(?: Sent (\S+))?\]: \[L\d (\w+) ([\w-]+)\]", re.MULTILINE)


def spread(items, count):
    """About `count` of them, from all through the list. None takes all."""
    return items if count is None else items[:: max(1, len(items) // count)][:count]


def validate(model, texts, folder):
    source = folder / "texts.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    options = ["--output", folder / "corpus", "--model", model, "--workers", "1"]
    subprocess.run(
        [sys.executable, "-m", "annotator", "run", source, *options], check=True, capture_output=True
    )
    summary = export(folder / "corpus", "conllu", folder / "corpus.conllu")
    validator = [
        Path(sys.executable).with_name("udvalidate"),
        "--lang",
        "pl",
        "--level",
        "5",
        "--max-err",
        "0",
    ]
    result = subprocess.run([*validator, summary.path], capture_output=True, text=True)
    incidents = set(INCIDENT.findall(result.stdout + result.stderr))
    failed = {sentence for sentence, kind, _ in incidents if kind != "WARNING"}
    if bool(failed) != bool(result.returncode):
        sys.exit(f"could not read the validator's report:\n{result.stderr[-1000:]}")
    total = summary.counts["sentences"]
    print(f"Sentences that pass the validator: {1 - len(failed) / total:.2%} of {total:,}")
    for (kind, rule), count in Counter(incident[1:] for incident in incidents).most_common():
        print(f"  {'warning' if kind == 'WARNING' else 'error'} {rule}: {count:,} sentences")


def scores(model, treebank, n_sentences, folder):
    if n_sentences is not None:
        sentences = pa.input_stream(treebank).read().decode().strip().split("\n\n")
        treebank = folder / "sample.conllu"
        treebank.write_text("\n\n".join(spread(sentences, n_sentences)) + "\n\n", "utf-8")
    return score_model(model, treebank)["scores"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts")
    parser.add_argument("pdb", help="a treebank in the PDB scheme")
    parser.add_argument("ud", help="a treebank in UD")
    parser.add_argument("--model", default=annotator.DEFAULT_MODEL)
    parser.add_argument("--documents", type=int, help="validate only this many of the texts")
    parser.add_argument("--sentences", type=int, help="score only this many of each treebank's")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        validate(options.model, spread(read_texts(options.texts), options.documents), Path(name))
        model = annotator.load(options.model)
        pdb, ud = (scores(model, path, options.sentences, Path(name)) for path in (options.pdb, options.ud))
    found = pdb["discontinuous_constituents"]
    print(
        f"Discontinuous constituents: precision {found['precision']:.1f}, recall {found['recall']:.1f}, "
        f"F1 {found['f1']:.1f} ({found['gold']:,} in the gold)"
    )
    print(f"All constituents: F1 {pdb['constituents']['f1']:.2f}")
    print(f"UAS / LAS, PDB scheme: {pdb['uas']['f1']:.2f} / {pdb['las']['f1']:.2f}")
    print(f"UAS / LAS, UD: {ud['ud_uas']['f1']:.2f} / {ud['ud_las']['f1']:.2f}")
    print(f"UPOS; features: {ud['upos']['f1']:.2f}; {ud['feats']['f1']:.2f}")


if __name__ == "__main__":
    main()
