"""Writes gold sentences in any treebank format, and says what that format cannot hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from annotator.conversion import tei
from annotator.errors import UserError
from annotator.exports import output
from annotator.treebanks import alpino, brackets, columns, conllu_writer, edges, negra, tiger
from annotator.treebanks.findings import Findings
from annotator.treebanks.sentence import Sentence
from annotator.trees.entities import respell
from annotator.trees.hybrid import Node

_LAYERS = {
    "lemma": "lemma",
    "tag": "tag",
    "upos": "UPOS",
    "feats": "features",
    "head": "head",
    "ud_head": "head in UD",
    "spine": "spine",
    "ne": "entity label",
}


@dataclass(frozen=True)
class Writer:
    holds: tuple[str, ...]
    """Of `_LAYERS`. `arcs` is whichever dependency layer fills HEAD and DEPREL."""
    tree: Callable[[Sentence, Node, int], str] | None = None
    tokens: Callable[[Sentence, str], str] | None = None
    header: str = ""
    footer: str = ""


_TREES = ("tag", "head", "spine")
WRITERS = {
    "conllu": Writer(tuple(_LAYERS), tokens=conllu_writer.write),
    "conllup": Writer(
        tuple(_LAYERS),
        tokens=lambda sentence, scheme: conllu_writer.write(sentence, scheme, plus=True),
        header=conllu_writer.PLUS_HEADER,
    ),
    "conllx": Writer(("lemma", "tag", "upos", "feats", "arcs"), tokens=columns.write_conllx),
    "iob": Writer(("ne",), tokens=lambda sentence, _: columns.write_iob(sentence)),
    "tiger": Writer((*_TREES, "lemma"), tiger.write, header=tiger.HEADER, footer=tiger.FOOTER),
    "negra": Writer((*_TREES, "lemma"), negra.write, header=negra.HEADER),
    "discbracket": Writer(_TREES, brackets.write_discbracket),
    "penn": Writer(_TREES, brackets.write_penn),
    "alpino": Writer((*_TREES, "lemma"), alpino.write, header=alpino.HEADER, footer=alpino.FOOTER),
    "tei": Writer(tei.COLUMNS),
}


def write_treebank(
    sentences: list[Sentence],
    format_: str,
    target: Path,
    findings: Findings,
    *,
    entities: str = "iob2",
    overwrite: bool = False,
) -> int:
    """Returns the number of sentences written. The file or folder takes its name only once it is whole."""
    writer = WRITERS[format_]
    has = {
        name: sum(getattr(token, name) is not None for one in sentences for token in one.tokens)
        for name in _LAYERS
    }
    if writer.tree and not has["spine"] and not any(sentence.phrases for sentence in sentences):
        raise UserError(
            f"{format_} holds constituents, and the input has none: for Polish, add --derive-spines"
        )
    if (format_ == "iob" or entities != "iob2") and not has["ne"]:
        raise UserError("the input has no entities")
    scheme = "pdb" if has["head"] and not has["ud_head"] else "ud"
    holds = [{"pdb": "head", "ud": "ud_head"}[scheme] if name == "arcs" else name for name in writer.holds]
    for name in [name for name in _LAYERS if name not in holds]:
        findings.count(f"tokens lost their {_LAYERS[name]}, which {format_} cannot hold", has[name])

    with output.staging(target) as folder:
        staged = folder / f"whole{target.suffix}"
        if format_ == "tei":
            staged.mkdir()
            tei.write_tei(sentences, staged)
            output.write_manifest(staged, {"format": format_})
            n_written = len(sentences)
        else:
            if entities != "iob2":
                sentences = [_respelt(sentence, entities) for sentence in sentences]
            n_written = _write_file(sentences, writer, scheme, staged, findings)
        if n_written:
            output.publish(staged, target, overwrite=overwrite)
    return n_written


def _write_file(
    sentences: list[Sentence], writer: Writer, scheme: str, path: Path, findings: Findings
) -> int:
    n_written = 0
    with output.create(path, output.COMPRESSIONS.get(path.suffix.lower())) as file:
        file.write(writer.header.encode())
        for sentence in sentences:
            with findings.catching(sentence.place):
                if writer.tree:
                    sentence = replace(sentence, id=sentence.id or str(n_written + 1))
                    text = writer.tree(sentence, sentence.phrases or edges.tree(sentence), n_written + 1)
                else:
                    assert writer.tokens
                    text = writer.tokens(sentence, scheme)
                file.write(text.encode())
                n_written += 1
        file.write(writer.footer.encode())
    return n_written


def _respelt(sentence: Sentence, spelling: str) -> Sentence:
    labels = respell(sentence.column("ne"), spelling)
    return replace(
        sentence,
        tokens=[replace(token, ne=label) for token, label in zip(sentence.tokens, labels, strict=True)],
    )
