"""Runs the recipe of docs/cluster.md on two SLURM nodes, requeues its job once, and checks the corpus.

    sudo python benchmarks/slurm.py ../shared/data/text/kwjp.jsonl.zst

It needs root, iproute2, util-linux, and Debian's slurmctld, slurmd, slurm-client and munge. The recipe
gets other paths and small shards, and its nodes have one core each and no GPU.
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
import psutil
from hosts import HOSTS, STORE, Host, isolate, set_up_network, shell, wait_for
from measuring import read_texts

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.plumbing.ray_session import private_environment

NODES = ["first", "second"]
CONFIGURATION = """
ClusterName=trial
SlurmctldHost={controller}({address})
SlurmUser=root
AuthInfo=socket={work}/munge.socket,cred_expire=10
StateSaveLocation={work}/state
SlurmctldPidFile={work}/slurmctld.pid
SlurmdSpoolDir=/tmp/spool
SlurmdPidFile=/tmp/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
MessageTimeout=60
PartitionName=all Nodes=ALL Default=YES
"""


def start_slurm(work):
    nodes = "".join(f"NodeName={name} NodeAddr={HOSTS[name]} CPUs=1 RealMemory=32768\n" for name in NODES)
    settings = CONFIGURATION.format(controller=socket.gethostname(), address=STORE, work=work)
    (work / "slurm.conf").write_text(settings + nodes)
    (work / "munge.key").write_bytes(secrets.token_bytes(128))
    (work / "state").mkdir()
    os.environ["SLURM_CONF"] = str(work / "slurm.conf")
    files = [f"--{kind}-file={work}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
    with (work / "controller.log").open("a") as log:
        subprocess.run(["munged", "--force", f"--socket={work}/munge.socket", *files], stderr=log, check=True)
        subprocess.Popen(["slurmctld", "-D"], stdout=log, stderr=log)
    for name in NODES:
        Host(name, work).start("slurmd", "-D")


def write_recipe(work):
    page = (Path(__file__).parent.parent / "docs/cluster.md").read_text()
    recipe = re.search(r"```sh\n(#!/bin/bash\n#SBATCH.*?)```", page, re.DOTALL)[1]
    recipe = recipe.replace("~/annotator/.venv", sys.prefix).replace("/shared/", f"{work}/")
    recipe = recipe.replace(" --gpus-per-node=1", "").replace(" --output", " --shard-chars 200 --output")
    (work / "recipe.sh").write_text(recipe)


def processes(*names):
    found = psutil.process_iter(["name", "status"])
    return [each for each in found if each.info["name"].startswith(names) and each.info["status"] != "zombie"]


def is_queued():
    return bool(subprocess.check_output(["squeue", "--noheader"]))


@click.command(help=__doc__)
@click.argument("texts", type=click.Path(exists=True))
@click.option("--documents", default=600, show_default=True, help="The start of each makes a shard.")
def main(texts, documents):
    isolate()
    work = Path(tempfile.mkdtemp(prefix="slurm", dir="/var/tmp"))
    click.echo(f"Logs are in {work}, and stay there if the job fails.")
    set_up_network(work)
    for name in [name for name in private_environment(work) if name.startswith("RAY_")]:
        del os.environ[name]  # The recipe must set its own.
    start_slurm(work)
    write_recipe(work)
    (work / "texts").mkdir()
    lines = (json.dumps({"text": text[:200]}) + "\n" for text in read_texts(texts, documents))
    (work / "texts/all.jsonl").write_text("".join(lines))

    sizes = [f"--nodes={len(NODES)}", "--cpus-per-task=1"]
    shell("sbatch", *sizes, f"--chdir={work}", "--open-mode=append", work / "recipe.sh")

    def is_at_work():
        return len(processes("ray::Worker")) == len(NODES) and any(work.glob("corpus/job/shards/*"))

    wait_for(lambda: is_at_work() or not is_queued())
    if not is_queued():
        raise click.ClickException("the job ended before both nodes had a worker")
    for worker in processes("ray::Worker"):
        n_files, _ = worker.rlimit(psutil.RLIMIT_NOFILE)
        click.echo(f"A worker has niceness {worker.nice()}, and may open {n_files:,} files.")
    shell("scontrol", "requeue", 1)
    wait_for(lambda: not is_queued())

    corpus = Corpus.open(work / "corpus")
    left = [f"{each.info['name']} outlives the job" for each in processes("raylet", "gcs_server", "ray::")]
    if findings := verify(corpus) + left:
        raise click.ClickException("; ".join(findings))
    by_run = Counter(shard.record.run for shard in corpus.shards)
    click.echo(f"The corpus is whole. Shards of each run: {', '.join(map(str, by_run.values()))}")
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
