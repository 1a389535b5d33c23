"""Makes the guesses for a name's forms agree: `Bachmutu` elsewhere in a text tells what `Bachmucie` is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

from annotator.text.unknown.guessing import Guess

_MIN_RATIO = 0.03
"""A word may take a lemma that is at least this likely beside its own best."""
_AS_WRITTEN = 2.0
"""A form's vote counts this many times if its likeliest lemma is the form itself."""


class Voter(NamedTuple):
    form: str
    guesses: tuple[Guess, ...]
    n_occurrences: int


def agreed(voters: Sequence[Voter]) -> list[Guess]:
    """The best guess for each of some words of one text."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for form, guesses, n_occurrences in voters:
        for guess in guesses:
            weights[form.lower()][guess.lemma.lower()] += n_occurrences * guess.probability
    # Each form votes once, however common it is: what tells is how many forms a lemma explains.
    votes: dict[str, float] = defaultdict(float)
    for form, own in weights.items():
        likeliest = max(own, key=own.__getitem__)
        for lemma, weight in own.items():
            vote = sqrt(max(log(weight / own[likeliest] / _MIN_RATIO), 0))
            votes[lemma] += vote * _AS_WRITTEN if form == lemma == likeliest else vote

    def best(voter: Voter) -> Guess:
        floor = _MIN_RATIO * voter.guesses[0].probability
        allowed = [guess for guess in voter.guesses if guess.probability > floor]
        return max(allowed, key=lambda guess: votes[guess.lemma.lower()])

    return _with_one_case(voters, [best(voter) for voter in voters])


def _with_one_case(voters: Sequence[Voter], choices: list[Guess]) -> list[Guess]:
    """A name that the network once takes for a common word, as at a sentence's start, keeps its capital."""
    counts: Counter[str] = Counter()
    for voter, choice in zip(voters, choices, strict=True):
        counts[choice.lemma] += voter.n_occurrences
    return [
        choice._replace(lemma=name)
        if voter.form[0].isupper() and counts[name := choice.lemma.capitalize()] > counts[choice.lemma]
        else choice
        for voter, choice in zip(voters, choices, strict=True)
    ]
