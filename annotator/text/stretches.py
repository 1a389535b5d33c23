"""Marks off what the dictionary would cut wrongly: addresses, hashtags, emoji, units, footnotes."""

import re
from collections.abc import Iterator

from annotator.text.dictionary import MAX_CHUNK, Analyser, analyses_of, is_safe

TEXT, WORD, OPAQUE = range(3)
"""Kinds of stretch: the dictionary cuts it, analyses it as one piece, or does not see that one piece."""

Stretch = tuple[str, int, bool]
"""The text, its kind, and whether a segment must begin there."""

_LETTER = r"[^\W\d_¹²³⁰⁴-⁹]"
_SAFE_RUN = re.compile(rf"\w{{1,{MAX_CHUNK}}}|.", re.DOTALL)
_ORDINARY = re.compile(rf"(?!.*[wW]{{3}}\.)[A-Za-zÀ-ž.,;:!?„”\"()…–—]{{1,{MAX_CHUNK}}}")

# Every repetition is bounded or cannot restart, and a match starts only where a word does, so the search
# takes linear time. An address has brackets only in pairs, and leaves out the punctuation after it.
_IN_URL = r"[\w.~:/?#@!$&'*+,;=%-]"
_BRACKETED = rf"\({_IN_URL}{{0,200}}+\)|\[{_IN_URL}{{0,200}}+\]"
_ADDRESS = (
    rf"(?<![\w.+-])(?i:(?:https?|ftp)://|www\.)(?:{_IN_URL}|{_BRACKETED}){{0,2000}}(?:[\w/=#]|\({_IN_URL}{{1,200}}+\))"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
)
_HASHTAG = r"(?<![\w&/])(?:#\w{1,140}+){1,50}"
_MENTION = r"(?<!\w)@\w{1,64}+(?:[.@-]\w{1,64}+){0,8}"
_EMOJI = r"[\U0001f1e6-\U0001f1ff]{2}|[\U0001f000-\U0001faff☀-➿⬀-⯿⌚-⏿][\ufe0f\U0001f3fb-\U0001f3ff]{0,2}"
_SUPERSCRIPT = "[¹²³⁰⁴-⁹]"
# Not a power, as in m², km³, x² and 10³.
_RAISED_NOTE = rf"(?:(?<={_LETTER}{{2}})(?<![\W\d][kcdm]m)(?<!^[kcdm]m)|(?<=\d{{4}})|(?<=\W)){_SUPERSCRIPT}++"
_NOTE_AFTER_STOP = rf"(?<=(?:{_LETTER}|[)”\"»])[.,])\d{{1,3}}+(?![.,]?\w)"
_EMPHASIS = rf"(?<!\w)['_*]{{1,3}}+(?={_LETTER})|(?<={_LETTER})['_*]{{1,3}}+(?!\w)"
_HEART = r"(?<![\d<])<3++(?![\w.,])"
_SLASH_BETWEEN_WORDS = rf"(?<={_LETTER}{{3}})/(?={_LETTER}{{2}})"
_ANY_LANGUAGE = (
    rf"(?P<opaque>{_ADDRESS}|{_MENTION})|(?P<hashtags>{_HASHTAG})"
    rf"|(?P<word>{_EMOJI}|{_HEART}|{_RAISED_NOTE}|{_NOTE_AFTER_STOP}"
)

_UNITS = (
    "[kcdm]?m[²³]?|ha|[kmd]?g|dag|t|[mh]?l|s|ms|sek|min|h|godz|r|tys|mln|mld|zł|gr|PLN|EUR|USD|szt|os|pkt|proc"
    "|[kMG]?(?:Wh?|V|Hz)|mAh|[kKMGT]B|KM|kcal|dB|px|st|x"
)
_UNIT = rf"(?<=\d)(?:{_UNITS})(?:(?!\w)|(?<=x)(?=\d))"
_NUMBER_WITH_UNIT = re.compile(r"[\W\d]*\d(?:x[\d.,]+)*")
_TIME = r"(?<![\w:.,])(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?![\d:])"
_DATE_HYPHEN = r"(?<=\b\d{4})-(?=\d\d-\d\d\b)|(?<=\b\d{4}-\d\d)-(?=\d\d\b)"
_ENDINGS = "a|u|y|i|e|ie|em|iem|owi|owie|ów|om|ami|ach|cie|zie|ze|ego|emu|ow[aąey]\\w*|owsk\\w+|owc\\w+|owiec"
_WITH_ENDING = rf"(?<![\w'-])(?:{_LETTER}++(?:'{_LETTER}++)++|{_LETTER}[^\W_]++-(?:{_ENDINGS}))(?![\w-])"
_NOTE_AFTER_WORD = rf"(?<!\w)(?P<noted>{_LETTER}{{4,}}+)\d{{1,3}}+(?![.,]?\w)"

_SPECIAL = re.compile(f"{_ANY_LANGUAGE})")
_SPECIAL_IN_POLISH = re.compile(
    f"{_ANY_LANGUAGE}|{_TIME}|{_DATE_HYPHEN}|{_WITH_ENDING}|{_EMPHASIS}|{_SLASH_BETWEEN_WORDS})"
    f"|(?P<unit>{_UNIT})|{_NOTE_AFTER_WORD}"
)
_HASHTAG_IN_RUN = re.compile(r"#\w+")


def is_ordinary(form: str) -> bool:
    """Whether the chunk is one stretch of `TEXT`, as nearly all are."""
    return (form.isalpha() and len(form) <= MAX_CHUNK) or _ORDINARY.fullmatch(form) is not None


def stretches_of(form: str, analyser: Analyser) -> list[Stretch]:
    stretches: list[Stretch] = []
    position = 0
    for start, end, kind in _special_spans(form, analyser):
        stretches += _safe_stretches(form[position:start], begins_segment=position > 0)
        stretches.append((form[start:end], kind if is_safe(form[start:end]) else OPAQUE, start > 0))
        position = end
    return stretches + _safe_stretches(form[position:], begins_segment=position > 0)


def _special_spans(form: str, analyser: Analyser) -> Iterator[tuple[int, int, int]]:
    for match in (_SPECIAL_IN_POLISH if analyser.is_polish else _SPECIAL).finditer(form):
        start, end = match.span()
        if match.lastgroup == "hashtags":
            yield from ((*tag.span(), OPAQUE) for tag in _HASHTAG_IN_RUN.finditer(form, start, end))
        elif match.lastgroup == "noted":
            if analyses_of(analyser, match["noted"]) and not analyses_of(analyser, match[0]):
                yield match.end("noted"), end, WORD
        elif match.lastgroup == "unit":
            # Not the end of a name, such as A4x.
            if start <= MAX_CHUNK and _NUMBER_WITH_UNIT.fullmatch(form, 0, start):
                yield start, end, WORD
        else:
            yield start, end, OPAQUE if match.lastgroup == "opaque" else WORD


def _safe_stretches(text: str, *, begins_segment: bool) -> list[Stretch]:
    if is_safe(text):
        return [(text, TEXT, begins_segment)]
    runs = enumerate(_SAFE_RUN.findall(text))
    return [(run, TEXT if is_safe(run) else OPAQUE, begins_segment and index == 0) for index, run in runs]
