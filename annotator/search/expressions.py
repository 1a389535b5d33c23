r"""Regular expressions, from the big engines' dialect (PCRE) to DuckDB's (RE2).

In RE2, `\w`, `\d`, `\s` and `[:alpha:]` know only ASCII, so each is spelt out by Unicode's properties.
"""

import re

from annotator.search.query import QueryError, ValueTest

_WORD = r"\p{L}\p{N}_"
_SPACE = r"\p{Z}\t-\r\x{85}"
_VISIBLE = r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}"

# Each as it would stand between square brackets.
_CLASSES = {
    r"\w": _WORD,
    r"\W": r"\p{M}\p{S}\p{Z}\p{C}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}‿⁀⁔︳︴﹍﹎﹏＿",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": _SPACE,
    r"\S": _VISIBLE + r"\p{Co}",
    "[:word:]": _WORD,
    "[:alpha:]": r"\p{L}",
    "[:^alpha:]": r"\P{L}",
    "[:alnum:]": r"\p{L}\p{N}",
    "[:digit:]": r"\p{Nd}",
    "[:^digit:]": r"\P{Nd}",
    "[:upper:]": r"\p{Lu}",
    "[:^upper:]": r"\P{Lu}",
    "[:lower:]": r"\p{Ll}",
    "[:^lower:]": r"\P{Ll}",
    "[:space:]": _SPACE,
    "[:blank:]": r"\p{Zs}\t",
    "[:punct:]": r"\p{P}$+<=>\^`|~",
    "[:cntrl:]": r"\p{Cc}",
    "[:graph:]": _VISIBLE,
    "[:print:]": _VISIBLE + r"\p{Zs}",
    "[:ascii:]": "[:ascii:]",
    "[:xdigit:]": "[:xdigit:]",
}

_UNSUPPORTED = {
    r"\(\?<?[=!]": "a look-ahead or look-behind",
    r"\(\?>|[*+?]\+": "an atomic group or possessive repeat",
    r"\\[1-9gk]": "a back-reference",
    r"\\[bB]": "a word boundary",
    r"\\C": "a single byte",
    r"\[:\^?\w+:\]": "this class",
}

_PIECE = re.compile(
    r"\\Q.*?(?:\\E|$)|\\[pP](?:\{\^?\w{1,30}\}|\w)|\\.|\[:\^?\w{1,10}:\]|\[\^?\]?|\(\?<?[=!>]|[*+?]\+|.",
    re.DOTALL,
)


def translate(comparison: ValueTest) -> str:
    """What a value must match as a whole."""
    is_plain = comparison.sign == "==" or "l" in comparison.flags
    expression = _quoted(comparison.value) if is_plain else _spelt_out(comparison)
    # A dot takes a line break in a field, which an export would make a space.
    return f"(?si){expression}" if "c" in comparison.flags else f"(?s){expression}"


def _quoted(text: str) -> str:
    return re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", text)


def _spelt_out(comparison: ValueTest) -> str:
    text, place, pieces, in_class = comparison.value, 0, [], False
    while found := _PIECE.match(text, place):
        piece, at = found[0], comparison.value_at + 1 + place
        if in_class and piece[0] in "[(*+?" and not piece.startswith("[:"):
            piece = piece[0]  # Between brackets these are ordinary characters.
        place += len(piece)
        if piece.startswith("[:") and not in_class:
            raise QueryError(f"{piece} must stand between brackets: [{piece}]", at)
        if piece in _CLASSES:
            pieces.append(_CLASSES[piece] if in_class else f"[{_CLASSES[piece]}]")
            continue
        for expression, name in _UNSUPPORTED.items():
            if re.fullmatch(expression, piece):
                raise QueryError(f"{name}, {piece}, is not supported in a regular expression", at)
        if piece.startswith((r"\p", r"\P")) and not in_class:
            piece = f"(?-i:{piece})"  # In PCRE a capital letter stays one, even where case is ignored.
        elif piece[0] == "\\" and not piece[1:].isascii() and len(piece) == 2:
            piece = piece[1]  # PCRE lets any character but an ASCII letter be escaped.
        elif piece[0] == "[" or piece == "]":
            in_class = piece != "]"
        pieces.append(piece)
    return "".join(pieces)
