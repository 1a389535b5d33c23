"""The steps of the small encoder."""

import math

import numpy as np

from annotator.kernels import forward
from annotator.model.batching import N_SUBWORD_SLOTS
from annotator.model.card import SmallShape
from annotator.model.features import N_SLOTS, N_WORD_SLOTS
from annotator.model.native.builder import Builder, distance_classes
from annotator.model.native.matrix import padded, padded_width
from annotator.model.native.memory import Rows

WORD_PARTS = (N_WORD_SLOTS, N_SLOTS - N_WORD_SLOTS, N_SUBWORD_SLOTS, 1)
"""A row of the array `words`: the ids of the three views, and last a row of the table `flags`."""
N_REMEMBERED = 1024
"""What depends on a piece's word alone is kept for this many words of a batch."""


class Encoder:
    def __init__(self, builder: Builder, shape: SmallShape) -> None:
        self._builder, self._memory, self._shape = builder, builder.memory, shape
        self._widths = padded_width(shape.width), 2 * padded_width(shape.inner_width)

    def build(self, input_scale: float) -> Rows:
        """The final states, rounded for heads with that input scale."""
        layers = [f"encoder.layers.{index}" for index in range(self._shape.n_layers)]
        states, near_and_gate = self._start(layers[:1])
        for layer in layers:
            if layer != layers[0]:
                self._open_gate(layer, states, near_and_gate)
            self._mix(layer, near_and_gate, states)
            self._attend(layer, states)
        return self._normalise("encoder.norm", states, input_scale)

    def _start(self, first_layers: list[str]) -> list[Rows]:
        """The embedded pieces, and the first layer up to its convolution."""
        builder, memory = self._builder, self._memory
        n_ids, width = sum(WORD_PARTS), sum(self._widths)
        new_words, new_rows = memory.scratch("new words", np.int32, n_ids), memory.floats("projected", width)
        states, near_and_gate = new_rows.split(*self._widths)
        self._embed(new_words, states)
        for layer in first_layers:
            self._open_gate(layer, states, near_and_gate)
        rows = memory.floats("states", width)
        step = forward.Remember(
            builder.take_steps(),
            keys=memory.given("words", np.int32, n_ids),
            outputs=rows,
            new_keys=new_words,
            new_outputs=new_rows,
            cached_keys=memory.zeros("cached words", n_ids + 1, N_REMEMBERED),
            cached_outputs=memory.scratch("cached states", np.float32, width, N_REMEMBERED),
            lines=memory.scratch("lines", np.int32, 2),
            n_lines=N_REMEMBERED,
        )
        builder.add(step)
        return rows.split(*self._widths)

    def _embed(self, words: Rows, states: Rows) -> None:
        builder, shape = self._builder, self._shape
        widths = shape.word_width, shape.word_width, shape.subword_width
        spelling = builder.linear("encoder.spelling").padded(inputs=widths)
        views = self._memory.bytes("inner", len(spelling.matrix))
        *ids, signature = words.split(*WORD_PARTS)
        lexical, scales = builder.embedding("encoder.lexical")
        subwords, subword_scales = builder.embedding("encoder.subwords")
        tables = [(padded(lexical), scales)] * 2 + [(padded(subwords), subword_scales / N_SUBWORD_SLOTS)]
        for some, (table, scales), view in zip(
            ids, tables, views.split(*map(padded_width, widths)), strict=True
        ):
            builder.add(forward.Embed(some, table, scales * spelling.input_scale, view))
        builder.multiply(views, spelling, states)

        dictionary = builder.linear("encoder.dictionary")
        flags = self._memory.bytes("inner", len(dictionary.matrix))
        table = self._memory.given("flags", np.uint8, flags.width, is_table=True)
        builder.add(forward.LookUp(signature, table, flags))
        builder.multiply(flags, dictionary, states, adds=True)

    def _open_gate(self, layer: str, states: Rows, near_and_gate: Rows) -> None:
        near, gate, output = (
            self._builder.linear(f"{layer}.{name}") for name in ("near", "gate", "mixing_output")
        )
        both = near.padded().beside(gate.times(output.input_scale).padded())
        normed = self._normalise(f"{layer}.mixing_norm", states, both.input_scale)
        self._builder.multiply(normed, both, near_and_gate)

    def _mix(self, layer: str, near_and_gate: Rows, states: Rows) -> None:
        builder = self._builder
        taps, bias = (builder.weights[f"{layer}.convolution.{name}"] for name in ("weight", "bias"))
        mixed = self._memory.bytes("inner", self._shape.inner_width)
        builder.add(forward.Mix(near_and_gate, padded(np.vstack([taps[:, 0, 0].T, bias, 0 * bias])), mixed))
        builder.multiply(mixed, builder.linear(f"{layer}.mixing_output"), states, adds=True)

    def _attend(self, layer: str, states: Rows) -> None:
        builder, shape = self._builder, self._shape
        heads = [shape.head_width] * shape.n_heads
        output = builder.linear(f"{layer}.attention_output").padded(inputs=heads)
        to_base_two = math.log2(math.e)
        factors = np.repeat([to_base_two * shape.head_width**-0.5, 1, output.input_scale], sum(heads))
        projection = builder.linear(f"{layer}.query_key_value").times(factors).padded(outputs=3 * heads)
        normed = self._normalise(f"{layer}.attention_norm", states, projection.input_scale)
        projected = builder.multiply(normed, projection, "projected")
        bias = builder.weights[f"{layer}.distance_bias"].take(distance_classes()[::-1], 1) * to_base_two
        attended = self._memory.bytes("inner", len(output.matrix))
        builder.add(forward.Attend(projected, bias, attended))
        builder.multiply(attended, output, states, adds=True)

    def _normalise(self, name: str, states: Rows, factor: float) -> Rows:
        gain, bias = (padded(self._builder.weights[f"{name}.{kind}"] * factor) for kind in ("weight", "bias"))
        normed = self._memory.bytes("normed", self._shape.width)
        self._builder.add(forward.Normalise(states, self._shape.width, gain, bias, normed))
        return normed
