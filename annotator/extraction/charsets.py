"""The encoding of a page, by what it and its server declare."""

import codecs
import re
from contextlib import suppress

from annotator.errors import InputError

_DECLARED = re.compile(
    rb"""<(?:meta[^<>]{1,200}?charset|\?xml[^<>]{1,50}?encoding)\s*=[\s"']*([\w-]+)""", re.I
)
# A noncharacter, which no text holds. A bad byte in a script or a menu need not cost the page.
_BAD_BYTE = "\ufdd0"


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _BAD_BYTE, error.end


codecs.register_error("annotator.page", _mark)


def decoded(content: bytes, encoding: str, sent_as: str | None = None) -> str:
    """The page, with marks for `checked` if no encoding fits all of it.

    Valid UTF-8 is that, whatever is declared: editors and servers convert pages and leave the label.
    """
    declared = [name.decode() for name in _DECLARED.findall(content, 0, 1 << 16)[:1]]
    names = [*filter(None, map(_codec, [sent_as or "", *declared])), encoding]
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        names = ["utf-16"]
    attempts = [*((name, "strict") for name in ("utf-8", *names)), (names[0], "annotator.page")]
    for name, errors in attempts:
        with suppress(UnicodeError):
            # A crawler cuts a long page anywhere, also inside a character.
            text = codecs.getincrementaldecoder(name)(errors).decode(content)
            if text.count("\0", 0, 1024) < 4:
                return text.removeprefix("\ufeff")
    raise InputError("bad_encoding", "not text but binary data, or UTF-16: see --encoding")


def _codec(label: str) -> str | None:
    """As browsers read a label. A page whose label can be read as ASCII is not in UTF-16."""
    try:
        "a".encode(label)
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(label).name
    return {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": "utf-8"}.get(name, name)


def is_sound(text: str) -> bool:
    return _BAD_BYTE not in text


def checked(text: str) -> str:
    """The text that was taken from a page, unless some of it could not be decoded."""
    if not is_sound(text):
        message = "its text is not valid in the encoding that it declares, or else in that of --encoding"
        raise InputError("bad_encoding", f"{message}; try --encoding windows-1250 or iso-8859-2")
    return text
