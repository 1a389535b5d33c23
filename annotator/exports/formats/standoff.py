"""The layer files of the TEI export, each rendered for a whole batch and then cut between documents."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.exports.formats import mtas
from annotator.exports.formats.markup import Xml, numbered, segment_ids
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import Constituents, Spans, entities
from annotator.plumbing.strings import Lines, Part, Rows, join, join_groups, join_present, map_labels, only
from annotator.treebanks.formats.markup import DECLARATION

TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"

_OPENING = (
    f'{DECLARATION}<teiCorpus xmlns="{TEI_NAMESPACE}" xmlns:xi="http://www.w3.org/2001/XInclude" '
    'xmlns:nkjp="http://www.nkjp.pl/ns/1.0">\n<TEI>\n<xi:include href="header.xml"/>\n<text>\n<body>\n'
)
_CLOSING = "</body>\n</text>\n</TEI>\n</teiCorpus>\n"
_MORPHOSYNTAX = "ann_morphosyntax.xml#morph_"


class Layers:
    """Takes a shard's batches in order, since a paragraph may go on from one to the next."""

    def __init__(self, format_: Xml) -> None:
        self._format = format_
        self._paragraph_start = 0
        self._written_up_to = 0
        self._space_before = True

    def render(self, batch: TokenBatch) -> dict[str, Lines]:
        layers = self._format.setup.layers
        named = entities(batch)
        nodes = Constituents(batch) if {"head", "spine"} <= layers else None
        targets = segment_ids(batch, _MORPHOSYNTAX, "-seg")
        segmentation = (batch.rows, self._segmentation(batch))
        morphosyntax = (batch.rows, self._morphosyntax(batch))
        files = {
            "text.xml": self._text(batch),
            "ann_segmentation.xml": _file(batch, "segm", None, segmentation),
            "ann_morphosyntax.xml": _file(batch, "morph", "ann_segmentation.xml#segm_", morphosyntax),
        }
        if "ne" in layers:
            files["ann_named.xml"] = _file(batch, "named", _MORPHOSYNTAX, self._named(batch, named, targets))
        if nodes:
            files["ann_groups.xml"] = _file(
                batch, "groups", _MORPHOSYNTAX, self._groups(batch, nodes, targets)
            )
        if {"head", "ud_head"} & layers:
            files["ann_dependencies.xml"] = _file(batch, "dep", _MORPHOSYNTAX, *self._links(batch, targets))
        indexed = mtas.sentences(self._format, batch, nodes.stretches() if nodes else None, named)
        files[mtas.FILE] = _file(batch, "mtas", None, *indexed, speakers=self._format.speakers(batch))
        return files

    def _text(self, batch: TokenBatch) -> Lines:
        """A paragraph is the untouched text from its first segment to its last."""
        lines = Lines()
        lines.add(batch.documents.first, _OPENING + '<div xml:id="txt_1-div">\n')
        opening = batch.paragraphs.first
        tags = numbered(batch, "paragraph", opening, '<ab xml:id="txt_1.{}-ab"')
        lines.add(opening, join(tags, self._format.speakers(batch, "n"), ">"))
        firsts = np.union1d(opening, np.zeros(1, np.intp))
        starts, ends = (
            batch.numbers("start")[firsts],
            batch.numbers("end")[np.append(firsts[1:], len(batch)) - 1],
        )
        if 0 not in opening:
            starts[0] = self._written_up_to
        self._written_up_to = ends[-1]
        ranges = zip(batch.documents_at(firsts), starts, ends, strict=True)
        lines.add(firsts, [self._format.escape(document.text[start:end]) for document, start, end in ranges])
        lines.add(batch.paragraphs.last, "</ab>\n")
        lines.add(batch.documents.last, "</div>\n" + _CLOSING)
        return lines

    def _segmentation(self, batch: TokenBatch) -> pa.Array:
        starts, opening = batch.numbers("start"), batch.paragraphs.first
        origins = np.append(self._paragraph_start, starts[opening])[
            np.searchsorted(opening, batch.rows, "right")
        ]
        self._paragraph_start = origins[-1]
        span = join(batch["paragraph"], "-ab,", starts - origins, ",", batch.numbers("end") - starts)
        spaces = np.append(self._space_before, batch["space_after"].to_numpy(zero_copy_only=False))
        self._space_before = spaces[-1]
        spaces[opening] = True
        self._no_space_before = ~spaces[:-1]
        return join_present(
            join('<seg corresp="text.xml#string-range(txt_1.', span, ')"'),
            only(self._no_space_before, ' nkjp:nps="true"'),
            segment_ids(batch, ' xml:id="segm_', '-seg"/>\n'),
        )

    def _morphosyntax(self, batch: TokenBatch) -> pa.Array:
        ids, escape = segment_ids(batch, ""), self._format.escape
        lemmas = self._format.escape_column(batch["lemma"].fill_null(""))
        tags = batch["tag"].fill_null("")
        pos = map_labels(tags, lambda tag: escape(tag.partition(":")[0]))
        morphology = map_labels(tags, lambda tag: escape(tag.partition(":")[2]))
        analysis = join(
            join('<f name="interps"><fs type="lex" xml:id="morph_', ids, '-lex">'),
            join(_string("base", lemmas), _symbol("ctag", pos)),
            join(
                '<f name="msd"><symbol value="', morphology, '" xml:id="morph_', ids, '-msd"/></f></fs></f>'
            ),
            join('<f name="disamb"><fs type="tool_report"><f fVal="#morph_', ids, '-msd" name="choice"/>'),
            _string("interpretation", join(lemmas, ":", map_labels(tags, escape))),
            "</fs></f>",
        )
        return join_present(
            join('<seg corresp="ann_segmentation.xml#segm_', ids, '-seg" xml:id="morph_', ids, '-seg">'),
            join('<fs type="morph">', _string("orth", self._format.escape_column(batch["token"]))),
            only(self._no_space_before, '<f name="nps"><binary value="true"/></f>'),
            only(pc.or_(batch["lemma"].is_valid(), batch["tag"].is_valid()), analysis),
            "</fs></seg>\n",
        )

    def _named(self, batch: TokenBatch, spans: Spans, targets: pa.Array) -> tuple[Rows, list[str]]:
        """An entity points to the entities directly inside it and to its other segments."""
        rows = zip(spans.first.tolist(), spans.last.tolist(), spans.depth.tolist(), strict=True)
        places = segment_ids(batch, "named_").take(spans.first).to_pylist()
        ids = {
            (first, depth): (f"{place}_n{depth + 1}", last)
            for (first, last, depth), place in zip(rows, places, strict=True)
        }
        segments, forms, spaces = (
            values.to_pylist() for values in (targets, batch["token"], batch["space_after"])
        )
        found = []
        values = pa.table(spans.attributes).to_pylist()
        for ((first, depth), (id_, last)), own in zip(ids.items(), values, strict=True):
            pointers, row = [], first
            while row <= last:
                target, row = ids.get((row, depth + 1), (segments[row], row))
                pointers.append(f'<ptr target="{target}"/>')
                row += 1
            type_, _, subtype = self._format.escape(own["type"]).partition(".")
            orth = "".join(
                forms[row] + (" " if spaces[row] and row < last else "") for row in range(first, last + 1)
            )
            features = f'<f name="type"><symbol value="{type_}"/></f>'
            features += f'<f name="subtype"><symbol value="{subtype}"/></f>' if subtype else ""
            features += f'<f name="orth"><string>{self._format.escape(orth)}</string></f>'
            if "base" in own:
                features += f'<f name="base"><string>{self._format.escape(own["base"])}</string></f>'
            if own.get("derived") == "yes":
                features += '<f name="derived"><binary value="true"/></f>'
            found.append(f'<seg xml:id="{id_}"><fs type="named">{features}</fs>{"".join(pointers)}</seg>\n')
        return spans.first, found

    def _groups(self, batch: TokenBatch, nodes: Constituents, targets: pa.Array) -> tuple[Rows, pa.Array]:
        """A constituent points to its children, so a discontinuous one is still one element."""
        ids = join("groups_", batch["sentence"].take(nodes.head), "-s_g", nodes.number)
        parents = np.concatenate([nodes.parent, nodes.segment_parent])
        order = np.lexsort((np.concatenate([nodes.head, batch.rows]), parents))
        order = order[parents[order] >= 0]
        children = join('<ptr target="', pa.concat_arrays([ids, targets]).take(order), '"/>')
        return nodes.head, join(
            join('<seg xml:id="', ids, '"><fs type="group">'),
            _symbol("type", self._format.escape_labels(nodes.category)),
            _symbol("relation", self._format.escape_labels(nodes.relation)).fill_null(""),
            join('<f name="synh" fVal="', targets.take(nodes.head), '"/></fs>'),
            join_groups(children, np.searchsorted(parents[order], np.arange(len(ids)))),
            "</seg>\n",
        )

    def _links(self, batch: TokenBatch, targets: pa.Array) -> list[tuple[Rows, pa.Array]]:
        """From the head to the dependent. The root's head is the sentence."""
        found = []
        for scheme, prefix in {"pdb": "", "ud": "ud_"}.items():
            if f"{prefix}head" in self._format.setup.layers:
                heads = batch.head_rows(f"{prefix}head")
                sentences = join(_MORPHOSYNTAX, batch["sentence"], "-s")
                sources = pc.if_else(heads < 0, sentences, targets.take(np.maximum(heads, 0)))
                labels = self._format.escape_labels(batch[f"{prefix}relation"].fill_null("dep"))
                links = join(
                    f'<link type="{scheme}" n="', labels, '" target="', sources, " ", targets, '"/>\n'
                )
                found.append((batch.rows, links))
        return found


def _file(
    batch: TokenBatch,
    layer: str,
    below: str | None,
    *contents: tuple[Rows, pa.Array | list[str] | str],
    speakers: Part = "",
) -> Lines:
    """Contents inside the paragraphs and sentences that every layer repeats, pointing to the layer below."""
    lines = Lines()
    lines.add(batch.documents.first, _OPENING)
    for column, tag, bounds in [("paragraph", "p", batch.paragraphs), ("sentence", "s", batch.sentences)]:
        corresp = f' corresp="{below}{{}}-{tag}"' if below else ""
        if layer == "segm" and tag == "p":
            corresp = ' corresp="text.xml#txt_1.{}-ab"'
        opening = f'<{tag}{corresp} xml:id="{layer}_{{}}-{tag}"'
        tags = numbered(batch, column, bounds.first, opening)
        lines.add(bounds.first, join(tags, speakers if tag == "p" else "", ">\n"))
    for rows, text in contents:
        lines.add(rows, text)
    lines.add(batch.sentences.last, "</s>\n")
    lines.add(batch.paragraphs.last, "</p>\n")
    lines.add(batch.documents.last, _CLOSING)
    return lines


def _string(name: str, values: pa.Array) -> pa.Array:
    return join(f'<f name="{name}"><string>', values, "</string></f>")


def _symbol(name: str, values: pa.Array) -> pa.Array:
    return join(f'<f name="{name}"><symbol value="', values, '"/></f>')
