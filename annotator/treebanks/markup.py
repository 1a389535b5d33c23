"""Text inside XML."""

import re

_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser turns a raw tab or line break in an attribute into a space, and a raw CR anywhere into LF.
_REFERENCES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}
_SPECIAL = re.compile(f"[{''.join(_REFERENCES)}]")

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
REPLACED = "control characters that XML cannot hold were replaced by U+FFFD"


def escape(value: str) -> str:
    """For content and attributes alike. Parsed back, it has the same length, so offsets hold."""
    return _SPECIAL.sub(lambda match: _REFERENCES[match[0]], _UNWRITABLE.sub("\ufffd", value))


def count_unwritable(value: str) -> int:
    return len(_UNWRITABLE.findall(value))
