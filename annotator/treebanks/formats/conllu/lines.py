"""The word lines of CoNLL-U, from columns of the token table. Exports and treebanks both use it."""

import re
import unicodedata
from functools import partial
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from annotator.plumbing.strings import Part, join, join_present, map_labels, mend, only, strings

# A form or lemma of Latin letters and plain punctuation needs no closer look.
_UNUSUAL = r"[^!-~¡-ſ‐-‧]|^$"


def cells(values: pa.Array) -> pa.Array:
    """Forms or lemmas as the validator accepts them."""
    return mend(values, _UNUSUAL, nearest_cell)


def readable(values: pa.Array) -> pa.Array:
    """Text for MISC, percent-encoded except for its words and the single spaces between them."""
    unusual = re.compile(r"[^\w'. -]|(?<!\S) | $")
    return mend(
        values, r"[^\pL\d'. -]|  |^ | $", partial(unusual.sub, lambda match: quote(match[0], safe=""))
    )


def word_lines(
    rows: pa.RecordBatch,
    forms: pa.Array,
    scheme: str,
    *,
    entities: pa.Array,
    spacing: pa.Array,
    other: pa.Array | None = None,
    end: Part = "\n",
) -> pa.Array:
    """`scheme` says which dependencies fill HEAD and DEPREL, and `forms` are the tokens' `cells`.

    The rest go into MISC where they are not null: `entities` are labels, and `spacing` and `other` are
    items that end with a bar.
    """
    main, second, key = ("ud_", "", "Pdb") if scheme == "ud" else ("", "ud_", "Ud")
    lemmas = cells(rows["lemma"])
    # A lemma `_` would read as no lemma, except under the form `_`.
    blank = pc.and_(pc.equal(lemmas, "_"), pc.not_equal(forms, "_"))
    misc = misc_cells(
        join(_pair("Attach", rows["attach_to"], end=":"), rows["attach_height"], "|"),
        _exact("ExactForm", rows["token"], pc.not_equal(forms, rows["token"])),
        _exact("ExactLemma", rows["lemma"], pc.or_(blank, pc.not_equal(lemmas, rows["lemma"]))),
        map_labels(entities, lambda label: f"NE={_escape(label.replace('|', ','))}|"),
        join("Normal=", readable(only(pc.not_equal(rows["normal"], rows["token"]), rows["normal"])), "|"),
        join(f"{key}Head=", rows[f"{second}head"], "|"),
        _pair(f"{key}Rel", rows[f"{second}relation"]),
        spacing,
        _pair("Spine", rows["spine"]),
        *([] if other is None else [other]),
    )
    labels = [rows[name] for name in ("upos", "tag", "feats", f"{main}head", f"{main}relation")]
    filled = (strings(column).fill_null("_") for column in (lemmas, *labels))
    middle = (part for column in filled for part in ("\t", column))
    return join(rows["position"], "\t", forms, *middle, "\t_\t", misc, end)


def nearest_cell(value: str) -> str:
    """The nearest text that the validator accepts as a form or lemma."""
    if value.isalpha() and unicodedata.is_normalized("NFC", value):
        return value
    value = " ".join(re.sub(r"[\x00-\x08\x0e-\x1b\x7f\ufffd]", "?", value).split()) or "?"
    # A leading mark would combine with the previous segment in `# text`, which must be in NFC.
    is_mark = unicodedata.category(value[0]).startswith("M")
    return unicodedata.normalize("NFC", "◌" + value if is_mark else value)


def _escape(value: str) -> str:
    return value.replace("\\", "\\\\").replace("|", "\\p")


def _pair(key: str, labels: pa.Array, end: str = "|") -> pa.Array:
    return map_labels(labels, lambda label: f"{key}={_escape(label)}{end}" if label else None)


def _exact(key: str, values: pa.Array, differs: pa.Array) -> pa.Array:
    return map_labels(only(differs, values), lambda value: f"{key}={quote(value, safe='')}|")


def misc_cells(*items: pa.Array) -> pa.Array:
    """Each item is null or ends with a bar."""
    misc = pc.ascii_rtrim(join_present(*items), "|")
    return pc.if_else(pc.equal(misc, ""), "_", misc)
