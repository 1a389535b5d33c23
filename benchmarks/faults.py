"""Injects faults into random sequences of commands, and checks the corpus against a simple model.

    python benchmarks/faults.py [--faults 1000] [--seed 0]

The steps and the model are those of the stateful test, in `tests/faults_support.py`. Here a kill is real:
the command runs in a child process, which gets SIGKILL at a random write, rename or delete. A full disk is
an error from each write after a random one. A fault that the command ended before does not count.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import traceback
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from faults_support import STEPS, World, failing, fill_disk

from annotator.errors import UserError

STEPS_A_SEQUENCE = 50


def with_sigkill(n_changes, action):
    if not (child := os.fork()):
        try:
            with failing(n_changes, lambda: os.kill(os.getpid(), signal.SIGKILL)):
                action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), f"the command ended with status {status}"
    return status != 0


def with_full_disk(n_changes, action):
    refused = []

    def refuse():
        refused.append(True)
        fill_disk()

    with failing(n_changes // 2, refuse, ["write"]):
        try:
            action()
        except (UserError, OSError):
            assert refused
    return bool(refused)


def play(seed, folder, faults, steps):
    chance, world = random.Random(seed), World(folder)
    for _ in range(STEPS_A_SEQUENCE):
        choice = chance.randrange(1000)
        name = chance.choices(["run", "remove", "update", "correct", chance.choice(STEPS)], [3, 1, 2, 2, 6])[
            0
        ]
        steps[name] += 1
        if name in STEPS:
            getattr(world, name)(choice)
            if name == "damage":
                faults["damaged file"] += 1
            continue
        kind, strike = chance.choices([("SIGKILL", with_sigkill), ("full disk", with_full_disk)], [3, 1])[0]
        n_changes = chance.randrange(chance.choice([15, 60]) if name in ("run", "update") else 30)
        faults[f"{kind} in {name}"] += getattr(world, name)(choice, partial(strike, n_changes))
    world.finish(0)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first sequence")
    options = parser.parse_args()
    faults, steps, failed, seed = Counter(), Counter(), [], options.seed
    while faults.total() < options.faults:
        with tempfile.TemporaryDirectory() as folder:
            try:
                play(seed, Path(folder), faults, steps)
            except Exception:
                failed.append(seed)
                print(f"Seed {seed} failed:\n{traceback.format_exc()}", flush=True)
        seed += 1
    print(f"{seed - options.seed:,} sequences, {steps.total():,} steps, {faults.total():,} faults")
    for name, count in faults.most_common():
        print(f"  {name:<24}{count:>6,}")
    print(f"Sequences that ended wrong: {len(failed)}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
