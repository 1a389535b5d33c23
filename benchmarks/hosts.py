"""Hosts and an S3 store on one machine, on a network of their own from which no route leads out."""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from annotator.plumbing.ray_session import private_environment

STORE = "10.77.0.1"
HOSTS = {"head": "10.77.0.2", "first": "10.77.0.3", "second": "10.77.0.4"}
HEAD = f"{HOSTS['head']}:6379"
BIN = Path(sys.executable).parent

_S3_PORT, _RELAY_PORT = 8333, 9000
_INSIDE = "CLUSTER_BENCHMARK_INSIDE"


def shell(*command):
    subprocess.run(list(map(str, command)), check=True)


def wait_for(condition, seconds=1200):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(1)


def isolate():
    """Start the script again with no network. When it ends, so does everything that it started."""
    if _INSIDE not in os.environ:
        isolated = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", sys.executable, *sys.argv]
        os.execvpe("unshare", isolated, os.environ | {_INSIDE: "1"})


def set_up_network(work):
    shell("ip", "link", "set", "lo", "up")
    # Left to itself, a bridge changes its address as hosts come and go.
    shell("ip", "link", "add", "switch", "address", "02:00:00:00:00:01", "type", "bridge")
    shell("ip", "address", "add", f"{STORE}/24", "dev", "switch")
    shell("ip", "link", "set", "switch", "up")
    names = "".join(f"{address} {name}\n" for name, address in HOSTS.items())
    (work / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(private_environment(work))
    os.environ.update(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1", PYTHONUNBUFFERED="1", AWS_EC2_METADATA_DISABLED="true"
    )


class Host:
    """It has its own network, processes, name and /tmp, and knows nothing of the store."""

    def __init__(self, name, work):
        self.name, self._address, self._log = name, HOSTS[name], work / f"{name}.log"
        self._link = f"v{secrets.token_hex(4)}"
        self._machine = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child", "sleep", "inf"]
        )
        children = Path(f"/proc/{self._machine.pid}/task/{self._machine.pid}/children")
        wait_for(children.read_text)
        self._pid = int(children.read_text())
        wait_for(lambda: Path(f"/proc/{self._pid}/comm").read_text() == "sleep\n")
        shell("ip", "link", "add", self._link, "type", "veth", "peer", "eth0", "netns", self._pid)
        shell("ip", "link", "set", self._link, "master", "switch", "up")
        set_up = [
            f"ip address add {self._address}/24 dev eth0",
            f"ip link set eth0 address 02:00:00:00:00:0{self._address[-1]} up",
            "ip link set lo up",
            f"hostname {name}",
            f"mount --bind {work}/hosts /etc/hosts",
            "mount -t tmpfs none /tmp",
            "mount -t tmpfs none /dev/shm",
        ]
        assert self.start("sh", "-ec", "; ".join(set_up)).wait() == 0

    def start(self, *command, variables=None, log=None):
        inside = ["nsenter", f"--target={self._pid}", "--net", "--mount", "--uts", "--pid"]
        env = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        env |= {"AWS_EC2_METADATA_DISABLED": "true"} | (variables or {})
        with (log or self._log).open("a") as output:
            return subprocess.Popen([*inside, *map(str, command)], stdout=output, stderr=output, env=env)

    def start_ray(self, n_cpus):
        """A node that Ray has given up on starts again, as under a service manager."""
        head = "--head --port=6379 --include-dashboard=false --no-monitor"
        role = head if self.name == "head" else f"--address={HEAD}"
        options = f"--node-ip-address={self._address} --num-cpus={n_cpus} --object-store-memory=200000000"
        options += " --include-log-monitor=false"
        n_starts = self.n_ray_starts
        self.start("sh", "-c", f"while :; do {BIN}/ray start {role} {options} --block; done")
        wait_for(lambda: self.n_ray_starts > n_starts)
        return self

    @property
    def n_ray_starts(self):
        return self._log.read_text().count("Ray runtime started")

    def set_link(self, state):
        shell("ip", "link", "set", self._link, state)

    def kill(self):
        """As in a power cut, its peers hear nothing of it."""
        self.set_link("down")
        self._machine.kill()
        self._machine.wait()


class Store:
    """SeaweedFS. This process reaches it directly, and the hosts through a relay that can be slow."""

    def __init__(self, weed, work):
        user = {"accessKey": secrets.token_hex(8), "secretKey": secrets.token_hex(16)}
        identities = [{"name": "job", "credentials": [user], "actions": ["Admin", "Read", "Write", "List"]}]
        (work / "s3.json").write_text(json.dumps({"identities": identities}))
        (work / "store").mkdir()
        self._command = [
            *(weed, "server", "-s3", f"-s3.config={work}/s3.json", f"-dir={work}/store", f"-ip={STORE}"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=100", "-volume.max=50"),
            "-master.telemetry=false",
        ]
        self._log = work / "store.log"
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://{STORE}:{_RELAY_PORT}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": user["accessKey"],
            "AWS_SECRET_ACCESS_KEY": user["secretKey"],
        }
        os.environ.update(self.variables, AWS_ENDPOINT_URL=f"http://{STORE}:{_S3_PORT}")
        self.latency = 0
        self.callers = set()
        """The addresses from which a request has come."""
        self.start()
        threading.Thread(target=asyncio.run, args=(self._relay(),), daemon=True).start()

    def start(self):
        with self._log.open("a") as log:
            self._server = subprocess.Popen(self._command, stdout=log, stderr=log)

    def kill(self):
        self._server.kill()
        self._server.wait()

    async def _relay(self):
        async def answer(reader, writer):
            caller = writer.get_extra_info("peername")[0]
            with suppress(OSError):
                from_store, to_store = await asyncio.open_connection(STORE, _S3_PORT)
                await asyncio.gather(self._pass(reader, to_store, caller), self._pass(from_store, writer))
            writer.close()

        await (await asyncio.start_server(answer, STORE, _RELAY_PORT)).serve_forever()

    async def _pass(self, reader, writer, caller=None):
        with suppress(OSError):
            while content := await reader.read(2**20):
                if caller:
                    self.callers.add(caller)
                else:
                    await asyncio.sleep(self.latency)
                writer.write(content)
        writer.close()
