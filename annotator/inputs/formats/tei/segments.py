"""The sentences and segments that TEI's `s`, `w` and `pc` give, and the spacing between them."""

import re
from dataclasses import dataclass, field

from annotator.sentences.sentence import Token
from annotator.text.characters import VISIBLE
from annotator.text.document import Span
from annotator.treebanks.spacing import guess_spacing

# Marks that XML itself can't hold: around a segment, around a sentence, and where `join` allows no space.
OPEN, CLOSE, SENTENCE_START, SENTENCE_END, GLUE = "\x0e", "\x0f", "\x10", "\x11", "\x12"

_MAX_NAME_CHARS = 1000

_MARK = re.compile(f"[{OPEN}-{GLUE}]")
_SEGMENT = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}")
_SENTENCE_EDGE = re.compile(f"({SENTENCE_START}|{SENTENCE_END}|\n\n)")
_RUN_TOGETHER = re.compile(rf"{CLOSE}(?<=\w{CLOSE}){OPEN}\w")
_SPACED = re.compile(f"{CLOSE}[ \n]{OPEN}")
_LOOSE_SPACE = re.compile(f"[ \n]*+{GLUE}[ \n{GLUE}]*|[ \n]{{2,}}")


@dataclass
class _Text:
    """The text so far, and the white space that is due before any more."""

    parts: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""

    def space(self, gap: str) -> None:
        self.gap = max(self.gap, gap, key=["", " ", "\n", "\n\n"].index)

    def add(self, text: str) -> Span:
        start = self.length + len(self.gap) if self.length else 0
        self.parts += (self.gap if self.length else ""), text
        self.length, self.gap = start + len(text), ""
        return start, self.length


def unmarked(marked: str) -> tuple[str, list[list[Span]], list[Span]]:
    """The text, the segments of each sentence that is all `w` and `pc`, and the span of any other `s`.

    With no `s`, a paragraph of `w` is cut into sentences after `.`, `!`, `?` or `…` before a capital.
    """
    if not _MARK.search(marked):
        return marked, [], []
    text, sentences, unsegmented, depth = _Text(), [], [], 0
    # Where the file spaces its words, two with nothing between them are written together: `Był` and `em`.
    n_spaced = len(_SPACED.findall(marked))
    omits_spaces = not n_spaced or len(_RUN_TOGETHER.findall(marked)) > n_spaced
    for stretch in _SENTENCE_EDGE.split(marked):
        if stretch in (SENTENCE_START, SENTENCE_END):
            depth += 1 if stretch == SENTENCE_START else -1
            continue
        if stretch == "\n\n":
            text.space(stretch)
            continue
        fragments = _SEGMENT.split(stretch)
        if len(fragments) > 3 and (omits_spaces or _is_run_together(stretch)):
            _space_out(fragments)
        if len(fragments) > 1 and not any(map(VISIBLE.search, fragments[::2])):
            spans = [_add(text, fragment) for fragment in fragments][1::2]
            kept = [(span, form) for span, form in zip(spans, fragments[1::2], strict=True) if span]
            sentences += [[span for span, _ in kept]] if depth else _cut(kept)
        elif (span := _add(text, "".join(fragments))) and depth:
            unsegmented.append(span)
    return "".join(text.parts), list(filter(None, sentences)), unsegmented


def has_text(marked: str) -> bool:
    """Whether `unmarked` leaves anything of a paragraph."""
    return bool(marked.strip(f" \n{OPEN}{CLOSE}{SENTENCE_START}{SENTENCE_END}{GLUE}"))


def speaker_name(who: str) -> str | None:
    """`Nowak` for the pointer `#Nowak`, and `a; b` for `#a #b`."""
    return "; ".join(filter(None, map(str.strip, f" {who[:_MAX_NAME_CHARS]}".split(" #")))) or None


def _is_run_together(stretch: str) -> bool:
    """Whether a sentence has no space, and more segments than one written word would."""
    return not _SPACED.search(stretch) and len(_RUN_TOGETHER.findall(stretch)) > 2


def _space_out(fragments: list[str]) -> None:
    """Of gaps and segments in turn, gives the empty gaps the usual spacing."""
    tokens = [Token(form.strip()) for form in fragments[1::2]]
    guess_spacing(tokens)
    pairs = zip(fragments[2:-1:2], tokens, strict=False)
    fragments[2:-1:2] = [gap or (" " if token.space_after else "") for gap, token in pairs]


def _add(text: _Text, fragment: str) -> Span | None:
    """Adds a fragment without its marks. Returns its span, if there is anything to see in it."""
    if not fragment.isalpha():
        fragment = _LOOSE_SPACE.sub(_tightened, fragment.replace(OPEN, "").replace(CLOSE, ""))
    if fragment[:1] in (" ", "\n"):
        text.space(fragment[0])
    if not (core := fragment.strip(" \n")):
        return None
    span = text.add(core)
    if fragment[-1] in " \n":
        text.space(fragment[-1])
    return span if VISIBLE.search(core) else None


def _tightened(gap: re.Match[str]) -> str:
    return "" if GLUE in gap[0] else "\n" if "\n" in gap[0] else " "


def is_boundary(previous: str, form: str) -> bool:
    """Whether a sentence ends between two tokens, in a file that marks no sentences."""
    return previous in (".", "!", "?", "…", "...") and form[0].isupper()


def _cut(segments: list[tuple[Span, str]]) -> list[list[Span]]:
    sentences: list[list[Span]] = [[]]
    previous = ""
    for span, form in segments:
        if is_boundary(previous, form):
            sentences.append([])
        sentences[-1].append(span)
        previous = form
    return sentences
