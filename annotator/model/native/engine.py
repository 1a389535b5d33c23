"""The small network on a CPU, from the stored int8 weights and with no library but our own kernels."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from safetensors.numpy import load_file

from annotator.arrays import offsets_of
from annotator.kernels.forward import instruction_sets
from annotator.model.batching import N_SUBWORD_SLOTS
from annotator.model.card import SmallShape
from annotator.model.engine import LocalEngine
from annotator.model.features import MAX_CANDIDATES, OF_LONGER, Arrays
from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.native.builder import Builder
from annotator.model.native.encoder import Encoder
from annotator.model.native.heads import Heads, states_scale
from annotator.model.native.matrix import padded
from annotator.model.values import Inputs, Outputs
from annotator.text.characters import Gap
from annotator.text.word_cache import BEGINS, FREE

# A thread is worth starting for this many pieces.
SMALLEST_SHARE = 256


class NativeEngine(LocalEngine):
    """Threads may share it. Its own `threads` divide up a batch's sentences, which changes no output."""

    def __init__(self, folder: ModelFolder, threads: int = 1, instruction_set: str | None = None) -> None:
        assert isinstance(folder.card.encoder, SmallShape)
        self.threads = threads
        self._instruction_set = instruction_set or next(iter(instruction_sets()))
        self._vocabulary = folder.vocabulary
        weights = load_file(folder.path / WEIGHTS)
        builder = Builder(weights, instruction_sets()[self._instruction_set])
        states = Encoder(builder, folder.card.encoder).build(states_scale(weights))
        Heads(builder, folder.vocabulary, states).build()
        self._steps, self._memory = builder.take_steps(), builder.memory
        self._flag_step = np.uint8(min(round(builder.linear("encoder.dictionary").input_scale), 127))
        self._n_features, self._n_subwords = (
            len(builder.embedding(f"encoder.{name}")[0]) for name in ("lexical", "subwords")
        )

    def run(self, batch: Inputs) -> Outputs:
        self._check(batch)
        offsets = batch.offsets.astype(np.int64)
        lengths = np.diff(offsets)
        square_offsets = offsets_of(lengths**2)
        inputs, outputs = self._lay_out(batch), self._memory.new_outputs(offsets[-1], square_offsets[-1])

        def run_share(sentences: tuple[int, int]) -> None:
            share = slice(sentences[0], sentences[1] + 1)
            with self._memory.arrays(inputs | outputs, lengths) as arrays:
                self._steps.run(self._instruction_set, arrays, offsets[share], square_offsets[share])

        n_shares = min(self.threads, offsets[-1] // SMALLEST_SHARE)
        if n_shares > 1:
            cuts = np.searchsorted(offsets, np.linspace(0, offsets[-1], n_shares + 1))
            with ThreadPoolExecutor(n_shares) as pool:
                list(pool.map(run_share, pairwise(cuts)))
        else:
            run_share((0, len(lengths)))
        return Outputs(begins=inputs["begins"] != 0, **outputs)

    def _lay_out(self, batch: Inputs) -> Arrays:
        """What `batching.lay_out` gives, but flat."""
        openers = batch.offsets[:-1]
        joined = batch.gap == Gap.NONE
        joined[openers] = False
        begins = np.where((batch.given_segment == FREE) & ~joined, BEGINS, batch.given_segment)
        begins[openers] = BEGINS

        # A row of flags for each signature, with each spacing on its two sides.
        flags = np.empty((len(batch.flags), 4, batch.flags.shape[1] + 2), np.uint8)
        flags[..., :-2], flags[..., -2:] = batch.flags[:, None], [[0, 0], [0, 1], [1, 0], [1, 1]]
        flags = 128 + flags.reshape(-1, flags.shape[-1]) * self._flag_step
        signature = batch.signature.astype(np.int32)

        firsts, lasts = batch.subword_offsets[:-1], batch.subword_offsets[1:] - 1
        places = [*(np.minimum(firsts + slot, lasts) for slot in range(N_SUBWORD_SLOTS - 1)), lasts]
        flag_rows = 4 * signature + 2 * joined + np.roll(joined, -1)
        columns = [batch.lexical, *map(batch.subwords.take, places), flag_rows]
        return {
            "words": np.ascontiguousarray(np.column_stack(columns), np.int32),
            "flags": padded(flags),
            "signature": signature,
            "candidates": np.ascontiguousarray(batch.candidates, np.int16),
            "begins": begins.astype(np.int32),
        }

    def _check(self, batch: Inputs) -> None:
        """The kernel trusts these numbers, which a batch prepared for another model would break."""
        vocabulary, n_signatures = self._vocabulary, len(batch.flags)
        limits = [
            (batch.lexical, self._n_features),
            (batch.subwords, self._n_subwords),
            (batch.signature, n_signatures),
            (batch.candidates[:, 0], len(vocabulary.labels.get("tag", []))),
            (batch.candidates[:, 1], OF_LONGER + 1),
        ]
        if not (
            all(ids.min(initial=0) >= 0 and ids.max(initial=0) < max(limit, 1) for ids, limit in limits)
            and batch.flags.shape[1] == len(vocabulary.flags)
            and batch.candidates.shape == (n_signatures, 2, MAX_CANDIDATES)
            and (batch.offsets[0], batch.offsets[-1]) == (0, len(batch.signature))
            and (batch.offsets[1:] > batch.offsets[:-1]).all()
        ):
            raise ValueError("the batch was not prepared for this model")
