"""Reads NKJP's stand-off TEI: a folder for each text, and in it a file for each layer."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TREE_LAYERS, TreebankFormat
from annotator.treebanks.formats.markup import XML_ID, elements, required
from annotator.trees.entities import Entity, to_labels

MORPHOSYNTAX = "ann_morphosyntax.xml"
GAPS = "discontinuous entities widened to run from their first token to their last"

Entities = dict[str, tuple[str, list[str]]]
"""By id, an entity's type and the ids of the segments and entities that it points to."""


def read(file: File, findings: Findings) -> Iterator[Sentence]:
    """`file` is a text's morphosyntax. Its entities and dependencies come from the files beside it."""
    named, dependencies = file.beside("ann_named.xml"), file.beside("ann_dependencies.xml")
    entities = _entities(named) if named else None
    links: dict[str, list[tuple[str, str, str | None]]] = {}
    for link in elements(dependencies, "link") if dependencies else ():
        head, _, dependent = link.get("target", "").partition(" ")
        links.setdefault(_id(dependent), []).append((link.get("type", ""), _id(head), link.get("n")))
    document, paragraph = Path(file.name).resolve().parent.name, None
    for number, element in enumerate(elements(file, "s")):
        id_ = element.get(XML_ID, str(number + 1))
        sentence = Sentence(id=f"{document}/{id_}", document=document, place=file.place(id_))
        sentence.starts_document = number == 0
        sentence.starts_paragraph = element.getparent() is not paragraph
        paragraph = element.getparent()
        with findings.catching(sentence.place):
            segments = list(element.iter("{*}seg"))
            if not segments:
                raise ValueError("it has no segment")
            sentence.tokens = [_token(segment) for segment in segments]
            for token, following in zip(sentence.tokens, segments[1:], strict=False):
                token.space_after = following.find(".//{*}f[@name='nps']/{*}binary[@value='true']") is None
            indices = {required(segment, XML_ID): index for index, segment in enumerate(segments)}
            if entities is not None:
                _add_entities(sentence, indices, entities.get(id_, {}), findings)
            for segment, token in zip(indices, sentence.tokens, strict=True):
                for scheme, head, relation in links.get(segment, ()):
                    prefix = "ud_" if scheme == "ud" else ""
                    setattr(token, f"{prefix}head", indices.get(head, -1) + 1)
                    setattr(token, f"{prefix}relation", relation)
            yield sentence


def _id(pointer: str) -> str:
    return pointer.rpartition("#")[2]


def _feature(element: etree._Element, name: str) -> str | None:
    value = element.find(f".//{{*}}f[@name='{name}']/*")
    return None if value is None else value.get("value", value.text)


def _token(segment: etree._Element) -> Token:
    if not (form := _feature(segment, "orth")):
        raise ValueError(f"the segment on line {segment.sourceline} has no orth")
    chosen = _feature(segment, "interpretation") or ""
    # A lemma may hold colons too, so the listed lemmas tell where it ends.
    bases = [item.text or "" for item in segment.iterfind(".//{*}f[@name='base']/{*}string")]
    fitting = [base for base in bases if chosen.startswith(f"{base}:")]
    lemma = max(fitting, key=len, default=chosen[:1] + chosen[1:].partition(":")[0])
    return Token(form, lemma=lemma or None, tag=chosen[len(lemma) + 1 :].rstrip(":") or None)


def _entities(file: File) -> dict[str, Entities]:
    """For each sentence of the morphosyntax."""
    found: dict[str, Entities] = {}
    for sentence in elements(file, "s"):
        own = found.setdefault(_id(sentence.get("corresp", "")), {})
        for entity in sentence.iter("{*}seg"):
            type_ = ".".join(filter(None, (_feature(entity, "type"), _feature(entity, "subtype"))))
            own[entity.get(XML_ID, "")] = type_, [_id(ptr.get("target", "")) for ptr in entity.iter("{*}ptr")]
    return found


def _add_entities(
    sentence: Sentence, indices: dict[str, int], entities: Entities, findings: Findings
) -> None:
    spans = []
    for id_, (type_, targets) in entities.items():
        reached = list(targets)
        for target in reached:
            if target == id_ or not (target in entities or target in indices):
                raise ValueError(f"the entity {id_} points to {target}, which is not a part of it here")
            reached += [inner for inner in entities.get(target, ("", []))[1] if inner not in reached]
        tokens = {indices[target] for target in reached if target in indices}
        if not tokens or not type_:
            raise ValueError(f"the entity {id_} has no type or no segment")
        findings.count(GAPS, max(tokens) - min(tokens) >= len(tokens))
        # Of two over the same tokens, the one that reaches more stands outside.
        spans.append(Entity(min(tokens), max(tokens) + 1, type_, depth=-len(reached)))
    for token, label in zip(sentence.tokens, to_labels(spans, len(indices)), strict=True):
        token.ne = label


TEI = TreebankFormat(read, (*TREE_LAYERS, "lemma", "ud", "entities"), xml_roots=("teiCorpus", "TEI"))
