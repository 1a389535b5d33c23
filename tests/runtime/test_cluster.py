"""Jobs on a Ray cluster of several nodes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from corpus_support import contents, rows
from faults_support import command
from runtime_support import ONE_A_SHARD, PATIENCE, TRAPS, Hold, Job, commits, kill_all, wait_for, write_texts

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.corpus.storage import Storage
from annotator.model.folder import ModelFolder
from annotator.plumbing.ray_session import private_environment


class Cluster:
    def __init__(self, home):
        self.env = (
            private_environment(home) | TRAPS | {"TMPDIR": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
        )
        command = [sys.executable, Path(__file__).with_name("cluster_process.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = psutil.Popen(command, env=os.environ | self.env, cwd=home, **pipes)
        self.address = self.process.stdout.readline().strip()
        self.nodes, self.descendants = [], set()

    def add(self, cpus, gpus=0):
        self.nodes.append(self._ask(f"add {cpus} {gpus}"))
        return self.nodes[-1]

    def kill(self, node):
        self.nodes.remove(node)
        self._ask(f"kill {node}")

    def job(self, folder, *arguments, **options):
        return Job(folder, *arguments, "--address", self.address, env=self.env, **options)

    def _ask(self, line):
        self.descendants.update(self.process.children(recursive=True))
        print(line, file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())


@pytest.fixture(scope="module")
def head(short_folder):
    cluster = Cluster(short_folder)
    try:
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster
    finally:
        kill_all([*cluster.process.children(recursive=True), *cluster.descendants, cluster.process])
        cluster.process.communicate(timeout=PATIENCE)


@pytest.fixture
def cluster(head):
    yield head
    for node in list(head.nodes):
        head.kill(node)


def test_nodes_come_and_go_with_a_custom_model_and_output_on_s3(cluster, tmp_path, s3):
    hold = Hold(tmp_path / "hold")
    source = write_texts(tmp_path / "a.jsonl", 6, {2: hold.id})
    model = shutil.copytree(ModelFolder.find("pl-fast").path, tmp_path / "custom")
    with cluster.job(tmp_path, source, "--output", s3, "--model", model, *ONE_A_SHARD) as job:
        wait_for(lambda: "waiting for workers" in job.log, job)
        shutil.rmtree(model)  # So no node can have read it from there.
        first = cluster.add(1)
        hold.worker(job)
        cluster.add(1)
        wait_for(lambda: len(commits(s3)) == 5, job)
        cluster.kill(first)
        hold.worker(job)
        hold.release()
        job.finish()
    command("run", source, "--output", tmp_path / "calm", *ONE_A_SHARD)
    calm = contents(tmp_path / "calm")
    assert {name: Storage.at(s3).read(name) for name in calm} == calm
    assert verify(Corpus.open(s3)) == []


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_an_output_that_a_node_does_not_see_is_refused_before_any_work(cluster, tmp_path):
    cluster.add(1)
    source = write_texts(tmp_path / "a.jsonl", 2)
    with cluster.job(tmp_path, source, "--output", "/proc/self/cwd/out", cwd=tmp_path) as job:
        job.finish(1)
    # Ray may also report the nodes that an earlier test took away.
    (line,) = [line for line in job.log.splitlines() if line.startswith("Error: ")]
    assert "does not see /proc/self/cwd/out" in line
    assert list(tmp_path.glob("out/job/plan/*")) == []


def test_the_gpu_of_a_cluster_is_found_and_a_crashing_record_is_isolated(cluster, tmp_path):
    cluster.add(3, 1)
    source, out = write_texts(tmp_path / "a.jsonl", 4, {1: "segfault"}), tmp_path / "out"
    with cluster.job(tmp_path, source, "--output", out, "--shard-chars", 100) as job:
        job.finish()
    assert rows(out, "documents", "doc_id") == ["d0", "d2", "d3"]
    assert rows(out, "rejected", "doc_id", "reason") == [("segfault", "crashed")]
    assert {shard.record.engine for shard in Corpus.open(out).shards} == {"torch"}


def test_a_worker_prefers_an_encoder_on_its_own_node():
    from annotator.runtime.ray_pool import PoolActor, choose_encoder

    encoders = [PoolActor(None, None, node=node) for node in "aab"]
    workers = [PoolActor(None, None, node=node) for node in "aaaabcc"]
    for worker in workers:
        worker.encoder = choose_encoder(worker, workers, encoders)
    assert [encoders.index(worker.encoder) for worker in workers] == [0, 1, 0, 1, 2, 2, 0]
