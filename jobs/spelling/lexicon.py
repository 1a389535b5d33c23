"""Makes annotator/text/data/lexicon.npz: the counts of lemmas, and the runs of four letters in their forms.

python jobs/spelling/lexicon.py DATA
"""

import math
import sys
from pathlib import Path

import morfeusz2
import numpy as np
import pyarrow as pa

from annotator.text.spelling.lexicon import COUNT_STEPS, LEXICON, lemma_key
from annotator.text.spelling.variants import LETTERS, N_GRAMS, grams_of

# The generator gives these as segments of their own.
PAST_ENDINGS = ["by", "bym", "byś", "byśmy", "byście", "śmy", "ście"]
WITH_ENDINGS = ["że", "by", "żeby", "aby", "gdyby", "jakby", "oby", "czyżby", "choćby", "co", "gdzie"]


def forms_of(generated: list[tuple]) -> set[str]:
    forms = set()
    for form, _, tag, *_ in generated:
        forms.add(form.lower())
        if tag.startswith(("praet", "winien")) or form in WITH_ENDINGS:
            person = ["m", "ś"] if form[-1] in "aeioy" else ["em", "eś"]
            forms.update(form + ending for ending in PAST_ENDINGS + person)
    return forms


def main(data: Path) -> None:
    morfeusz = morfeusz2.Morfeusz(analyse=False)
    table = pa.input_stream(data / "text/kwjp-lemma-counts.tsv.zst").read().decode()
    rows = [line.split("\t") for line in table.splitlines()[1:]]
    known, grams = set(), np.zeros(N_GRAMS, bool)
    for lemma in {lemma for lemma, _, _ in rows if lemma.isalpha()}:
        generated = [item for item in morfeusz.generate(lemma) if item[2] != "ign"]
        if generated:
            known.add(lemma)
            forms = [form for form in forms_of(generated) if not form.strip(LETTERS)]
            grams[list({gram for form in forms for gram in grams_of(form)})] = True
    counts = {
        lemma_key(lemma, its_class): round(COUNT_STEPS * math.log(int(count)))
        for lemma, its_class, count in reversed(rows)
        if lemma in known
    }
    keys = sorted(counts)
    np.savez_compressed(
        LEXICON,
        key_differences=np.diff(keys, prepend=0).astype(np.uint32),
        counts=np.array([counts[key] for key in keys], np.uint8),
        grams=np.packbits(grams),
    )
    print(f"{len(keys):,} counts and {grams.sum():,} runs of letters")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
