"""The cores, memory and GPUs that this process may use."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from annotator.errors import UnusableGpu, UserError
from annotator.model.base_encoder import TORCH_ADVICE
from annotator.model.card import Card
from annotator.plumbing.processes import count_cores

IMITATE_GPU = "ANNOTATOR_IMITATE_GPU"
"""Our tests set this variable, to run encoders on a machine with no GPU."""

_TORCH_BYTES = 12 * 10**8
# Torch may find a GPU and have no kernel for it, so one is run.
_PROBE = "import torch; print(torch.ones(1, device='cuda').add(1).item() if torch.version.cuda else 'cpu')"


def free_memory() -> int:
    """Heeds a container's limit."""
    import psutil  # It comes with the torch extra, as do the only models that need this.

    free: int = psutil.virtual_memory().available
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):  # cgroup v2 and v1
        with suppress(OSError, ValueError):
            free = min(free, int(Path("/sys/fs/cgroup", limit).read_text()))
    return free


def worker_memory(card: Card) -> int:
    """The bytes to set aside for a worker that runs the network itself. Small models need none set aside."""
    return card.adapters.base.n_bytes + _TORCH_BYTES if card.adapters else 0


def count_workers(card: Card, n_gpus: int) -> int:
    """How many workers this machine has the cores and the memory for."""
    n_workers = count_cores() - n_gpus
    if not n_gpus and (needed := worker_memory(card)):
        n_workers = min(n_workers, free_memory() // needed)
    return max(1, n_workers)


def count_cluster_workers(resources: dict[str, float], card: Card, n_gpus: int) -> int:
    """An encoder reserves no core, so that workers can't keep it from starting. One is left for it here."""
    n_workers = resources.get("CPU", 0) - n_gpus
    if not n_gpus and (needed := worker_memory(card)):
        n_workers = min(n_workers, resources.get("memory", 0) // needed)
    return max(1, int(n_workers))


def count_gpus() -> int:
    """Asks the NVIDIA driver, which takes no torch and heeds CUDA_VISIBLE_DEVICES."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    return 0 if cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count)) else count.value


def choose_gpus(asked: int | None, say: Callable[[str], None]) -> int:
    """How many encoders a job on this machine runs."""
    if asked and not find_spec("torch"):
        raise UserError(f"--gpus needs torch: {TORCH_ADVICE}")
    if asked == 0 or os.environ.get(IMITATE_GPU):
        return asked or 0
    present = count_gpus()
    if asked and asked > present:
        raise UserError(f"--gpus is {asked}, and this machine has {present}")
    if asked or not present:
        return asked or 0
    if not find_spec("torch"):
        say(f"Annotating on the CPU. To use this machine's GPUs, {TORCH_ADVICE}.")
        return 0
    # In another process, so that the driver is spared torch's memory.
    probe = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, text=True, check=False)
    if probe.returncode:
        raise UnusableGpu.because(probe.stderr.strip().rpartition("\n")[2])
    if probe.stdout.strip() == "cpu":
        say("Annotating on the CPU, as the installed torch was built without CUDA.")
        return 0
    return present
