"""Stand-off TEI in the style of NKJP: a folder for each text, and in it a file for each layer."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from annotator.exports.formats import mtas
from annotator.exports.formats.base import Tally
from annotator.exports.formats.markup import Xml
from annotator.exports.formats.standoff import TEI_NAMESPACE, Layers
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.survey import DocumentRow
from annotator.plumbing.output import write_text
from annotator.plumbing.strings import Written
from annotator.treebanks.formats.markup import DECLARATION

# TEI's own elements for the commonest fields, under the names that corpora give them.
_BIBLIOGRAPHY = {"title": "title", "author": "author", "publisher": "publisher", "pubplace": "pubPlace"}
_BIBLIOGRAPHY |= dict.fromkeys(("date", "published", "year"), "date")


class Tei(Xml):
    needs_text = True

    def write(self, batches: Iterable[TokenBatch], stem: Path) -> None:
        layers = Layers(self)
        number, folder = self.before["documents"], stem
        for batch in batches:
            runs = batch.document_runs
            files = {name: lines.split(runs) for name, lines in layers.render(batch).items()}
            self._reconcile({name: Written(b"".join(texts)) for name, texts in files.items()})
            opening = set(batch.documents.first.tolist())
            for run, (row, document) in enumerate(zip(runs.tolist(), batch.documents_at(runs), strict=True)):
                if row in opening:
                    number += 1
                    folder = self._open_text(stem.parent, number, document)
                for name, texts in files.items():
                    with (folder / name).open("ab") as file:
                        file.write(texts[run])

    def _open_text(self, root: Path, number: int, document: DocumentRow) -> Path:
        # The number keeps the input's order, and keeps apart ids that differ only in what a name cannot hold.
        folder = root / f"{number:09d}-{re.sub(r'[^A-Za-z0-9_-]+', '_', document.id)[:64]}"
        folder.mkdir()
        (folder / "header.xml").write_bytes(self._header(document).encode())
        fields = {"id": document.id, **dict(self.metadata(document))}
        (folder / "doc.json").write_bytes(json.dumps(fields).encode() + b"\n")
        return folder

    def _header(self, document: DocumentRow) -> str:
        bibliography = [f'<idno type="doc_id">{self.escape(document.id)}</idno>']
        title = document.id
        for name, value in self.metadata(document):
            if not value.strip():
                continue
            element = _BIBLIOGRAPHY.get(name.removeprefix("meta_"), "note")
            bibliography.append(f'<{element} n="{name}">{self.escape(value)}</{element}>')
            if element == "title":
                title = value
        return "\n".join(
            [
                f'{DECLARATION}<teiHeader xmlns="{TEI_NAMESPACE}">\n<fileDesc>',
                f"<titleStmt><title>{self.escape(title)}</title></titleStmt>",
                "<publicationStmt><p>Annotated automatically.</p></publicationStmt>",
                "<sourceDesc>\n<bibl>",
                *bibliography,
                "</bibl>\n</sourceDesc>\n</fileDesc>\n</teiHeader>\n",
            ]
        )

    def _reconcile(self, files: dict[str, Written]) -> None:
        """Each unit stands in several files, and counts only as often as the poorest of them has it."""
        found = {unit: [count] for unit, count in mtas.count(files[mtas.FILE]).items()}
        found["paragraphs"].append(files["text.xml"].starting("<ab "))
        for name, unit in [
            ("ann_segmentation.xml", "segments"),
            ("ann_morphosyntax.xml", "segments"),
            ("ann_groups.xml", "constituents"),
            ("ann_named.xml", "entities"),
        ]:
            if name in files:
                found[unit].append(files[name].starting("<seg "))
                found["sentences"].append(files[name].starting("<s "))
        self.tally.counts.update({unit: min(counts) for unit, counts in found.items()})

    def finish(self, folder: Path, tally: Tally) -> None:
        write_text(folder / "mtas.xml", mtas.mapping(self.setup.layers))
