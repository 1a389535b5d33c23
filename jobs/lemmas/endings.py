"""Learns what a word's ending says of its lemma and tag, and which lemmas beyond the dictionary are in use.

The paradigms are those that Morfeusz generates for KWJP's lemmas. The words of NKJP's training part that
Morfeusz lacks add the habits of foreign names.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from math import log
from os.path import commonprefix
from typing import NamedTuple

import morfeusz2
from sources import data_folder, kwjp_counts, tokens_of, write_table

from annotator.text.dictionary import Dictionary, analyses_of
from annotator.text.tagset import VERB_CLASSES, expand, modernise
from annotator.text.unknown.analogies import LONGEST_ENDING, STEPS, ending_key

INFLECTED = {"subst", "depr", "adj", "adja", "adv", *VERB_CLASSES}
PERSON_ENDINGS = {"sg": ("m", "ś", "by", "bym", "byś"), "pl": ("śmy", "ście", "by", "byśmy", "byście")}

COMMON = 3000
"""Words that are commoner than this in KWJP say little about unknown ones."""
GOLD_WEIGHT = 0.7
PARENT_WEIGHT = 3
"""A shorter ending's analogies count as this many examples."""
MIN_GAIN, MIN_PROBABILITY, MAX_ANALOGIES = 2.0, 0.002, 16

Analogy = tuple[str, str, str]
"""The dropped letters, the added ones, and the tags."""


class Example(NamedTuple):
    form: str
    analogy: Analogy
    weight: float


def example(form: str, lemma: str, tags: str, weight: float) -> Iterator[Example]:
    kept = len(commonprefix([form, lemma]))  # noqa: RUF071
    if kept > 1 and (form + lemma).isalpha() and form[1:].islower():
        yield Example(form, (form[kept:], lemma[kept:], tags), weight)


def paradigm_examples(lemmas: set[str], tag_counts: dict[bool, Counter[str]]) -> Iterator[Example]:
    """Each lemma has a weight of one, which its forms share as their tags do in running text."""
    morfeusz = morfeusz2.Morfeusz(analyse=False)

    @cache
    def frequency(tags: str, is_name: bool) -> float:
        return 1 + sum(tag_counts[is_name][without_collectivity(tag)] for tag in expand(tags))

    for lemma in sorted(lemmas):
        forms = {
            (form, tags): frequency(tags, lemma[0].isupper())
            for form, _, tags, _, labels in morfeusz.generate(lemma)
            if tags.partition(":")[0] in INFLECTED and not tags.endswith((":neg", ":sup"))
            if not any("arch" in label or "daw." in label for label in labels)
        }
        # Every man's surname is also a woman's that does not inflect, but texts have far fewer of those.
        if any(tags.endswith(":m1") for _, tags in forms):
            forms |= {key: count / 20 for key, count in forms.items() if key[1].endswith("voc:f")}
        total = sum(forms.values())
        for (form, tags), count in forms.items():
            yield from example(form, lemma, tags, count / total)
            # Morfeusz cuts these endings off only the verbs that it knows.
            if tags.startswith("praet"):
                for ending in PERSON_ENDINGS[tags.split(":")[1]]:
                    vowel = "e" if form.endswith("ł") and not ending.startswith("b") else ""
                    yield from example(form + vowel + ending, lemma, tags, count / total / 10)


def without_collectivity(tag: str) -> str:
    return tag.removesuffix(":ncol").removesuffix(":col").removesuffix(":pt")


def endings(
    examples: list[Example], length: int, shorter: dict[Analogy, float], stored: dict[Analogy, float]
) -> Iterator[tuple[str, dict[Analogy, float]]]:
    """The endings of this length and more that say something which the last `stored` one does not."""
    groups: dict[str, list[Example]] = defaultdict(list)
    for item in examples:
        if len(item.form) > length:
            groups[ending_key(item.form[-length:], is_name=item.form[0].isupper())].append(item)
    for key, group in sorted(groups.items()):
        n_examples = len({item.form for item in group})
        if n_examples < 2:
            continue
        share = n_examples / (n_examples + PARENT_WEIGHT)
        total = sum(item.weight for item in group)
        own = defaultdict(float, {analogy: (1 - share) * value for analogy, value in shorter.items()})
        for item in group:
            dropped = len(item.analogy[0])
            # A short ending means little without the letter before it.
            if dropped < length or 2 < dropped == length:
                own[item.analogy] += share * item.weight / total
        best = dict(Counter(own).most_common(MAX_ANALOGIES * 2))
        kept = {
            analogy: value for analogy, value in list(best.items())[:MAX_ANALOGIES] if value > MIN_PROBABILITY
        }
        gain = sum(
            value * log(value / stored.get(analogy, MIN_PROBABILITY)) for analogy, value in kept.items()
        )
        is_stored = gain * min(n_examples, 3 * total + n_examples / 10) > MIN_GAIN
        if is_stored:
            yield key, kept
        if length < LONGEST_ENDING:
            yield from endings(group, length + 1, best, kept if is_stored else stored)


def main() -> None:
    data = data_folder(__doc__)
    dictionary = Dictionary()
    counts: Counter[str] = Counter()
    for lemma, word_class, count in kwjp_counts(data):
        if word_class in INFLECTED and lemma.replace("-", "").isalpha():
            counts[lemma] += count
    known = {lemma for lemma in counts if any(item.lemma == lemma for item in analyses_of(dictionary, lemma))}

    gold = Counter(
        (token.form, token.lemma, modernise(token.tag))
        for token in tokens_of(data / "gold/nkjp/train.conllup.zst")
        if token.lemma and token.tag
    )
    tag_counts: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
    examples: list[Example] = []
    for form, lemma, tag in gold:
        tag_counts[lemma[0].isupper()][tag] += 1
        if tag.partition(":")[0] in INFLECTED and not dictionary.knows(form):
            tags = tag + ":ncol" if tag.startswith("subst") and tag.endswith(":n") else tag
            examples += example(form if lemma[0].isupper() else form.lower(), lemma, tags, GOLD_WEIGHT)
            counts[lemma] += 5
    examples += paradigm_examples({lemma for lemma in known if counts[lemma] < COMMON}, tag_counts)

    found = dict(endings(examples, 1, {}, {}))
    uses = Counter(analogy for analogies in found.values() for analogy in analogies)
    numbers = {analogy: number for number, (analogy, _) in enumerate(uses.most_common())}
    write_table("analogies", ((number, " ".join(analogy)) for analogy, number in numbers.items()))
    write_table(
        "endings",
        (
            (
                key,
                " ".join(
                    f"{numbers[analogy]} {round(-STEPS * log(value))}" for analogy, value in items.items()
                ),
            )
            for key, items in found.items()
        ),
    )
    in_use = sorted(lemma for lemma in counts if lemma[0].isupper() or lemma not in known)
    write_table("lemmas-in-use", ((lemma, round(log(counts[lemma]))) for lemma in in_use if " " not in lemma))


if __name__ == "__main__":
    main()
