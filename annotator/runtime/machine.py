"""The cores and GPUs that this process may use."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from annotator.errors import UserError

TORCH_ADVICE = "install the torch extra (pip install '.[torch]' in the checkout)"


def count_cores() -> int:
    """Heeds the limits of SLURM (affinity) and of containers (quota), which `cpu_count` does not."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, max(1, quota // period))
    return cores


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
    if asked == 0 or not (present := count_gpus()):
        return asked or 0
    if asked:
        if asked > present:
            raise UserError(f"--gpus is {asked}, and this machine has {present}")
        return asked
    if not find_spec("torch"):
        say(f"Annotating on the CPU. To use this machine's GPUs, {TORCH_ADVICE}.")
        return 0
    # In another process, so that the driver is spared torch's memory.
    probe = [sys.executable, "-c", "import sys, torch; sys.exit(not torch.cuda.is_available())"]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        say("Annotating on the CPU, as the installed torch can't use this machine's GPUs.")
        return 0
    return present
