"""Any mix of commands, changed inputs and kills leaves what a simple model says. See `faults_support.py`."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from faults_support import STEPS, World, killed
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

CHOICES = st.integers(0, 100)


@seed(0)
class Commands(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.world = World(self.folder)
        self.world.finish(0)

    @rule(steps=st.lists(st.tuples(st.sampled_from(STEPS), CHOICES), min_size=1, max_size=3))
    def take_steps(self, steps):
        for name, choice in steps:
            getattr(self.world, name)(choice)

    @rule(choice=CHOICES, n_changes=st.integers(0, 60))
    def run(self, choice, n_changes):
        self.world.run(choice, partial(killed, n_changes))

    @rule(choice=CHOICES, n_changes=st.integers(0, 25))
    def remove(self, choice, n_changes):
        self.world.remove(choice, partial(killed, n_changes))

    @rule(choice=CHOICES, n_changes=st.integers(0, 80))
    def update(self, choice, n_changes):
        self.world.update(choice, partial(killed, n_changes))

    @rule(choice=CHOICES, n_changes=st.integers(0, 40))
    def correct(self, choice, n_changes):
        self.world.correct(choice, partial(killed, n_changes))

    def teardown(self):
        try:
            self.world.finish(0)
        finally:
            shutil.rmtree(self.folder)


TestCommands = Commands.TestCase
TestCommands.settings = settings(
    max_examples=10,
    stateful_step_count=12,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # Shrinking a failure would take many minutes.
    suppress_health_check=list(HealthCheck),
)
