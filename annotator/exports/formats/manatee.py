"""Manatee, the engine of NoSketch Engine: verticals, the registry file, and the script that indexes them."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from annotator.exports.formats.base import Tally
from annotator.exports.formats.vertical import Regions, Vertical
from annotator.exports.rendering import attributes
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import SPAN_ATTRIBUTES, Spans
from annotator.plumbing.output import write_text
from annotator.plumbing.strings import Lines, Rows, map_labels

# One outermost region holds at most this many of its name, itself included. The next one closes them all.
MOST_REGIONS = 100
_OVERFLOW = "__"

# encodevert stops near 250 million segments unless the attributes have the type for large corpora.
_LARGE = 200_000_000

_SCRIPT = """\
#!/usr/bin/env bash
# Indexes the verticals beside this script into the folder `data`.
set -euo pipefail
cd "$(dirname "$0")"
encodevert -c "$PWD/{name}"
if [ "$(corpinfo -s "$PWD/{name}")" != {segments} ]; then
    echo "{name} should hold {segments} segments, and does not" >&2
    exit 1
fi
echo "Indexed {name}: {segments} segments"
"""


class Manatee(Vertical):
    suffix = ".vert"
    document_tag = "doc"
    longest_value = 32_767
    longest_line = 2**30
    # Manatee decodes no entities, and takes a line for a tag only if it ends like one.
    cell_escapes = str.maketrans(dict[str, str]())
    attribute_escapes = str.maketrans({"\\": "\\\\", '"': '\\"'})

    def constituent_regions(self, stretches: Spans) -> Regions:
        # A structure for each category: under one name, every sentence of some 50 words would pass the limit.
        names = map_labels(stretches.attributes["cat"], lambda cat: "c_" + re.sub(r"[^A-Za-z0-9]+", "_", cat))
        return self._regions(stretches, names)

    def entity_regions(self, spans: Spans) -> Regions:
        self.tally.depths["ne"] = 1
        return self._regions(spans, pa.repeat("ne", len(spans)))

    def _regions(self, spans: Spans, names: pa.Array) -> Regions:
        coded = names.dictionary_encode()
        tiers = _tiers(spans, np.asarray(coded.indices))
        if tiers.any():
            pairs = zip(names.to_pylist(), tiers.tolist(), strict=True)
            moved = [f"{name}{_OVERFLOW}{tier + 1}" if tier else name for name, tier in pairs]
            self.tally.notes.update(
                f"regions that hold {MOST_REGIONS} or more of their own kind went to the structure {name}"
                for name, tier in zip(moved, tiers, strict=True)
                if tier
            )
            names = pa.array(moved)
        self.tally.depths |= Counter(names.unique().to_pylist())
        return spans, names

    def add_spacing(self, lines: Lines, batch: TokenBatch) -> None:
        glued = np.flatnonzero(~batch["space_after"].to_numpy(zero_copy_only=False))
        lines.add(np.setdiff1d(glued, batch.paragraphs.last), "<g/>\n")

    def finish(self, folder: Path, tally: Tally) -> None:
        name = self.setup.name
        write_text(folder / f"{name}.files", "".join(f"{file}\n" for file in tally.files))
        write_text(folder / name, self._registry(sorted(tally.depths)))
        write_text(
            folder / "encode.sh", _SCRIPT.format(name=name, segments=self.setup.segments), executable=True
        )

    def _registry(self, nested: list[str]) -> str:
        is_large = self.setup.segments > _LARGE
        lines = [f'NAME "{self.setup.name}"', 'PATH "./data/"', 'ENCODING "UTF-8"', 'LOCALE "pl_PL.UTF-8"']
        lines += [
            f'VERTICAL "|xargs cat < {self.setup.name}.files"',
            'LANGUAGE "Polish"',
            "DEFAULTATTR word",
            "",
        ]
        for name in attributes.names(self.setup.layers):
            settings = ["MULTIVALUE yes", 'MULTISEP "|"'] if name in attributes.SETS else []
            lines += _block(f"ATTRIBUTE {name}", settings + (['TYPE "FD_FGD"'] if is_large else []))
        # NoSketch Engine's simple search looks for these two.
        for name, source in {"lc": "word", "lemma_lc": "lemma"}.items():
            if source in attributes.names(self.setup.layers):
                settings = ["DYNAMIC utf8lowercase", "DYNLIB internal", 'ARG1 "C"', "FUNTYPE s"]
                lines += _block(
                    f"ATTRIBUTE {name}", [*settings, f"FROMATTR {source}", "DYNTYPE index", "TRANSQUERY yes"]
                )
        structures = {
            "doc": ["id", *self.setup.fields.values()],
            "p": [*self.setup.paragraph_attributes],
            "s": ["n"],
            "g": [],
        }
        structures |= {name: [*SPAN_ATTRIBUTES["c" if name[0] == "c" else "ne"]] for name in nested}
        for name, own in structures.items():
            settings = (["NESTED yes"] if name in nested else []) + (['TYPE "map64"'] if is_large else [])
            settings += ["DISPLAYTAG 0", 'DISPLAYBEGIN "_EMPTY_"'] if name == "g" else []
            lines += _block(f"STRUCTURE {name}", settings + [f"ATTRIBUTE {attribute}" for attribute in own])
        return "\n".join(lines) + "\n"


def _block(heading: str, settings: list[str]) -> list[str]:
    return [f"{heading} {{", *(f"    {setting}" for setting in settings), "}"] if settings else [heading]


def _tiers(spans: Spans, kinds: np.ndarray) -> Rows:
    """0 for a region within the limit. One that holds too many of its kind moves up until it does not."""
    tiers = np.zeros(len(spans), np.intp)
    stride = int(spans.last.max(initial=0)) + 1
    # In this order, the regions inside a region follow it directly.
    crowded = np.argsort(kinds, kind="stable")
    while len(crowded):
        offsets = kinds[crowded].astype(np.intp) * stride
        ends = np.searchsorted(offsets + spans.first[crowded], offsets + spans.last[crowded], side="right")
        crowded = crowded[ends - np.arange(len(crowded)) > MOST_REGIONS]
        tiers[crowded] += 1
    return tiers
