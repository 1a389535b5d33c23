"""Remake `annotator/names/data/counts.txt.gz`, which says how common each name is.

    python jobs/name_counts.py kwjp-lemma-counts.tsv.zst

The counts are those of KWJP's 100 million words (IPI PAN, CC BY 4.0).
"""

import argparse
import gzip
from collections import Counter
from pathlib import Path

from annotator.names.commonness import COUNTS
from annotator.treebanks.files import File

LEAST_COUNT = 8
CLASSES = ("subst", "xxs")
"""Nouns, and foreign words that stand as nouns."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path, help="Lines of lemma, word class and count.")
    path = parser.parse_args().counts
    counts: Counter[str] = Counter()
    for line in File(path, str(path)).lines():
        lemma, word_class, count = line.rstrip("\n").split("\t")
        if word_class in CLASSES and lemma[0].isupper() and not lemma.isupper() and " " not in lemma:
            counts[lemma] += int(count)
    lines: list[list[str]] = [[] for _ in range(max(counts.values()).bit_length() + 1)]
    for lemma, total in sorted(counts.items()):
        if total >= LEAST_COUNT:
            lines[total.bit_length()].append(lemma)
    COUNTS.write_bytes(gzip.compress("\n".join(map(" ".join, lines)).encode(), mtime=0))
    print(f"{sum(map(len, lines)):,} names, {COUNTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
