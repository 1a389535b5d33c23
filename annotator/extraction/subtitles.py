"""SRT and WebVTT as running text."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pysubs2
import webvtt

from annotator.errors import InputError
from annotator.extraction.result import Extracted, joined, turns

_PAUSE_SECONDS = 2
_TIMING = re.compile(r"^[ \t]*\d[^\n>]{0,30}-->", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]*>")
_WORD_TIME = re.compile(r"<[\d:.]+><c")
_SENTENCE_END = re.compile(r"[.!?…][\"”»)\]]*\Z")


class _Cue(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str | None = None


def extract(source: str) -> Extracted:
    """A line for each line of a cue. A new speaker, or a pause after a sentence, begins a paragraph."""
    source = re.sub(r"\r\r?\n?", "\n", source).lstrip()
    metadata: dict[str, Any] = {}
    if source.startswith("WEBVTT"):
        track = webvtt.from_string(source)
        headers = (line.partition(":") for line in track.metadata)
        metadata = {name.strip().lower(): value.strip() for name, _, value in headers if name.isalpha()}
        metadata.setdefault("title", track.header_text.strip("- "))
        n_cues, cues = len(track), list(_voices(track, is_rolling=bool(_WORD_TIME.search(source))))
    else:
        events = pysubs2.SSAFile.from_string(source, "srt")
        n_cues, cues = (
            len(events),
            [_Cue(each.start / 1000, each.end / 1000, each.plaintext) for each in events],
        )
    # Both libraries pass over a cue that they can't read.
    if not n_cues or n_cues < len(_TIMING.findall(source)):
        raise InputError(
            "corrupt", "a cue's times are damaged" if n_cues else "there is no cue with its times"
        )
    paragraphs = _paragraphs(cues)
    texts = ["\n".join(cue.text for cue in paragraph) for paragraph in paragraphs]
    speakers = turns(texts, (paragraph[0].speaker for paragraph in paragraphs))
    metadata["seconds"] = round(max((cue.end for cue in cues), default=0))
    return Extracted("\n\n".join(texts), metadata, tuple(speakers))


def _voices(track: webvtt.WebVTT, *, is_rolling: bool) -> Iterator[_Cue]:
    """Captions made by speech recognition roll: each repeats the last line of the one before."""
    last_line = None
    for caption in track.captions:
        parts = _VOICE.split(caption.raw_text)
        for speaker, marked in zip(["", *parts[1::2]], parts[::2], strict=True):
            lines = html.unescape(_TAG.sub("", marked)).strip().split("\n")
            text = "\n".join(lines[1:] if is_rolling and lines[0] == last_line else lines)
            last_line = lines[-1]
            name = html.unescape(speaker).strip() or None
            yield _Cue(caption.start_in_seconds, caption.end_in_seconds, text, name)


def _paragraphs(cues: list[_Cue]) -> list[list[_Cue]]:
    paragraphs: list[list[_Cue]] = []
    last = None
    for cue in cues:
        if text := joined([cue.text]).replace("\n\n", "\n"):
            is_pause = last and cue.start - last.end >= _PAUSE_SECONDS and _SENTENCE_END.search(last.text)
            if not last or is_pause or cue.speaker != last.speaker:
                paragraphs.append([])
            last = cue._replace(text=text)
            paragraphs[-1].append(last)
    return paragraphs
