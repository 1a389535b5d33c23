"""Runs jobs on three hosts and a real S3 server while parts fail, and compares each with an undisturbed one.

    sudo python benchmarks/cluster.py ../shared/data/text/kwjp.jsonl.zst --weed /path/to/weed

It needs root, iproute2, util-linux and SeaweedFS. Each host has its own network, processes, name and /tmp,
and no route leads out. The store lies on a fourth host, which is the script's own.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pyarrow as pa
from measuring import read_texts
from pyarrow import fs

from annotator.corpus.reader import Corpus
from annotator.corpus.tables import TABLES
from annotator.plumbing.locations import resolve
from annotator.plumbing.ray_session import private_environment

STORE = "10.77.0.1"
HOSTS = {"head": "10.77.0.2", "first": "10.77.0.3", "second": "10.77.0.4"}
HEAD = f"{HOSTS['head']}:6379"
BUCKET = "corpora"
OUTAGE_SECONDS = 60
INSIDE = "CLUSTER_BENCHMARK_INSIDE"
BIN = Path(sys.executable).parent


def shell(*command):
    subprocess.run(list(map(str, command)), check=True)


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.5)


class Host:
    def __init__(self, name, work):
        self.name, self.address, self.log = name, HOSTS[name], (work / f"{name}.log").open("a")
        self.link = f"v{secrets.token_hex(4)}"
        self.machine = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child", "sleep", "inf"]
        )
        children = Path(f"/proc/{self.machine.pid}/task/{self.machine.pid}/children")
        wait_for(
            lambda: (
                children.read_text()
                and Path(f"/proc/{int(children.read_text())}/comm").read_text() == "sleep\n"
            )
        )
        self.pid = int(children.read_text())
        shell("ip", "link", "add", self.link, "type", "veth", "peer", "eth0", "netns", self.pid)
        shell("ip", "link", "set", self.link, "master", "switch", "up")
        set_up = (
            f"ip address add {self.address}/24 dev eth0; ip link set eth0 up; ip link set lo up; "
            f"hostname {name}; "
            f"mount --bind {work}/hosts /etc/hosts; mount -t tmpfs none /tmp; mount -t tmpfs none /dev/shm"
        )
        assert self.start("sh", "-ec", set_up).wait() == 0

    def start(self, *command):
        inside = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--uts", "--pid"]
        return subprocess.Popen([*inside, *map(str, command)], stdout=self.log, stderr=self.log)

    def start_ray(self):
        """A node that Ray has given up on starts again, as under a service manager."""
        role = "--head --port=6379 --include-dashboard=false" if self.name == "head" else f"--address={HEAD}"
        options = f"--node-ip-address={self.address} --num-cpus=1 --object-store-memory=200000000"
        ready = Path(self.log.name).read_text().count("Ray runtime started")
        self.start("sh", "-c", f"while :; do {BIN}/ray start {role} {options} --block; done")
        wait_for(lambda: Path(self.log.name).read_text().count("Ray runtime started") > ready)
        return self

    def kill(self):
        self.machine.kill()
        self.machine.wait()


class Store:
    def __init__(self, weed, work):
        user = {
            "accessKey": os.environ["AWS_ACCESS_KEY_ID"],
            "secretKey": os.environ["AWS_SECRET_ACCESS_KEY"],
        }
        identities = [{"name": "job", "credentials": [user], "actions": ["Admin", "Read", "Write", "List"]}]
        (work / "s3.json").write_text(json.dumps({"identities": identities}))
        (work / "store").mkdir()
        self.command = [
            weed,
            "server",
            "-s3",
            f"-s3.config={work}/s3.json",
            f"-dir={work}/store",
            f"-ip={STORE}",
        ]
        self.command += ["-master.volumeSizeLimitMB=100", "-volume.max=50", "-master.telemetry=false"]
        self.log = (work / "store.log").open("a")
        self.start()
        patient = fs.AwsDefaultS3RetryStrategy(12)
        endpoint = os.environ["AWS_ENDPOINT_URL"]
        fs.S3FileSystem(
            endpoint_override=endpoint, retry_strategy=patient, allow_bucket_creation=True
        ).create_dir(BUCKET)

    def start(self):
        self.server = subprocess.Popen(self.command, stdout=self.log, stderr=self.log)

    def stop(self):
        self.server.kill()
        self.server.wait()


class Cluster:
    def __init__(self, weed, work, model):
        self.work, self.model = work, model
        self.store = Store(weed, work)
        self.hosts = {name: Host(name, work).start_ray() for name in HOSTS}

    def job(self, name):
        paths = [f"s3://{BUCKET}/texts/", "--output", f"s3://{BUCKET}/{name}"]
        options = ["--address", HEAD, "--shard-chars", 20_000, "--model", self.model]
        return self.hosts["head"].start(BIN / "annotator", "run", *paths, *options)

    def kill_a_host(self, name, job):
        self.hosts["second"].kill()
        job.wait()
        self.hosts["second"] = Host("second", self.work).start_ray()
        return job

    def cut_a_host_off(self, name, job):
        shell("ip", "link", "set", self.hosts["first"].link, "down")
        time.sleep(OUTAGE_SECONDS / 3)
        shell("ip", "link", "set", self.hosts["first"].link, "up")
        return job

    def stop_the_store(self, name, job):
        self.store.stop()
        time.sleep(OUTAGE_SECONDS)
        self.store.start()
        return job

    def lose_the_head(self, name, job):
        """The other hosts' workers are still writing when the job is repeated."""
        self.hosts["head"].kill()
        job.wait()
        self.hosts["head"] = Host("head", self.work).start_ray()
        return self.job(name)


FAULTS = ["kill_a_host", "cut_a_host_off", "stop_the_store", "lose_the_head"]


def committed(name):
    store, path = resolve(f"s3://{BUCKET}/{name}/job/shards")
    return len(store.get_file_info(fs.FileSelector(path, allow_not_found=True)))


def tables(name):
    corpus = Corpus.open(f"s3://{BUCKET}/{name}")
    return corpus.finished and [
        pa.concat_tables(shard.read(table) for shard in corpus.shards) for table in TABLES
    ]


def set_up_network(work):
    shell("ip", "link", "set", "lo", "up")
    shell("ip", "link", "add", "switch", "type", "bridge")
    shell("ip", "address", "add", f"{STORE}/24", "dev", "switch")
    shell("ip", "link", "set", "switch", "up")
    (work / "hosts").write_text(
        "127.0.0.1 localhost\n" + "".join(f"{HOSTS[name]} {name}\n" for name in HOSTS)
    )
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(private_environment(work))
    os.environ.update(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1",
        PYTHONUNBUFFERED="1",
        AWS_ENDPOINT_URL=f"http://{STORE}:8333",
        AWS_REGION="us-east-1",
        AWS_ACCESS_KEY_ID=secrets.token_hex(8),
        AWS_SECRET_ACCESS_KEY=secrets.token_hex(16),
        AWS_EC2_METADATA_DISABLED="true",
    )


@click.command(help=__doc__)
@click.argument("texts", type=click.Path(exists=True))
@click.option("--weed", default="weed", help="SeaweedFS's program.")
@click.option("--documents", default=1500, show_default=True)
@click.option("--model", default="pl-fast", show_default=True)
@click.option("--fault", "faults", type=click.Choice(FAULTS), multiple=True, help="By default, each in turn.")
def main(texts, weed, documents, model, faults):
    if INSIDE not in os.environ:  # When this process ends, so does everything that it started.
        isolated = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", sys.executable, *sys.argv]
        sys.exit(subprocess.run(isolated, env=os.environ | {INSIDE: "1"}).returncode)
    work = Path(tempfile.mkdtemp(prefix="cluster", dir="/var/tmp"))
    print(f"Logs are in {work}, and stay there if a job fails.", flush=True)
    set_up_network(work)
    cluster = Cluster(weed, work, model)
    store, path = resolve(f"s3://{BUCKET}/texts")
    lines = [json.dumps({"text": text}) + "\n" for text in read_texts(texts, documents)]
    for first in range(0, len(lines), 50):
        with store.open_output_stream(f"{path}/{first:06d}.jsonl") as file:
            file.write("".join(lines[first : first + 50]).encode())

    assert cluster.job("calm").wait() == 0
    expected, n_shards = tables("calm"), committed("calm")
    print(f"undisturbed: {len(expected[0]):,} segments in {n_shards} shards", flush=True)
    for name in faults or FAULTS:
        start, job = time.monotonic(), cluster.job(name)
        wait_for(lambda name=name: committed(name) >= n_shards // 4)
        n_before = committed(name)
        status = getattr(cluster, name)(name, job).wait()
        is_same = status == 0 and tables(name) == expected
        verdict = "the same rows" if is_same else f"FAILED with status {status}"
        print(f"{name} after {n_before} shards: {verdict}, in {time.monotonic() - start:.0f} s", flush=True)
        if not is_same:
            sys.exit(1)
    cluster.store.stop()
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
