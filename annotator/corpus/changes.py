"""Comparing a run's inputs, settings and model with what a corpus was planned from."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from annotator.corpus.pieces import PieceBuilder, characters_of, with_pieces
from annotator.corpus.plan import Piece, Plan, PlannedSource
from annotator.corpus.records import ModelIdentity
from annotator.inputs import ReadOptions, Record, Reject, Source

Read = Callable[[Source], Iterator[Record | Reject]]


@dataclass
class Changes:
    """What a run would do to the plan."""

    differences: list[str] = field(default_factory=list)  # What would alter rows that are already planned.
    restated: list[PieceBuilder] = field(default_factory=list)
    sources: list[PlannedSource] = field(default_factory=list)  # Those whose entry is out of date.
    uncut: list[tuple[Source, PlannedSource, list[Piece]]] = field(default_factory=list)
    given: dict[int, Source] = field(default_factory=dict)  # The run's sources, by their number in the plan.


def compare(plan: Plan, sources: list[Source], options: ReadOptions, read: Read, shard_chars: int) -> Changes:
    """Reads only those planned sources whose size, time, place or settings differ."""
    changes, reading = Changes(), options.model_dump_json(exclude_defaults=True)
    pieces: dict[int, list[Piece]] = defaultdict(list)
    for shard in plan.shards.values():
        for piece in shard.pieces.values():
            pieces[piece.source].append(piece)
    by_location = {planned.location: planned for planned in plan.sources.values()}
    given = {source.location for source in sources}
    absent: dict[tuple[str, int], list[PlannedSource]] = defaultdict(list)
    for planned in plan.sources.values():
        if planned.location not in given:
            absent[planned.name.rpartition("/")[2], planned.size].append(planned)

    def moved_from(source: Source) -> PlannedSource | None:
        """A scratch disk has another path after a restart, and its files are not new for that."""
        candidates = absent.get((source.name.rpartition("/")[2], source.size), [])
        for planned in candidates:
            if source.location.endswith(f"/{planned.name}"):
                items = read(replace(source, name=planned.name))
                if not _reread(items, pieces[planned.number], shard_chars)[0]:
                    candidates.remove(planned)
                    return planned
        return None

    next_number = len(plan.sources)
    for source in sources:
        old = by_location.get(source.location) or moved_from(source)
        if old:
            number, source = old.number, replace(source, name=old.name)
        else:
            number, next_number = next_number, next_number + 1
        complete = bool(old and old.complete)
        new = PlannedSource(
            number, source.location, source.name, source.size, source.fingerprint, reading, complete
        )
        if old and new != old:
            restated, has_more = _reread(read(source), pieces[number], shard_chars)
            if restated or (has_more and complete):
                changes.differences.append(_difference(old, new, options))
            changes.restated += restated
            fresh = {builder.shard: builder.piece() for builder in restated}
            pieces[number] = [fresh.get(piece.shard, piece) for piece in pieces[number]]
            new = replace(new, complete=not has_more)
            changes.sources.append(new)
        if not new.complete:
            changes.uncut.append((source, new, pieces.get(number, [])))
        changes.given[number] = source
    return changes


def model_difference(old: ModelIdentity | None, new: ModelIdentity) -> str | None:
    if old and old.hash != new.hash:
        return f"the model is {new.name} ({new.hash[:8]}) and was {old.name} ({old.hash[:8]})"
    if old and old.dictionary != new.dictionary:
        return f"the dictionary is {new.dictionary} and was {old.dictionary}"
    return None


def _reread(
    items: Iterator[Record | Reject], pieces: list[Piece], shard_chars: int
) -> tuple[list[PieceBuilder], bool]:
    """The pieces that now hold something else, and whether some records lie in no piece."""
    builders = {piece.shard: PieceBuilder(piece.shard, piece.source, piece.first) for piece in pieces}
    has_more = False
    for index, item, piece in with_pieces(items, pieces):
        if piece:
            builder = builders[piece.shard]
            # Where records have grown, the rest go to new shards rather than swell this one without limit.
            fits = (
                not builder.count
                or builder.characters + characters_of(item) <= piece.characters + shard_chars
            )
            if fits and builder.first + builder.count == index:
                builder.add(item)
                continue
        has_more = True
    changed = [
        builders[piece.shard] for piece in pieces if builders[piece.shard].piece().digest != piece.digest
    ]
    return changed, has_more


def _difference(old: PlannedSource, new: PlannedSource, options: ReadOptions) -> str:
    now = options.model_dump()
    before = ReadOptions().model_dump() | json.loads(old.reading)
    settings = [
        f"--{name.replace('_', '-')} is {value} and was {before[name]}"
        for name, value in now.items()
        if value != before[name]
    ]
    return f"{', '.join(settings)} for {new.name}" if settings else f"{new.name} has changed"
