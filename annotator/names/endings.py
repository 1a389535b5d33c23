"""What the nominative of a name may be, by its ending alone."""

import re
from collections.abc import Iterator
from functools import cache

from annotator.names.lexemes import Inflection

_MARKED = re.compile(
    r"(.+?)(?:['’`´](?:a|u|y|owi|e?m|ie|e?go|e?mu|ów|ami|ach)|-(?:a|u|y|owi|i?em|ie|ów|om|ami|ach|ę|ą))"
    r"|(.*[A-ZĄĆĘŁŃÓŚŹŻ]{2}|.+[a-z][A-Z])(?:u|owi|i?em|ie)"
)
_CONSONANT = "[^aeiouyąęó]"

# What stands before the ending, the ending, what may replace it (the likeliest first), cases, genders.
_SINGULAR = f"""
    [vw]i          cia    ć      gen,acc      m1
    [vw]i          ciowi  ć      dat          m1
    [vw]i          ciem   ć      inst         m1
    [vw]i          ciu    ć      loc          m1
    [eo]n          ki     ko,ka  gen          m1
    [eo]n          kę     ko,ka  acc          m1
    [eo]n          ką     ko,ka  inst         m1
    [eo]n          ce     ko,ka  dat,loc      m1
    [iy]           ego    -,e    gen,acc      m1,m3
    [iy]           emu    -,e    dat          m1,m3
    l              ego    i,e,y  gen,acc      m1
    l              emu    i,e,y  dat          m1
    [^iyl]         ego    e,y,é  gen,acc      m1
    [^iyl]         emu    e,y,é  dat          m1
    é              go     -      gen,acc      m1
    é              mu     -      dat          m1
    .[^aeou][iy]   m      -,e    inst,loc     m1,m3
    [kg]           iem    -,o,ie inst         m1,m3
    [aei]          ka     k,c    gen,acc      m1
    [aei]          kiem   k,c    inst         m1
    [aeiou]        ksa    ks,x   gen,acc      m1,m3
    [aeiou]        ksu    ks,x   gen          m3
    [aeiou]        ksem   ks,x   inst         m1,m3
    [aeiou]        ksie   ks,x   loc          m1,m3
    [aeiou]        ksowi  ks,x   dat          m1,m3
    [^i]           em     -,e,o  inst         m1,m3
    .              owi    -,o    dat          m1,m3
    {_CONSONANT}|y a      -,o    gen,acc      m1,m3
    {_CONSONANT}   u      -      gen          m3
    [aeiouy]       niu    ń,nio  loc,voc      m1,m3
    [aeiouy]       nia    ń      gen          m3
    [aeiouy]       niem   ń,n    inst         m3
    [kghjlzcżx]    u      -,o    loc,voc      m1,m3
    .              ście   st,sta loc          m1,m3
    [^sś]          cie    t,to   loc,voc      m1,m3
    .              dzie   d,do   loc,voc      m1,m3
    .              rze    r,ro   loc,voc      m1,m3
    [bfmnpsvwz]    ie     -,o    loc,voc      m1,m3
    [kg]           iej    a      gen,dat,loc  f
    [nwłtdrc]|[cs]z ej     a      gen,dat,loc  f
    [ijl]          i      a      gen,dat,loc  f
    .              ki     ka,ca  gen          f,m1
    g              i      a      gen          f,m1
    [bdfhłmnprstvwzc] y   a      gen          f,m1
    c|[rcs]z|ż     y      a      dat,loc      f
    .              ę      a,o    acc          f,m1
    .              ą      a,o    inst         f,m1
    [kwvn]         ą      a      acc          f
    .              ście   sta    dat,loc      f
    [^ś]           cie    ta     dat,loc      f,m1
    .              dzie   da     dat,loc      f,m1
    .              rze    ra     dat,loc      f,m1
    .              ce     ka,ca  dat,loc      f,m1
    .              dze    ga     dat,loc      f,m1
    [bfmnpsvwz]    ie     a      dat,loc      f,m1
"""
_PLURAL = """
    [sc]|dz        kich   cy     gen,acc,loc  m1
    [sc]|dz        kim    cy     dat          m1
    [sc]|dz        kimi   cy     inst         m1
""" + "".join(
    f"""
    ers            {ending} i    {cases}      m1
    .              {ending} owie {cases}      m1
    [kg]           {ending} i    {cases}      m3
    [cjlżi]|[crs]z {ending} e    {cases}      m3
    [bdfhłmnprstvw]|[^crs]z {ending} y {cases} m3
    """
    for ending, cases in [("ów", "gen,acc"), ("om", "dat"), ("ami", "inst"), ("ach", "loc")]
)

Rule = tuple[str, re.Pattern[str], list[str], frozenset[Inflection]]


def without_marked_ending(form: str) -> str | None:
    """`PiS` for `PiS-u` or `PiSu`, and `Kennedy` for `Kennedy'ego`. None for other forms."""
    if form.isalpha() and form[1:].islower():
        return None
    match = _MARKED.fullmatch(form)
    return match[1] or match[2] if match else None


def guesses(form: str) -> Iterator[tuple[str, frozenset[Inflection], bool]]:
    """Each nominative, the cells in which it has this form, and whether it is the ending's likeliest."""
    for ending, before, replacements, cells in _rules().get(form[-1:], ()):
        stem = form.removesuffix(ending)
        if 2 <= len(stem) < len(form) and before.search(stem[-3:]):
            for replacement in replacements:
                yield stem + replacement, cells, replacement == replacements[0]


@cache
def _rules() -> dict[str, list[Rule]]:
    """By the ending's last letter."""
    rules: dict[str, list[Rule]] = {}
    for number, table in [("sg", _SINGULAR), ("pl", _PLURAL)]:
        for line in filter(str.strip, table.splitlines()):
            before, ending, replacements, cases, genders = line.split()
            cells = [
                Inflection(number, case, gender) for case in cases.split(",") for gender in genders.split(",")
            ]
            rule = (
                ending,
                re.compile(f"(?:{before})$"),
                replacements.replace("-", "").split(","),
                frozenset(cells),
            )
            rules.setdefault(ending[-1], []).append(rule)
    return rules
