"""Runs a job on three hosts and a real S3 server while parts fail, and compares it with an undisturbed one.

    sudo python benchmarks/cluster.py ../shared/data/text/kwjp.jsonl.zst --weed /path/to/weed

It needs root, iproute2, util-linux and SeaweedFS. One job of small shards meets each fault in turn. Until the
last, the store answers slowly, so the job lasts and its workers are nearly always in the middle of a commit.
"""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import click
import pyarrow as pa
from hosts import BIN, HEAD, HOSTS, Host, Store, isolate, set_up_network, wait_for
from measuring import read_texts
from pyarrow import fs

from annotator.corpus import layout
from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.corpus.storage import Storage
from annotator.corpus.tables import TABLES

BUCKET = "corpora"
TEXTS, CALM, CORPUS = (f"s3://{BUCKET}/{name}" for name in ("texts", "calm", "corpus"))
OUTAGE_SECONDS = 60
LATENCY_SECONDS = 0.5
DOCUMENTS_A_FILE = 10


class Trial:
    def __init__(self, store, work, model):
        self._store, self._work, self._model, self._log = store, work, model, work / "job.log"
        self._corpus = Storage.at(CORPUS)
        # As in cluster.yaml, the head runs no worker.
        self._hosts = {name: Host(name, work).start_ray(n_cpus=int(name != "head")) for name in HOSTS}

    def run(self, output, *options):
        command = [BIN / "annotator", "run", f"{TEXTS}/", "--output", output, "--model", self._model]
        self.job = self._hosts["head"].start(
            *command, "--shard-chars", 200, *options, variables=self._store.variables, log=self._log
        )

    def start(self):
        self.run(CORPUS, "--address", HEAD)
        self._wait_for(lambda: self._corpus.entries(layout.RECORDS))
        self._store.latency = LATENCY_SECONDS
        self._wait_for_work_from("first", "second")

    def cut_a_host_off(self):
        """It returns once its shard has been given to another worker."""
        host, n_retries = self._hosts["first"], self._count_retries()
        n_starts = host.n_ray_starts
        host.set_link("down")
        self._wait_for(lambda: self._count_retries() > n_retries)
        self._wait_for_shards(2)
        host.set_link("up")
        self._wait_for(lambda: host.n_ray_starts > n_starts)
        self._wait_for_work_from("first")

    def kill_a_host(self):
        n_retries = self._count_retries()
        self._hosts["second"].kill()
        self._wait_for(lambda: self._count_retries() > n_retries)
        self._wait_for_shards(2)

    def stop_the_store(self):
        self._store.kill()
        time.sleep(OUTAGE_SECONDS)
        self._store.start()
        self._wait_for_shards(2)

    def lose_the_head(self):
        """The command is repeated on a new head, beside what is left of the old cluster."""
        self._hosts["head"].kill()
        self.job.wait()
        self._store.latency = 0
        self._hosts["head"] = Host("head", self._work).start_ray(n_cpus=1)
        self.run(CORPUS, "--address", HEAD)

    def finish(self):
        self._store.latency = 0
        if status := self.job.wait():
            raise click.ClickException(f"the job ended with status {status}")

    def count_shards(self):
        return len(self._corpus.entries(layout.RECORDS))

    def _count_retries(self):
        return self._log.read_text().count("is tried again")

    def _wait_for_shards(self, n_more):
        n_before = self.count_shards()
        self._wait_for(lambda: self.count_shards() >= n_before + n_more)

    def _wait_for_work_from(self, *names):
        """A worker asks the store something as it starts, and later only for its shards."""
        for _ in range(3):
            self._store.callers.clear()
            self._wait_for(lambda: self._store.callers >= {HOSTS[name] for name in names})
            self._wait_for_shards(1)

    def _wait_for(self, condition):
        wait_for(lambda: self.job.poll() is not None or condition())
        if self.job.poll() is not None:
            self.finish()
            raise click.ClickException("the job finished before its faults: give more --documents")


FAULTS = ["cut_a_host_off", "kill_a_host", "stop_the_store", "lose_the_head"]


def upload(texts):
    options = {"retry_strategy": fs.AwsDefaultS3RetryStrategy(13), "allow_bucket_creation": True}
    fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], **options).create_dir(BUCKET)
    lines, folder = [json.dumps({"text": text[:200]}) + "\n" for text in texts], Storage.at(TEXTS)
    for first in range(0, len(lines), DOCUMENTS_A_FILE):
        folder.write(f"{first:06d}.jsonl", "".join(lines[first : first + DOCUMENTS_A_FILE]).encode())


def tables(corpus):
    return {table: pa.concat_tables(shard.read(table) for shard in corpus.shards) for table in TABLES}


@click.command(help=__doc__)
@click.argument("texts", type=click.Path(exists=True))
@click.option("--weed", default="weed", help="SeaweedFS's program.")
@click.option("--documents", default=100, show_default=True, help="The start of each makes a shard.")
@click.option("--model", default="pl-fast", show_default=True)
@click.option("--fault", "faults", type=click.Choice(FAULTS), multiple=True, help="By default, all.")
def main(texts, weed, documents, model, faults):
    isolate()
    work, start = Path(tempfile.mkdtemp(prefix="cluster", dir="/var/tmp")), time.monotonic()
    click.echo(f"Logs are in {work}, and stay there if the job fails.")
    set_up_network(work)
    store = Store(weed, work)
    upload(read_texts(texts, documents))
    trial = Trial(store, work, model)
    for step in ["start", *(fault for fault in FAULTS if fault in (faults or FAULTS)), "finish"]:
        getattr(trial, step)()
        click.echo(f"{time.monotonic() - start:4.0f} s  {step}: {trial.count_shards()} shards are committed")

    trial.run(CALM, "--workers", 1, "--gpus", 0)
    trial.finish()
    corpus, expected = Corpus.open(CORPUS), tables(Corpus.open(CALM))
    unlike = [f"{name} differs" for name, rows in tables(corpus).items() if not rows.equals(expected[name])]
    if findings := verify(corpus) + unlike:
        raise click.ClickException("; ".join(findings))
    click.echo(f"{time.monotonic() - start:4.0f} s  the same rows: {len(expected['tokens']):,} segments")
    store.kill()
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
