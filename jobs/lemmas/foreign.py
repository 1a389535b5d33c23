"""Learns the odds that a word is foreign, and those of its letters for words that are in no list."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import log
from pathlib import Path

from sources import data_folder, kwjp_counts, rows_of, write_table

from annotator.text.dictionary import Dictionary
from annotator.text.unknown.foreign import STEPS, trigrams

POLISH_TEXTS = {"kwjp": None, "web": None, "sejm": 8000, "novels": 12}
"""And how many documents of each are read. No source here may forbid commercial use."""

# The data has little of these languages, so each of their commonest words is given one probability.
FUNCTION_WORDS = """
    le la les un une des du de et est sont je tu il elle nous vous ils ne pas que qui ce cette dans pour
    sur avec au aux mais mon ma mes son sa ses en se plus tout bien c'est j'ai n'est qu'il très suis moi
    toi comme fait el los las una y es son por para con del al lo su yo muy pero como más está qué mi me
    te no hay il gli di che è sono non per della nel più io si ha da questo anche molto come o os as um
    uma não do da em com eu você sunt ad ab ex cum sed ut quod quae quid qui hoc nec sum esse ergo sine
    pro sub vel aut atque enim omnia het een van ik niet zijn dat op voor je wat ook maar ich du wir ihr
    mich dich mir dir bin bist hast habe mein dein nein bitte danke jsem jsou není nebo když který také
    der die das den dem des ein eine einen einem einer eines und oder aber denn dass daß weil wenn als wie
    ist sind war waren wird werden wurde hat haben hatte kann können muss müssen soll will sein nicht kein
    keine auch noch nur schon sehr mehr so dann doch ja hier jetzt immer er sie es man sich uns ihm ihn ihre
    seine alle alles diese dieser was wer wo in im an am auf aus bei bis durch für gegen mit nach ohne
    über unter vom von vor zu zum zur
"""
FUNCTION_WORD_PROBABILITY = 0.0015
MIN_PROBABILITY = 1.5e-6
MAX_ODDS = 7.0

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in _WORD.findall(text.replace("’", "'")))


def lower_case(counts: Counter[str]) -> Counter[str]:
    result: Counter[str] = Counter()
    for word, count in counts.items():
        result[word.lower()] += count
    return result


def foreign_probabilities(data: Path) -> dict[str, float]:
    """English, and the words that KWJP tags as foreign, in rough shares."""
    english = count_words(row[0] for path in sorted(data.glob("parallel/*.tsv.zst")) for row in rows_of(path))
    # A word that is always written with a capital is a name, in any language.
    english = Counter(
        {
            word: count
            for word, count in english.items()
            if english[word.lower()] > 1 or word[:2] in ("I", "I'")
        }
    )
    quoted: Counter[str] = Counter()
    for lemma, word_class, count in kwjp_counts(data):
        if word_class in ("xxx", "xxs") and _WORD.fullmatch(lemma) and lemma.islower():
            quoted[lemma] += count
    probabilities = dict.fromkeys(FUNCTION_WORDS.split(), FUNCTION_WORD_PROBABILITY)
    for counts, share in ((english, 0.55), (quoted, 0.2)):
        total = counts.total()
        for word, count in lower_case(counts).items():
            probabilities[word] = probabilities.get(word, 0) + share * count / total
    return probabilities


def letter_odds(foreign: Iterable[str], polish: Iterable[str]) -> dict[str, int]:
    ours, theirs = (
        Counter(trigram for word in words for trigram in trigrams(word)) for words in (polish, foreign)
    )
    ratio = ours.total() / theirs.total()
    return {
        trigram: round(STEPS * log((theirs[trigram] * ratio + 3) / (ours[trigram] + 3)))
        for trigram in sorted(ours | theirs)
        if ours[trigram] + theirs[trigram] > 2
    }


def main() -> None:
    data = data_folder(__doc__)
    knows = Dictionary().knows
    polish = lower_case(
        count_words(
            json.loads(row[0])["text"]
            for name, n_documents in POLISH_TEXTS.items()
            for row in islice(rows_of(data / f"text/{name}.jsonl.zst"), n_documents)
        )
    )
    foreign = {word: value for word, value in foreign_probabilities(data).items() if value > MIN_PROBABILITY}
    total = polish.total()
    odds = {
        word: min(log(probability * total / (polish[word] + (3 if knows(word) else 0.3))), MAX_ODDS)
        for word, probability in sorted(foreign.items())
    }
    write_table("foreign-words", ((word, round(STEPS * value)) for word, value in odds.items()))
    letters = letter_odds((word for word in odds if odds[word] > 0), filter(knows, polish))
    write_table("foreign-letters", letters.items())


if __name__ == "__main__":
    main()
