"""Which language a text is in."""

import unicodedata
from collections import Counter
from functools import cache
from typing import Any

# The detector reads only the first 1,000 bytes of what it is given, so a long text is sampled throughout.
_SAMPLE_CHARS, _MAX_SAMPLES = 400, 9

# The detector's own `reliable` turns away one in ten Polish sentences that are typed without diacritics.
_MIN_SCORE, _MIN_LEAD = 0.6, 0.05
# A few words may look like any language: `Ala ma kota` leads in Estonian.
_FEW_CHARS, _MIN_LEAD_OF_FEW = 25, 0.15


def language_of(text: str) -> str | None:
    """The ISO 639-1 code of the language of most of `text`, or None if that can't be told."""
    if len(text) <= _SAMPLE_CHARS:
        return _language_of_sample(text)
    n_samples = min(len(text) // _SAMPLE_CHARS + 1, _MAX_SAMPLES)
    step = (len(text) - _SAMPLE_CHARS) // (n_samples - 1)
    samples = (text[number * step : number * step + _SAMPLE_CHARS] for number in range(n_samples))
    votes: Counter[str] = Counter()
    for language in filter(None, map(_language_of_sample, samples)):
        votes[language] += 1
        if len(votes) == 1 and 2 * votes[language] >= n_samples:  # The rest can't outvote it.
            break
    # A language that the detector does not know wins a stray sample for one of its neighbours.
    return next((language for language, count in votes.most_common(1) if 3 * count >= n_samples), None)


def _language_of_sample(sample: str) -> str | None:
    result = _detector().detect_details(unicodedata.normalize("NFC", sample).replace("\0", " "))
    best, second = [*result.scores.values(), 0.0, 0.0][:2]
    min_lead = _MIN_LEAD if len(sample) > _FEW_CHARS else _MIN_LEAD_OF_FEW
    is_clear = result.reliable or (best >= _MIN_SCORE and best - second >= min_lead)
    return result.language if is_clear else None


@cache
def _detector() -> Any:
    import eldc

    eldc.init()
    return eldc.instance()
