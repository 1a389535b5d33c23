"""Training, dev and test parts of a treebank."""

import random
import re
from itertools import accumulate, pairwise

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence

PARTS = ("train", "dev", "test")


def parse_shares(text: str) -> list[float]:
    if not re.fullmatch(r"\s*\d+(\.\d+)?(\s*[/,:;]\s*\d+(\.\d+)?){2}\s*", text):
        raise UserError(f"--shares takes three numbers, such as 80/10/10, not {text}")
    shares = [float(share) for share in re.split("[/,:;]", text)]
    if not any(shares):
        raise UserError("--shares cannot all be 0")
    return shares


def split(sentences: list[Sentence], shares: list[float], seed: int) -> dict[str, list[Sentence]]:
    """Draws whole documents if the treebank marks any, or else sentences. Parts keep the input's order."""
    has_documents = sum(sentence.starts_document for sentence in sentences) > 1
    units: list[list[Sentence]] = []
    for sentence in sentences:
        if sentence.starts_document or not has_documents or not units:
            units.append([])
        units[-1].append(sentence)
    order = random.Random(seed).sample(range(len(units)), len(units))
    cuts = [round(len(units) * share / sum(shares)) for share in accumulate(shares, initial=0.0)]
    return {
        name: [sentence for index in sorted(order[start:end]) for sentence in units[index]]
        for name, (start, end) in zip(PARTS, pairwise(cuts), strict=True)
    }
