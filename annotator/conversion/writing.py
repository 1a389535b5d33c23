"""Writes gold sentences in any treebank format, and says what that format cannot hold."""

from dataclasses import replace
from pathlib import Path

from annotator.conversion import tei
from annotator.errors import UserError
from annotator.layers import COLUMNS, PARTS
from annotator.plumbing import output
from annotator.sentences.sentence import Sentence
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.registry import FORMATS, TreebankWriter
from annotator.trees.entities import respell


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
    writer = FORMATS[format_].writer
    has = {
        layer: sum(getattr(token, first) is not None for one in sentences for token in one.tokens)
        for layer, (first, *_) in COLUMNS.items()
    }
    if writer.tree and not has["spines"] and not any(sentence.phrases for sentence in sentences):
        raise UserError(
            f"{format_} holds constituents, and the input has none: for Polish, add --derive-spines"
        )
    if (format_ == "iob" or entities != "iob2") and not has["entities"]:
        raise UserError("the input has no entities")
    scheme = "pdb" if has["dependencies"] and not has["ud"] else "ud"
    holds = set(writer.holds)
    if writer.has_one_scheme:
        holds.remove("ud" if scheme == "pdb" else "dependencies")
    for layer in [layer for layer in COLUMNS if layer not in holds]:
        findings.count(f"tokens lost their {PARTS[layer].noun}, which {format_} cannot hold", has[layer])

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
    sentences: list[Sentence], writer: TreebankWriter, scheme: str, path: Path, findings: Findings
) -> int:
    n_written = 0
    with output.create(path, output.COMPRESSIONS.get(path.suffix.lower())) as file:
        file.write(writer.header.encode())
        for sentence in sentences:
            with findings.catching(sentence.place):
                if writer.tree:
                    sentence = replace(sentence, id=sentence.id or str(n_written + 1))
                    text = writer.tree(sentence, sentence.phrases or sentence.tree(), n_written + 1)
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
