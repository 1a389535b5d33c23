"""Comparing a run's inputs and settings with what a corpus was planned from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from annotator.corpus.checking.damage import DamageCheck
from annotator.corpus.digests import file_digests
from annotator.corpus.plan import Plan, PlannedSource, Portion, joined
from annotator.corpus.planning.moves import Moves, Tracer, by_name, by_path
from annotator.corpus.portions import PortionBuilder, characters_of, with_portions
from annotator.corpus.reading import (
    Reader,
    Wanted,
    expect_as_named,
    options_for,
    options_of,
    read_as_named,
    sources_of,
)
from annotator.corpus.records import read_records
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.salvage import Salvage
from annotator.corpus.storage import Storage
from annotator.inputs import InputSource, ReadOptions, Record, Reject
from annotator.inputs.discovery import look_again
from annotator.inputs.names import unpacked
from annotator.plumbing.unpacking.streams import suffixes


@dataclass
class Changes:
    """What a run would do to the plan."""

    differences: list[str] = field(default_factory=list)  # What would alter rows that are already planned.
    restated: list[PortionBuilder] = field(default_factory=list)
    sources: list[PlannedSource] = field(default_factory=list)  # Those whose entry is out of date.
    uncut: list[tuple[InputSource, PlannedSource, list[Portion]]] = field(default_factory=list)
    given: dict[int, InputSource] = field(
        default_factory=dict
    )  # The run's sources, by their number in the plan.
    same_files: set[int] = field(default_factory=set)  # Restated only because they are read in another way.


class Comparison:
    """Reads only those planned sources whose size, time, place or settings differ.

    New ones are read only if some planned source is gone, as they may be that.
    """

    def __init__(
        self,
        storage: Storage,
        plan: Plan,
        removals: Removals,
        options: ReadOptions,
        reader: Reader,
        shard_chars: int,
        unseen: Collection[int],
        *,
        redo: bool = False,
    ) -> None:
        """`unseen` are the sources with a removed document of unknown text. They are restated whole."""
        self._storage, self._plan, self._options, self._reader = storage, plan, options, reader
        self._removals, self._shard_chars, self._unseen = removals, shard_chars, unseen
        self._changes, self._redo = Changes(), redo
        self._changed: list[int] = []
        self._portions: dict[int, list[Portion]] = defaultdict(list)
        for shard in plan.shards.values():
            for portion in shard.portions.values():
                if portion.count:
                    self._portions[portion.source].append(portion)

    def changes(self, sources: list[InputSource]) -> Changes:
        plan, changes = self._plan, self._changes
        by_location = {planned.location: planned for planned in plan.sources.values()}
        self._compare_all([(source, old) for source in sources if (old := by_location.get(source.location))])
        absent = {unpacked(old.name): old for old in self._absent()}
        unseen = {old.size: old for old in absent.values() if old.number in self._unseen}
        unknown = [source for source in sources if source.location not in by_location]
        self._expect(
            (
                (source, old)
                for source in unknown
                for old in islice(by_path(absent, source.location), 1)
                if _may_be_moved(source, old)
            ),
            if_same=True,
        )
        new = [
            source
            for source in unknown
            if not any(
                self._is_moved(source, old)
                for old in (*by_path(absent, source.location), *filter(None, [unseen.get(source.size)]))
            )
        ]
        moves = self._trace(sources, new) if new or self._changed or plan.copied_files else Moves()
        number, reading = len(plan.sources), self._options.model_dump_json(exclude_defaults=True)
        for source in new:
            if old := moves.successors.get(source.location):
                self._compare(source, old)
                continue
            facts = (source.location, source.name, source.size, source.fingerprint)
            planned = PlannedSource(number, *facts, reading, False, folder=source.folder, all_formats=True)
            changes.uncut.append((source, planned, []))
            changes.given[number] = source
            number += 1
        for number in sorted(moves.absorbed):
            name = plan.sources[number].name
            changes.differences.append(f"{name} is gone, and other files hold its documents")
        if moves.absorbed or changes.restated:  # Nor must a document fall to a copy that can't be read.
            self._keep_unmoved(sorted(moves.absorbed | moves.copies), moves.files)
        changes.uncut.sort(key=lambda entry: entry[1].number)
        return changes

    def _keep_unmoved(self, gone: list[int], moved: set[int]) -> None:
        """Leave gone inputs with only those of their stored documents that no other file has taken over."""
        salvage = Salvage(self._storage, self._plan, self._removals)
        for number in gone:
            old = self._plan.sources[number]
            self._changes.sources.append(replace(old, fingerprint="", complete=True))
            for portion in self._portions[number]:
                builder = PortionBuilder(portion.shard, number, portion.first)
                for item in salvage.of(portion).items if file_digests(old.name)[0] not in moved else ():
                    if isinstance(item, Record) and file_digests(item.source)[0] not in moved:
                        builder.add(item)
                self._changes.restated.append(builder)

    def _absent(self) -> list[PlannedSource]:
        given = self._changes.given
        return [
            old
            for old in self._plan.sources.values()
            if old.number not in given and self._portions[old.number]
        ]

    def _is_moved(self, source: InputSource, old: PlannedSource) -> bool:
        """A scratch disk has another path after a restart, and its files are not new for that."""
        return (
            old.number not in self._changes.given
            and _may_be_moved(source, old)
            and self._compare(source, old, if_same=True)
        )

    def _compare_all(self, pairs: list[tuple[InputSource, PlannedSource]]) -> None:
        self._expect(pairs)
        for source, old in pairs:
            self._compare(source, old)

    def _expect(self, pairs: Iterable[tuple[InputSource, PlannedSource]], *, if_same: bool = False) -> None:
        """Have those read ahead that `_compare` will read."""
        entries = ((source, old, *self._entry(source, old, if_same=if_same)) for source, old in pairs)
        wanted = (
            Wanted(replace(source, name=old.name), options)
            for source, old, new, options in entries
            if new != old
        )
        expect_as_named(self._reader, wanted)

    def _entry(
        self, source: InputSource, old: PlannedSource, *, if_same: bool
    ) -> tuple[PlannedSource, ReadOptions]:
        """What the plan would say of a file that is taken for a planned one, and how to read it."""
        upgraded = replace(old, all_formats=True) if self._redo and not if_same else old
        options, own = options_for(source, self._options, upgraded)
        reading = (
            old.reading if options == options_of(upgraded) else options.model_dump_json(exclude_defaults=True)
        )
        new = replace(upgraded, location=source.location, size=source.size, fingerprint=source.fingerprint)
        return replace(new, reading=reading, own_options=tuple(own)), options

    def _compare(self, source: InputSource, old: PlannedSource, *, if_same: bool = False) -> bool:
        """Take a file for a planned one; with `if_same`, only if it has the records that were planned."""
        changes, number, portions = self._changes, old.number, self._portions[old.number]
        source = replace(source, name=old.name)
        new, options = self._entry(source, old, if_same=if_same)
        if new != old:
            builders, has_more = _reread(
                read_as_named(self._reader, source, options), portions, self._shard_chars
            )
            # Speakers and `lines` that 0.2.0 did not plan are no change, until they are asked for.
            heeds_marks = options.lines != options_of(old).lines or (
                new.all_formats != old.all_formats and self._plan.format > 1
            )
            restated = [
                builder
                for builder, portion in zip(builders, portions, strict=True)
                if not portion.has_digests((now := builder.portion()).digest, now.marks)
                or (heeds_marks and now.marks != (portion.marks or ""))
            ]
            if restated and if_same:
                return False
            if restated or (has_more and old.complete):
                changes.differences.append(_difference(old, new))
                self._changed.append(number)
            if (new.location, new.fingerprint) == (old.location, old.fingerprint):
                changes.same_files.add(number)
            changes.restated += builders if number in self._unseen else restated
            portions = [builder.portion() for builder in builders]
            new = replace(new, complete=not has_more)
            changes.sources.append(new)
        if not new.complete:
            changes.uncut.append((source, new, portions))
        changes.given[number] = source
        return True

    def _trace(self, sources: list[InputSource], new: list[InputSource]) -> Moves:
        absent = self._absent()
        files = {source.inode for source in sources} - {None}  # A link stands for its file.
        found = look_again(sources_of(absent))
        gone = [old for old, now in zip(absent, found, strict=True) if now is None or now.inode in files]
        if not gone:
            return Moves()
        unfinished = self._unfinished(gone)
        if not (new or self._changed or unfinished):
            return Moves()
        tracer = Tracer(self._storage, self._plan, gone, self._unseen)
        named = by_name({old.name: old for old in gone})
        if self._plan.copied_files:
            tracer.see_copies(self._plan.rows(self._storage, self._changes.given.keys() - self._changed))
        wanted = [
            Wanted(source, options_for(source, self._options, next(by_path(named, source.location), None))[0])
            for source in new
        ]
        self._reader.expect(wanted)
        for source, options, _ in wanted:
            tracer.see(source, self._reader.read(source, options), None)
        rows = joined(self._plan.rows(self._storage, set(self._changed)))
        rows = rows[np.argsort(rows["source"])]
        owners = np.ascontiguousarray(rows["source"])
        for number in self._changed:
            source = self._changes.given[number]
            options, _ = options_for(source, self._options, self._plan.sources[number])
            before = rows[slice(*np.searchsorted(owners, np.array([number, number + 1], owners.dtype)))]
            tracer.see(source, read_as_named(self._reader, source, options), before)
        return tracer.moves(unfinished)

    def _unfinished(self, sources: list[PlannedSource]) -> list[int]:
        """Those that have records yet to be annotated."""
        check = DamageCheck(self._storage)
        done = {
            record.shard
            for record in filter(self._plan.is_met_by, read_records(self._storage))
            if not (self._removals.is_restored(record) or check.is_damaged(record))
        }
        return [
            old.number
            for old in sources
            if not old.complete or any(portion.shard not in done for portion in self._portions[old.number])
        ]


def _may_be_moved(source: InputSource, old: PlannedSource) -> bool:
    return source.size == old.size or suffixes(source.location)[1] != suffixes(old.location)[1]


def _reread(
    items: Iterator[Record | Reject], portions: list[Portion], shard_chars: int
) -> tuple[list[PortionBuilder], bool]:
    """What each portion holds now, and whether some records lie in none."""
    builders = {
        portion.shard: PortionBuilder(portion.shard, portion.source, portion.first) for portion in portions
    }
    has_more = False
    for index, item, portion in with_portions(items, portions):
        if portion:
            builder = builders[portion.shard]
            # Where records have grown, the rest go to new shards rather than swell this one without limit.
            fits = (
                not builder.count
                or builder.characters + characters_of(item) <= portion.characters + shard_chars
            )
            if fits and builder.first + builder.count == index:
                builder.add(item)
                continue
        has_more = True
    return list(builders.values()), has_more


def _difference(old: PlannedSource, new: PlannedSource) -> str:
    before = options_of(old).model_dump()
    settings = [
        f"--{name.replace('_', '-')} is {value} and was {before[name]}"
        for name, value in options_of(new).model_dump().items()
        if value != before[name]
    ]
    if settings:
        return f"{', '.join(settings)} for {new.name}"
    return f"{new.name} has changed" + (
        f", and is now {new.location}" if new.location != old.location else ""
    )
