"""Writes gold sentences in any treebank format, and says what that format cannot hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from annotator.errors import UserError
from annotator.layers import COLUMNS, PARTS
from annotator.plumbing import output
from annotator.sentences.sentence import Sentence
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.base import TreebankFormat, find_format
from annotator.trees.entities import respell

_SENTENCES_AT_ONCE = 1000


def write_treebank(
    sentences: list[Sentence],
    format_: str,
    target: Path,
    findings: Findings,
    *,
    entities: str = "iob2",
    overwrite: bool = False,
    write_folder: Callable[[list[Sentence], Path], None] | None = None,
) -> int:
    """Returns the number of sentences written. The file or folder takes its name only once it is whole.

    `write_folder` is for a format that only an export can write.
    """
    writer = find_format(format_)
    has = {
        layer: sum(getattr(token, first) is not None for one in sentences for token in one.tokens)
        for layer, (first, *_) in COLUMNS.items()
    }
    if writer.write_tree and not has["spines"] and not any(sentence.phrases for sentence in sentences):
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
        if write_folder:
            staged.mkdir()
            write_folder(sentences, staged)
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
    sentences: list[Sentence], format_: TreebankFormat, scheme: str, path: Path, findings: Findings
) -> int:
    n_written = 0
    with output.create(path, output.COMPRESSIONS.get(path.suffix.lower())) as file:
        file.write(format_.header.encode())
        for text in _texts(sentences, format_, scheme, findings):
            file.write(text.encode())
            n_written += 1
        file.write(format_.footer.encode())
    return n_written


def _texts(
    sentences: list[Sentence], format_: TreebankFormat, scheme: str, findings: Findings
) -> Iterator[str]:
    if format_.write_tokens:
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            yield from format_.write_tokens(sentences[first : first + _SENTENCES_AT_ONCE], scheme, findings)
        return
    assert format_.write_tree
    number = 1
    for sentence in sentences:
        with findings.catching(sentence.place):
            sentence = replace(sentence, id=sentence.id or str(number))
            yield format_.write_tree(sentence, sentence.phrases or sentence.tree(), number)
            number += 1


def _respelt(sentence: Sentence, spelling: str) -> Sentence:
    labels = respell(sentence.column("ne"), spelling)
    return replace(
        sentence,
        tokens=[replace(token, ne=label) for token, label in zip(sentence.tokens, labels, strict=True)],
    )
