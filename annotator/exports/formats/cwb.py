"""Corpus Workbench: verticals, the script that indexes them, and macros that search every depth."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from annotator.errors import UserError
from annotator.exports.formats.base import Tally
from annotator.exports.formats.vertical import Regions, Vertical
from annotator.exports.rendering import attributes
from annotator.exports.rendering.spans import SPAN_ATTRIBUTES, Spans
from annotator.plumbing.output import write_text
from annotator.plumbing.strings import join

MOST_SEGMENTS = 2**31 - 2

# cwb-encode has room for 1,024 structural attributes, and takes one for each attribute at each depth.
MOST_FIELDS = 100
MOST_LEVELS = {"c": 160, "ne": 28}

_SCRIPT = """\
#!/usr/bin/env bash
# Indexes the verticals beside this script.  Usage: encode.sh [DATA_FOLDER [REGISTRY_FOLDER]]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${{1:-$here/data}}" "${{2:-$here/registry}}"
data=$(cd "${{1:-$here/data}}" && pwd)
registry=$(cd "${{2:-$here/registry}}" && pwd)
cd "$here"

# cwb-encode keeps the files of every attribute open.
[ "$(ulimit -n)" = unlimited ] || [ "$(ulimit -n)" -ge {open_files} ] || ulimit -n {open_files}

encode() {{
    local name=$1 segments=$2
    # Index files of an earlier run would be taken for those of this one.
    rm -f "$data/$name"/*.{{corpus*,lexicon*,huf*,hcd,crc,crx}}
    mkdir -p "$data/$name"
    xargs cat < "$name.files" | cwb-encode -c utf8 -xsB -d "$data/$name" -R "$registry/$name" \\
        {declarations}
    cwb-makeall -r "$registry" "$name" > /dev/null
    if [ "$(($(wc -c < "$data/$name/word.corpus") / 4))" != "$segments" ]; then
        echo "$name should hold $segments segments, and does not" >&2
        exit 1
    fi
    echo "Indexed $name: $segments segments"
}}

{calls}
"""


class Cwb(Vertical):
    suffix = ".vrt"
    options = ("name", "part-segments")
    document_tag = "text"
    longest_value = 4095
    longest_line = 65_000
    cell_escapes = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
    attribute_escapes = cell_escapes | str.maketrans({'"': "&quot;"})

    def check(self) -> list[str]:
        if len(self.setup.fields) > MOST_FIELDS:
            raise UserError(
                f"the documents have {len(self.setup.fields):,} metadata fields, and Corpus Workbench "
                f"has room for {MOST_FIELDS}: choose some with --fields"
            )
        if self.setup.largest_shard > (self.setup.part_segments or MOST_SEGMENTS):
            raise UserError(
                f"a part holds whole shards, so --part-segments must be at least {self.setup.largest_shard}"
            )
        return []

    def constituent_regions(self, stretches: Spans) -> Regions:
        lost = (stretches.depth >= MOST_LEVELS["c"]) & (np.asarray(stretches.attributes["piece"]) == 1)
        return self._regions(stretches, "c", "constituents", int(lost.sum()))

    def entity_regions(self, spans: Spans) -> Regions:
        return self._regions(spans, "ne", "entities", int((spans.depth >= MOST_LEVELS["ne"]).sum()))

    def _regions(self, spans: Spans, name: str, unit: str, lost: int) -> Regions:
        if lost:
            self.tally.omitted[unit] += lost
            self.tally.notes[
                f"{unit} nested over {MOST_LEVELS[name]} deep, past CWB's limit, have no region"
            ] += lost
            spans = spans.where(spans.depth < MOST_LEVELS[name])
        self.tally.depths |= Counter({name: int(spans.depth.max(initial=0)) + 1})
        return spans, pa.repeat(name, len(spans))

    def set_cells(self, values: pa.Array) -> pa.Array:
        return join("|", values, "|").fill_null("|")

    def finish(self, folder: Path, tally: Tally) -> None:
        calls = []
        for name, files in self._parts(tally.files).items():
            write_text(folder / f"{name}.files", "".join(f"{file}\n" for file in files))
            calls.append(f"encode {name} {sum(tally.files[file] for file in files)}")
        # The first column, `word`, needs no declaration.
        columns = [
            name + ("/" if name in attributes.SETS else "")
            for name in attributes.names(self.setup.layers)[1:]
        ]
        structures = {
            "text": (1, ("id", *self.setup.fields.values())),
            "p": (1, self.setup.paragraph_attributes),
            "s": (1, ("n",)),
        }
        structures |= {name: (levels, SPAN_ATTRIBUTES[name]) for name, levels in tally.depths.items()}
        declarations = [
            " ".join(f"-P {name}" for name in columns[at : at + 6]) for at in range(0, len(columns), 6)
        ]
        declarations += [
            f"-S {name}:{levels - 1}+{'+'.join(own)}" for name, (levels, own) in structures.items()
        ]
        script = _SCRIPT.format(
            open_files=256 + sum(levels * (1 + 3 * len(own)) for levels, own in structures.values()),
            declarations=" \\\n        ".join(declarations),
            calls="\n".join(calls),
        )
        write_text(folder / "encode.sh", script, executable=True)
        write_text(folder / "macros.cqp", _macros(tally.depths))

    def _parts(self, files: dict[str, int]) -> dict[str, list[str]]:
        """Runs of files, each run within the size of one corpus, under the name of that corpus."""
        parts: list[list[str]] = []
        room = 0
        for file, segments in files.items():
            if segments > room:
                parts.append([])
                room = self.setup.part_segments or MOST_SEGMENTS
            parts[-1].append(file)
            room -= segments
        if len(parts) == 1:
            return {self.setup.name: parts[0]}
        return {f"{self.setup.name}_{number}": part for number, part in enumerate(parts, 1)}


def _macros(depths: Counter[str]) -> str:
    """CWB names each depth of nesting apart (`c_cat`, `c_cat1`...), so a search must try them all."""
    macros = []
    for macro, structure, pattern in [
        ("c", "c", '<c_piece{0} = "1"> <c_cat{0} = "$0"> []* </c_cat{0}>'),
        ("piece", "c", '<c_cat{0} = "$0"> []* </c_cat{0}>'),
        ("ne", "ne", '<ne_type{0} = "$0"> []* </ne_type{0}>'),
    ]:
        if options := [pattern.format(level or "") for level in range(depths[structure])]:
            macros.append(f"MACRO {macro}(1)\n(\n    " + "\n  | ".join(options) + "\n)\n;\n")
    return "\n".join(macros)
