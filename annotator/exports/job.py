"""An export from start to end: survey the shards, write them, reconcile the counts, publish."""

import difflib
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from pkgutil import resolve_name

import pyarrow as pa

from annotator.corpus import layout
from annotator.corpus.reader import Corpus, Shard
from annotator.corpus.tables import TABLES
from annotator.errors import UserError
from annotator.exports import FORMATS
from annotator.exports.choice import Choice
from annotator.exports.formats.base import ExportFormat, Setup, Tally, field_names, identifier
from annotator.exports.rendering.batches import batches
from annotator.exports.selection import METADATA, Selection
from annotator.exports.survey import Survey, documents, doubts_of, survey
from annotator.plumbing import output
from annotator.plumbing.processes import Processes
from annotator.plumbing.progress import OnProgress
from annotator.sentences.doubt import LeastConfident

UNITS = ("documents", "paragraphs", "sentences", "segments", "constituents", "entities")


@dataclass(frozen=True)
class Summary:
    """`counts` come from the written text. With `omitted`, which has a note, they equal the corpus's."""

    path: Path
    counts: dict[str, int]
    omitted: int
    notes: list[str]


def export(
    location: str | os.PathLike[str],
    format_name: str,
    path: str | os.PathLike[str],
    *,
    where: Sequence[str] = (),
    fields: Sequence[str] | None = None,
    scheme: str | None = None,
    name: str | None = None,
    part_segments: int | None = None,
    corrected: bool = False,
    least_confident: int | None = None,
    unfinished: bool = False,
    overwrite: bool = False,
    workers: int = 1,
    progress: OnProgress = lambda stage, done, total: None,
) -> Summary:
    """Write the corpus at `location` to `path`. The options are those of `annotator export`."""
    kind = _format(format_name, {"scheme": scheme, "name": name, "part-segments": part_segments})
    if name is not None and name != identifier(name, "corpus"):
        raise UserError(
            f"--name takes lower-case letters, digits and _, such as {identifier(name, 'corpus')}"
        )
    if corrected and least_confident is not None:
        raise UserError("give only one of --corrected and --least-confident")
    if least_confident is not None and least_confident < 1:
        raise UserError("--least-confident takes a number of sentences, from 1")
    selection = Selection(where)
    corpus = Corpus.open(location)
    target = _target(os.fspath(path), corpus, kind, overwrite)
    if not corpus.finished and not unfinished:
        raise UserError(
            f"the job that writes {corpus.storage} has not finished: repeat it, "
            f"or add --unfinished to export the {len(corpus.shards):,} shards that are done"
        )
    with output.staging(target) as folder, closing(Processes(min(workers, len(corpus.shards)))) as pool:
        choice = Choice(corrected=corrected)
        if least_confident:
            choice = _least_confident(corpus, selection, least_confident, pool)
        whole, shares = _survey(corpus, selection, choice, pool, progress)
        _check_selection(whole, selection, choice, fields)
        setup = Setup(
            name or identifier(Path(corpus.storage.root).name, "corpus"),
            frozenset(whole.layers),
            field_names(
                key for key in whole.fields if fields is None or key in fields or METADATA + key in fields
            ),
            whole.counts["segments"],
            max(counts["segments"] for _, counts in shares),
            scheme or "ud",
            part_segments,
            None if kind.is_folder else output.COMPRESSIONS.get(target.suffix.lower()),
            has_all_sentences=choice == Choice(),
        )
        format_ = kind(setup)
        notes = format_.check()
        befores = accumulate((counts for _, counts in shares), initial=Counter[str]())
        calls = (
            (kind(setup, before), shard, selection, choice, counts, folder)
            for (shard, counts), before in zip(shares, befores, strict=False)
        )
        tally = Tally()

        def written() -> Iterator[Path]:
            progress("Writing", 0, setup.segments)
            for part in pool.map(_write, calls):
                tally.add(part)
                yield from (folder / file for file in part.files)
                progress("Writing", tally.counts["segments"], setup.segments)

        result = _gather(format_, written(), folder)
        tally.notes["documents with no segments were left out"] = whole.empty
        notes += [f"{what}: {count:,}" for what, count in tally.notes.items() if count]
        counts = {unit: tally.counts[unit] for unit in UNITS if unit in tally.counts}
        if kind.is_folder:
            format_.finish(folder, tally)
            content = {"format": format_name, "where": list(where), "counts": counts, "notes": notes}
            output.write_manifest(folder, {**content, "fields": setup.fields})
        output.publish(result, target, overwrite=overwrite)
    return Summary(target, counts, tally.omitted.total(), notes)


def _format(name: str, options: dict[str, object]) -> type[ExportFormat]:
    if name not in FORMATS:
        raise UserError(f"there is no format {name!r}: choose from {', '.join(FORMATS)}")
    kind: type[ExportFormat] = resolve_name(f"annotator.exports.formats.{FORMATS[name]}")
    for option, value in options.items():
        if value is not None and option not in kind.options:
            raise UserError(f"--{option} does not apply to the format {name}")
    return kind


def _target(path: str, corpus: Corpus, kind: type[ExportFormat], overwrite: bool) -> Path:
    if "://" in path or path in ("", "-"):
        raise UserError(f"--output must be a local {'folder' if kind.is_folder else 'file'}, not {path!r}")
    target = Path(path).expanduser().resolve()
    root = Path(corpus.storage.root)
    if corpus.storage.is_local and any(target.is_relative_to(root / own) for own in (*TABLES, layout.STATE)):
        raise UserError(f"{target} lies among the corpus's own files: choose another output")
    output.check_target(target, kind.is_folder, overwrite=overwrite)
    if corpus.storage.is_local and root.resolve().is_relative_to(target):
        raise UserError(f"{target} holds the corpus itself: choose another output")
    return target


def _least_confident(corpus: Corpus, selection: Selection, n: int, pool: Processes) -> Choice:
    found = LeastConfident(n)
    for doubts in pool.map(doubts_of, ((shard,) for shard in corpus.shards), selection, n):
        found.merge(doubts)
    return Choice.of(doubt.sentence for doubt in found.doubts)


def _survey(
    corpus: Corpus, selection: Selection, choice: Choice, pool: Processes, progress: OnProgress
) -> tuple[Survey, list[tuple[Shard, Counter[str]]]]:
    """The survey of the whole corpus, and the counts of each shard that has something to export."""
    whole, shares, done = Survey(), [], 0
    surveys = pool.map(survey, ((shard,) for shard in corpus.shards), selection, choice)
    for shard, found in zip(corpus.shards, surveys, strict=True):
        whole.add(found)
        if found.counts["segments"]:
            shares.append((shard, found.counts))
        done += shard.counts.segments
        progress("Counting", done, corpus.counts.segments)
    return whole, shares


def _check_selection(
    whole: Survey, selection: Selection, choice: Choice, fields: Sequence[str] | None
) -> None:
    if not whole.layers:
        raise UserError("the corpus holds no segments")
    for field in (*selection.fields, *(fields or ())):
        if field not in whole.known_fields:
            nearest = difflib.get_close_matches(field, whole.known_fields, n=20, cutoff=0)
            raise UserError(f"no document has the field {field!r}; there are {', '.join(nearest)}")
    if not whole.counts["segments"] and choice != Choice():
        kind = "corrected sentence" if choice.corrected else "uncorrected sentence with confidences"
        raise UserError(f"there is no {kind} in the {'selected documents' if selection.fields else 'corpus'}")
    if not whole.counts["segments"]:
        raise UserError("no document with text meets the --where conditions")


def _write(
    format_: ExportFormat,
    shard: Shard,
    selection: Selection,
    choice: Choice,
    expected: Counter[str],
    folder: Path,
) -> Tally:
    found = documents(shard, selection, text=format_.needs_text)
    by_id = {document.id: document for document, is_selected in found if is_selected}
    format_.write(batches(shard, by_id, choice), folder / layout.numbered(shard.number, "part"))
    tally = format_.tally
    for unit in {"segments", *tally.counts}:
        if tally.counts[unit] + tally.omitted[unit] != expected[unit]:
            raise UserError(
                f"shard {shard.number} has {expected[unit]:,} {unit}, and its export {tally.counts[unit]:,}. "
                "Nothing was kept. If no job changed the corpus meanwhile, run `annotator verify`"
            )
    return tally


def _gather(format_: ExportFormat, parts: Iterable[Path], folder: Path) -> Path:
    """The folder with all its parts, or one file of them all. Compressed parts can be joined as they are."""
    if format_.is_folder:
        for _ in parts:
            pass
        return folder

    def packed(data: bytes) -> bytes:
        codec = format_.setup.compression
        return bytes(pa.compress(data, codec)) if codec and data else data

    with (folder / "whole").open("wb") as whole:
        whole.write(packed(format_.header))
        for path in parts:
            with path.open("rb") as part:
                shutil.copyfileobj(part, whole, 1 << 20)
            path.unlink()
        whole.write(packed(format_.footer))
    return folder / "whole"
