"""The places where a sentence might start, and what the splitter is told about each."""

import numpy as np

from annotator.arrays import offsets_of
from annotator.model.shapes import Shapes
from annotator.text.characters import Gap
from annotator.text.layout.marks import DASHES

REACH = 5
"""Pieces seen on each side of a boundary."""
WIDE_REACH = 40
N_CLUES = 16
LONGEST_ABBREVIATION = 5
"""Longer ones are rare."""
AFTER_EMOJI = -6.0, 1.0
"""The odds of a boundary after a word and an emoji: before a small letter, and before anything else."""
AFTER_STOP = 2.0, 4.5
"""And of a small letter after a word and a full stop: if the paragraph starts with a capital, and if not."""
REFERENCE_REACH, MIN_NUMBERS = 12, 6
"""A comma is in a list of references if so many pieces on each side of it hold so many numbers."""

_VERBS = ("fin", "praet", "impt", "imps", "bedzie", "winien", "pred")


def candidates(shapes: Shapes) -> np.ndarray:
    """Pieces that might start a sentence in a paragraph: after punctuation or a doubtful break, or a dash."""
    is_dash, is_dot, is_small = shapes.is_one_of(DASHES), shapes.is_dot, shapes.is_small
    possible = shapes.follows(shapes.is_punctuation) & (shapes.is_capital | shapes.is_spaced)
    possible |= is_dash & shapes.is_spaced
    possible &= ~shapes.follows(shapes.is_one_of(",")) & ~(is_small & shapes.follows(is_dash))
    # Where sentences start in capitals, a small letter shows a pause, an abbreviation or an aside's end.
    is_pause = shapes.is_one_of("…") | (is_dot & shapes.follows(is_dot | ~shapes.is_word))
    possible &= ~(shapes.is_cased & is_small & shapes.follows(is_pause))
    possible &= ~(shapes.is_cased & is_dash & shapes.precedes(is_small) & ~shapes.follows(is_dot))
    possible[_inner_brackets(shapes)] = False

    possible |= shapes.prose.gap == Gap.LINE
    is_dotted = shapes.precedes(is_dot & ~shapes.is_spaced)
    possible &= ~shapes.follows(shapes.follows(shapes.is_never_final(is_dotted)))
    closes = shapes.is_one_of(",;:!?)]”") | (is_dot & ~is_dotted)
    return np.flatnonzero(possible & ~closes & ~shapes.opens)


def prior_odds(shapes: Shapes, positions: np.ndarray) -> np.ndarray:
    """Of a boundary at each position, from the layout and from what corpora have too little of."""
    prose = shapes.prose
    is_pause = prose.follows_emoji & ~shapes.follows(shapes.is_one_of(".?!"))
    after_emoji = np.where(is_pause[positions], np.where(shapes.is_small[positions], *AFTER_EMOJI), 0)
    is_stop = shapes.is_dot & ~shapes.is_spaced & shapes.follows(shapes.is_word)
    # A transcript's turn opens with a dash, and its full stops mark pauses.
    is_turn = shapes.is_one_of(DASHES)[shapes.paragraphs(positions)[0]]
    is_small_start = is_stop[positions - 1] & shapes.is_small[positions] & ~is_turn
    after_stop = np.where(is_small_start, np.where(shapes.is_cased[positions], *AFTER_STOP), 0)
    return prose.odds[positions] + after_emoji + after_stop


def windows(shapes: Shapes, positions: np.ndarray) -> np.ndarray:
    """The pieces around each position [n, 2 × REACH], with -1 beyond its paragraph."""
    low, high = shapes.paragraphs(positions)
    around = positions[:, None] + np.arange(-REACH, REACH)
    return np.where((low[:, None] <= around) & (around < high[:, None]), around, -1)


def surroundings(
    shapes: Shapes, positions: np.ndarray, reach: int = WIDE_REACH
) -> tuple[np.ndarray, np.ndarray]:
    """The first and past-the-last piece of the wider context, which shows the text's style."""
    low, high = shapes.paragraphs(positions)
    return np.maximum(low, positions - reach), np.minimum(high, positions + reach)


def clues(shapes: Shapes, here: np.ndarray) -> np.ndarray:
    """What a window shows badly or not at all [n, N_CLUES], mostly as far as the plain stop on each side."""
    is_stop = shapes.is_one_of("?!") | (shapes.is_dot & shapes.follows(shapes.is_word))
    starts = np.append(np.flatnonzero(shapes.opens | (shapes.follows(is_stop) & ~is_stop)), len(is_stop))
    paragraph, _ = shapes.paragraphs(here)
    # A closing quote or a dash may lie between a stop and the position.
    low = starts[np.searchsorted(starts, np.maximum(here - 2, paragraph), "right") - 1]
    high = starts[np.searchsorted(starts, here, "right")]
    is_verb = shapes.has_flag(*_VERBS)
    verbs = offsets_of(is_verb)
    sure_verbs = offsets_of(is_verb & ~shapes.has_flag("subst", "adj", "conj", "part"))
    brackets = offsets_of(shapes.is_one_of("([")) - offsets_of(shapes.is_one_of(")]"))
    quotes = offsets_of(shapes.is_one_of('"„”“«»'))
    columns = [
        is_stop[here - 1],
        (is_stop & ~shapes.is_spaced)[here - 1],
        (shapes.follows(is_stop) & ~shapes.is_spaced)[here - 1],
        (shapes.is_dot & shapes.follows(shapes.length > LONGEST_ABBREVIATION))[here - 1],
        verbs[here] > verbs[low],
        sure_verbs[here] > sure_verbs[low],
        verbs[high] > verbs[here],
        sure_verbs[high] > sure_verbs[here],
        np.log(here - low) / 3,
        np.log(high - here) / 3,
        brackets[here] > brackets[paragraph],
        brackets[high] < brackets[here],
        (quotes[here] - quotes[paragraph]) % 2,
        (quotes[here] - quotes[low]) % 2,
        (shapes.is_capital | shapes.precedes(shapes.is_capital))[low],
        shapes.is_cased[here],
    ]
    return np.stack(columns, 1).astype(np.float32)


def joints(shapes: Shapes) -> np.ndarray:
    """Where a very long sentence comes apart: after a semicolon, or in a list of references."""
    after_semicolon = np.flatnonzero(shapes.follows(shapes.is_one_of(";")) & shapes.is_spaced)
    after_comma = np.flatnonzero(shapes.follows(shapes.is_one_of(",")) & shapes.is_spaced)
    low, high = surroundings(shapes, after_comma, REFERENCE_REACH)
    numbers = offsets_of(shapes.is_number)
    return np.union1d(after_semicolon, after_comma[numbers[high] - numbers[low] >= MIN_NUMBERS])


def _inner_brackets(shapes: Shapes) -> np.ndarray:
    """The opening brackets of what lies inside a sentence: `S.A. („Kupujący”) oraz`."""
    is_stop = shapes.is_dot & shapes.follows(shapes.is_word & (shapes.length > 1))
    openers = np.flatnonzero(shapes.is_one_of("(") & ~shapes.follows(is_stop))
    closers = np.append(np.flatnonzero(shapes.is_one_of(")")), len(is_stop))
    afters = closers[np.searchsorted(closers, openers)] + 1
    is_closed = afters < shapes.paragraphs(openers)[1]
    goes_on = (shapes.is_small & shapes.is_cased) | shapes.is_one_of(",;.")
    return openers[is_closed][goes_on[afters[is_closed]]]
