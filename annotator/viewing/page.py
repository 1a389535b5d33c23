"""Self-contained HTML pages. Users' text enters one only through `text`."""

import os
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from annotator.columns import TOKENS
from annotator.errors import UserError
from annotator.names.name import BaseForm
from annotator.plumbing.files import replacing
from annotator.sentences.sentence import Sentence
from annotator.viewing import svg
from annotator.viewing.picture import draw
from annotator.viewing.visible import is_worth_showing, showable, text_of

_STYLE = """
body{font:15px/1.45 Helvetica,Arial,'Liberation Sans',sans-serif;color:#1c2430;background:#fff;
margin:0 auto;padding:24px 32px 64px;max-width:1500px;overflow-wrap:anywhere}
h1{font-size:26px;margin:0 0 4px}h3{font-size:16px;margin:24px 0 4px}
h2{font-size:20px;margin:40px 0 8px;padding-bottom:4px;border-bottom:2px solid #1d4f91}
p{margin:4px 0 10px}a{color:#1d4f91}nav a{margin-right:18px;display:inline-block}
.note,summary{color:#5f6b7a;font-size:13px}summary{cursor:pointer;margin:6px 0}
.warning{background:#fff0dc;border-left:4px solid #b45309;padding:8px 12px}
.wide{overflow-x:auto}.wide svg{display:block}.picture{border:1px solid #dde3ea;border-radius:6px}
table{border-collapse:collapse;font-size:13px;overflow-wrap:break-word}
th,td{padding:3px 10px;text-align:left;border-bottom:1px solid #e8ecf1;vertical-align:top;max-width:60em}
th{color:#5f6b7a;vertical-align:bottom;max-width:9em}
.number{text-align:right;font-variant-numeric:tabular-nums}td.number{white-space:nowrap}
.bar{white-space:nowrap;padding-right:0;font-variant-numeric:tabular-nums}
.bar span{display:inline-block;width:30px;text-align:right;margin-right:5px}
.bar i{display:inline-block;height:10px;background:#7fa8df}
.columns{display:flex;flex-wrap:wrap;gap:0 48px}.columns>*{max-width:100%}
.figures{display:flex;flex-wrap:wrap;gap:12px;margin:16px 0}
.figures div{background:#f3f6fa;border-radius:6px;padding:10px 18px;color:#5f6b7a}
.figures b{display:block;font-size:22px;color:#1c2430}
"""

# No script can run and nothing can be fetched, whatever the corpus holds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

_N_OPEN_ROWS = 15
_NOT_IN_TABLE = ("doc_id", "paragraph", "sentence", "space_after")


class Cell(str):
    """A table cell that is HTML already."""


def text(value: object, limit: int = 1000) -> str:
    """Any value as HTML that shows it and does nothing else."""
    return escape(showable(value, limit))


def note(content: str) -> str:
    """A paragraph in small print."""
    return f'<p class="note">{text(content)}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table. Numbers stand to the right, and so do their headings."""
    rows = list(rows)
    kinds = [isinstance(value, int | float) for value in rows[0]] if rows else [False] * len(header)
    classes = [(' class="number"' if is_number else "") for is_number in kinds]
    names = (text(name, 60).replace("_", "_<wbr>") for name in header)
    headings = "".join(f"<th{kind}>{name}</th>" for name, kind in zip(names, classes, strict=True))
    body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    return f'<div class="wide"><table><thead><tr>{headings}</tr></thead><tbody>{body}</tbody></table></div>'


def folded_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A table whose long tail opens on a click."""
    if len(rows) <= _N_OPEN_ROWS + 5:
        return table(header, rows)
    shown, rest = table(header, rows[:_N_OPEN_ROWS]), table(header, rows[_N_OPEN_ROWS:])
    return f"{shown}<details><summary>{len(rows) - _N_OPEN_ROWS:,} more</summary>{rest}</details>"


def _cell(value: object) -> str:
    if isinstance(value, Cell):
        return value
    if isinstance(value, int | float):
        return f'<td class="number">{f"{value:,}" if isinstance(value, int) else text(value)}</td>'
    return f"<td>{text(value)}</td>"


def sentence_section(sentence: Sentence, remark: str, bases: Sequence[BaseForm]) -> str:
    """A sentence's text, its picture, and its table folded away."""
    picture = draw(sentence, bases)
    image = svg.image(*picture, text_of(sentence), standalone=False)
    names = [name for name in TOKENS.names if name not in _NOT_IN_TABLE and is_worth_showing(sentence, name)]
    rows = zip(*(sentence.column(name) for name in names), strict=True)
    return (
        f"<section><h3>{text(text_of(sentence), 100_000)}</h3>{note(remark)}"
        f'<div class="wide picture" tabindex="0">{image}</div>'
        f"<details><summary>Table</summary>{table(names, rows)}</details></section>"
    )


def page(title: str, body: Iterable[str]) -> str:
    """A whole page under the heading `title`."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{text(title)}</title><style>{_STYLE}{svg.STYLE}</style></head>\n"
        f"<body><h1>{text(title)}</h1>\n" + "\n".join(body) + "\n</body></html>\n"
    )


def target(output: str, suffixes: Sequence[str], option: str = "--output") -> Path:
    """The path to write to, checked before any work is done."""
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise UserError(f"{option} must end in {' or '.join(suffixes)}: {output}")
    if "://" in output or path.is_dir():
        raise UserError(f"{option} must be a local file: {output}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise UserError(f"cannot write in {path.parent}")
    return path


def save(path: Path, content: str) -> None:
    with replacing(path) as partial:
        partial.write_text(content, encoding="utf-8")
