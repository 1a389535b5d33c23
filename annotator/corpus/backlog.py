"""What each shard still needs, from the difference between its record and the plan."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from annotator.corpus import layout
from annotator.corpus.checking.damage import DamageCheck
from annotator.corpus.plan import Plan
from annotator.corpus.records import ModelIdentity, ShardRecord, read_record, read_records
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.writer import Writer


@dataclass
class Backlog:
    unread: set[int]
    """The shards whose records must come from the inputs. All others have theirs stored."""
    unannotated: set[int] = field(default_factory=set)
    """Those, and the shards that another model has annotated."""
    by_maker: dict[ModelIdentity, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For each model, the other shards that lack some of its layers."""
    outdated: set[int] = field(default_factory=set)
    """The rest of the unfinished shards: they need no model."""
    with_gaps: list[int] = field(default_factory=list)
    """The stored shards with crashed or lost records."""
    duplicates: dict[int, str] = field(default_factory=dict)
    """What the record of each stored shard says of them, unless it is to be written again in any case."""
    n_damaged: int = 0
    n_corrected: int = 0

    @classmethod
    def find(
        cls, writer: Writer, plan: Plan, removals: Removals, *, redo: bool = False, begun: Container[int] = ()
    ) -> "Backlog":
        """Withdraws the records of damaged shards. `redo` gives crashed and lost records another chance.

        Workers may be committing the shards that are `begun`, so those count as unread.
        """
        backlog, check = cls(set(plan.shards)), DamageCheck(writer.storage)
        for record in read_records(writer.storage):
            backlog.n_corrected += record.counts.corrected_sentences
            if record.shard in begun or not plan.has_content_of(record):
                continue
            if record.state != "rewriting" and check.is_damaged(record):
                backlog.n_damaged += 1
                withdraw(writer, record.shard)
            elif not (removals.is_restored(record) or (redo and record.has_gaps)):
                backlog._add(plan, record)
        backlog.unannotated |= backlog.unread
        return backlog

    def _add(self, plan: Plan, record: ShardRecord) -> None:
        number, model = record.shard, plan.model
        assert model
        if record.model.base != model.base:
            if plan.format == 1:  # It does not store all that annotating needs.
                return
            self.unannotated.add(number)
        elif layers := record.model.layers_unlike(model):
            for maker in set(map(model.maker_of, layers)):
                self.by_maker[maker].append(number)
        elif not plan.is_met_by(record):
            self.outdated.add(number)
        self.unread.remove(number)
        if record.has_gaps:
            self.with_gaps.append(number)
        if record.state == "done" and record.format > 1:
            self.duplicates[number] = record.duplicates


def withdraw(writer: Writer, shard: int) -> None:
    """Until it is made again, the shard is not done."""
    writer.publish({layout.record_file(shard): b""})


def mark_outdated(writer: Writer, shards: Iterable[int]) -> None:
    """Have shards written again, by this job or else by the next."""

    def mark(shard: int) -> None:
        record = read_record(writer.storage, shard)
        if record and record.state == "done":
            marked = record.model_copy(update={"state": "outdated"})
            writer.publish({layout.record_file(shard): marked.model_dump_json().encode()})

    list(writer.storage.map(mark, shards))
