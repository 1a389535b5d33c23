"""Spacing for treebanks that record none. The network sees spacing, so they get the usual kind."""

from annotator.sentences.sentence import Token

_CLOSING = frozenset([*".,;:!?)]”»…%", "..."])
_OPENING = frozenset("([„«")


def guess_spacing(tokens: list[Token]) -> None:
    in_quotes = False
    for previous, token in zip([Token(""), *tokens], tokens, strict=False):
        is_quote = token.form == '"'
        in_quotes ^= is_quote
        is_ending = (token.tag or "").startswith("aglt") or (
            token.form == "by" and (previous.tag or "").startswith("praet")
        )
        is_compound = token.form == "-" and previous.tag == "adja"
        if token.form in _CLOSING or is_ending or is_compound or (is_quote and not in_quotes):
            previous.space_after = False
        if token.form in _OPENING or is_compound or (is_quote and in_quotes):
            token.space_after = False
