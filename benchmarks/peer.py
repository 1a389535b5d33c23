"""`annotate()` on one core beside spaCy's whole pipeline, on the same texts, with cold caches.

    python benchmarks/peer.py TEXTS.jsonl.zst --spacy-python PYTHON

PYTHON is an interpreter that has spaCy and pl_core_news_md. Loading the models is not timed. The two cut text
into slightly different tokens, so the ratio is that of their CPU times.
"""

import argparse
import json
import os
import subprocess
from time import process_time

from measuring import read_texts

import annotator

SPACY = """
import json, sys, time, spacy
texts, pipeline = json.load(sys.stdin), spacy.load("pl_core_news_md")
start = time.process_time()
tokens = sum(map(len, pipeline.pipe(texts, batch_size=32)))
print(json.dumps([spacy.__version__, tokens, time.process_time() - start]))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts")
    parser.add_argument("--spacy-python", required=True)
    parser.add_argument("--model", default=annotator.DEFAULT_MODEL)
    parser.add_argument("--documents", type=int)
    options = parser.parse_args()
    texts = read_texts(options.texts, options.documents)

    model = annotator.load(options.model)
    start = process_time()
    segments = len(model.annotate(texts))
    ours = process_time() - start
    stages = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in model.seconds.items())
    print(f"{options.model}: {segments:,} segments, {segments / ours:,.0f} a CPU second ({stages})")

    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    answer = subprocess.check_output(
        [options.spacy_python, "-c", SPACY], input=json.dumps(texts).encode(), env=one_thread
    )
    version, tokens, theirs = json.loads(answer)
    print(f"spaCy {version}: {tokens:,} tokens, {tokens / theirs:,.0f} a CPU second")
    print(f"Ratio: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
