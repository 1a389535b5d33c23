"""Words broken at a line's end in real scans, and text with no diacritics.

    python benchmarks/spelling.py DATA [--model NAME] [--part dev] [--pages N]

A broken word is one that the OCR has in two halves at a line's end, and the page's transcription has whole.
"""

import argparse
import io
import json
import re
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

import annotator
from annotator.evaluation.scoring import score_model
from annotator.sentences.table import split_documents
from annotator.text.spelling.variants import STRIPPING

HALVES = re.compile(r"(?<!\w)(\w+)([^\w\n]{0,4} *\n\W{0,12})(?=(\w+))")


def broken_words(page):
    """The span of what stands between the halves of each."""
    words = set(re.findall(r"\w+", page["transcription"]))
    for match in HALVES.finditer(page["text"]):
        left, between, right = match.groups()
        stands_apart = between != "-\n" and re.search(rf"{left}\W+{right}", page["transcription"])
        if left + right in words and not stands_apart:
            yield match.span(2)


def score_scans(model, path, n_pages):
    with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8") as lines:
        pages = [json.loads(line) for line in islice(lines, n_pages)]
    rows = split_documents(model.annotate([page["text"] for page in pages], [page["id"] for page in pages]))
    outcomes = {"At a hyphen": [], "At any mark or none": []}
    for page in pages:
        for start, end in broken_words(page):
            own = rows[page["id"]]
            is_joined = ((own["start"].to_numpy() < start) & (own["end"].to_numpy() >= end)).any()
            outcomes["At any mark or none"].append(is_joined)
            if page["text"][start:end] == "-\n":
                outcomes["At a hyphen"].append(is_joined)
    for name, joined in outcomes.items():
        print(f"{name}: {sum(joined) / max(len(joined), 1):.1%} of {len(joined):,} broken words are joined")


def without_diacritics(conllu_line):
    """Only the text and the forms lose them: the gold lemmas stay."""
    if conllu_line.startswith("# text"):
        return conllu_line.translate(STRIPPING)
    return re.sub(r"^[\d-]+\t[^\t]+", lambda form: form[0].translate(STRIPPING), conllu_line)


def score_stripped(model, path):
    with TemporaryDirectory() as folder:
        stripped = Path(folder) / "stripped.conllu"
        lines = pa.input_stream(path).read().decode().split("\n")
        stripped.write_text("\n".join(map(without_diacritics, lines)), "utf-8")
        for name, gold in (("Clean", path), ("No diacritics", stripped)):
            scores = score_model(model, gold)["scores"]
            figures = (f"{measure} {scores[measure]['f1']:.2f}" for measure in ("tag", "lemma", "ud_las"))
            print(f"{name}: {', '.join(figures)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=annotator.DEFAULT_MODEL)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--pages", type=int)
    options = parser.parse_args()
    model = annotator.load(options.model)
    score_scans(model, options.data / "text/scans.jsonl.zst", options.pages)
    score_stripped(model, options.data / f"gold/pdb-ud/{options.part}.conllu.zst")


if __name__ == "__main__":
    main()
