"""Networks with one hidden layer, small enough to run on every bigram of an archive."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled

HIDDEN = 48
BATCH = 1024
_BLOCK = 192


@dataclass(frozen=True)
class Network:
    """The weights of two layers, with ReLU between them. The last row of each is its bias."""

    hidden: Floats
    output: Floats

    @classmethod
    def random(cls, inputs: int, hidden: int, outputs: int, random: np.random.Generator) -> Self:
        shapes = [(inputs + 1, hidden), (hidden + 1, outputs)]
        return cls(
            *((random.normal(size=shape) / (2 * shape[0]) ** 0.5).astype(np.float32) for shape in shapes)
        )

    def __call__(self, inputs: Floats) -> Floats:
        """Return a matrix of outputs by items, for a float32 one of inputs by items."""
        hidden, output = self._padded
        outputs = np.empty((output.shape[1], inputs.shape[1]), np.float32)
        _forward(inputs, hidden, output, _aligned_block(len(hidden) + len(outputs) + 1), outputs)
        return outputs

    @property
    def _padded(self) -> tuple[Floats, Floats]:
        """The layers, with zeros added so that inputs come in fours and hidden units in twos."""
        inputs, units = len(self.hidden) - 1, len(self.output) - 1
        hidden = np.zeros((inputs + -inputs % 4 + 1, units + units % 2), np.float32)
        output = np.zeros((hidden.shape[1] + 1, self.output.shape[1]), np.float32)
        hidden[:inputs, :units], hidden[-1, :units] = self.hidden[:-1], self.hidden[-1]
        output[:units], output[-1] = self.output[:-1], self.output[-1]
        return hidden, output

    def copy(self) -> Network:
        return Network(self.hidden.copy(), self.output.copy())

    def forward(self, items: Floats) -> tuple[Floats, Callable[[Floats], tuple[list[Floats], Floats]]]:
        """Return, for training, the outputs for a matrix of items by inputs, and the backward pass.

        That takes a gradient by the outputs, and gives those by the two layers and by the hidden units.
        """
        active = items @ self.hidden[:-1]
        active += self.hidden[-1]
        np.maximum(active, 0, out=active)
        ones = np.ones(len(items), np.float32)

        def backward(by_outputs: Floats) -> tuple[list[Floats], Floats]:
            by_hidden = by_outputs @ self.output[:-1].T
            by_hidden *= active > 0
            pairs = (items, by_hidden), (active, by_outputs)
            return [np.vstack([given.T @ slope, ones @ slope]) for given, slope in pairs], by_hidden

        return active @ self.output[:-1] + self.output[-1], backward


@dataclass(frozen=True)
class Standardiser:
    """Training sees standardised inputs. A stored network has this built into its hidden layer."""

    means: Floats
    spreads: Floats

    @classmethod
    def of(cls, items: Floats, more: int = 0, least_spread: float = 0.05) -> Self:
        """From a matrix of items by inputs. `more` inputs follow those, and are left as they are."""
        some = items[:: 1 + len(items) // 100_000].astype(float)
        means, spreads = some.mean(0), np.maximum(some.std(0), least_spread)
        return cls(
            *(
                np.append(own, np.full(more, rest)).astype(np.float32)
                for own, rest in ((means, 0), (spreads, 1))
            )
        )

    def __call__(self, items: Floats) -> Floats:
        return (items - self.means) / self.spreads

    def built_into(self, network: Network) -> Network:
        weights = network.hidden[:-1] / self.spreads[:, None]
        return Network(np.vstack([weights, network.hidden[-1] - self.means @ weights]), network.output)

    def taken_out_of(self, network: Network) -> Network:
        weights, bias = network.hidden[:-1], network.hidden[-1]
        return Network(
            np.vstack([weights * self.spreads[:, None], bias + self.means @ weights]), network.output.copy()
        )


def descend(layers: list[Floats], gradients: Callable[[], list[Floats]], steps: int, top_rate: float) -> None:
    """Train the layers in place by AdamW. Each call of `gradients` gives theirs on a fresh batch."""
    momenta, variances = [0 * layer for layer in layers], [0 * layer for layer in layers]
    for step in range(1, steps + 1):
        rate = top_rate * min(1, step / 50) * (1 - step / (steps + 1))
        for layer, gradient, momentum, variance in zip(layers, gradients(), momenta, variances, strict=True):
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            layer -= rate * (momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8) + 0.01 * layer)


def fit(
    inputs: Floats, errors: Callable[[Floats, Ints], Floats], outputs: int, steps: int, start: Network | None
) -> Network:
    """Return one network trained on a matrix of items by inputs.

    `errors(outputs, rows)` gives the gradient of the loss by the outputs for those rows.
    """
    random = np.random.default_rng(0)
    if not len(inputs):
        return start or Network.random(inputs.shape[1], HIDDEN, outputs, random)
    scale = Standardiser.of(inputs, least_spread=0.3)
    network = scale.taken_out_of(start) if start else Network.random(inputs.shape[1], HIDDEN, outputs, random)

    def gradients() -> list[Floats]:
        rows = random.integers(len(inputs), size=BATCH)
        results, backward = network.forward(scale(inputs.take(rows, axis=0)).astype(np.float32, copy=False))
        return backward(errors(results, rows).astype(np.float32) / BATCH)[0]

    descend([network.hidden, network.output], gradients, steps, 0.005 if start else 0.01)
    return scale.built_into(network)


def _aligned_block(rows: int) -> Floats:
    """Return rows of zeros that begin at cache lines, which makes `_forward` a quarter faster."""
    zeros = np.zeros(rows * _BLOCK + 16, np.float32)
    return zeros[-zeros.ctypes.data % 64 // 4 :][: rows * _BLOCK].reshape(rows, _BLOCK)


@compiled
def _forward(inputs: Floats, hidden: Floats, output: Floats, block: Floats, results: Floats) -> None:
    # Items go through in whole blocks, so each meets the same instructions wherever it lies in its batch.
    width = len(hidden) - 1
    one, two = block[-2], block[-1]  # hidden units
    for first in range(0, inputs.shape[1], _BLOCK):
        size = min(_BLOCK, inputs.shape[1] - first)
        for f in range(len(inputs)):
            source = inputs[f, first : first + size]
            for i in range(size):
                block[f, i] = source[i]
        for out in range(len(results)):
            for i in range(_BLOCK):
                block[width + out, i] = output[-1, out]
        for h in range(0, hidden.shape[1], 2):
            k = h + 1
            for i in range(_BLOCK):
                one[i], two[i] = hidden[-1, h], hidden[-1, k]
            for f in range(0, width, 4):
                a, b, c, d = hidden[f, h], hidden[f + 1, h], hidden[f + 2, h], hidden[f + 3, h]
                p, q, r, s = hidden[f, k], hidden[f + 1, k], hidden[f + 2, k], hidden[f + 3, k]
                for i in range(_BLOCK):
                    w, x, y, z = block[f, i], block[f + 1, i], block[f + 2, i], block[f + 3, i]
                    one[i] += a * w + b * x + c * y + d * z
                    two[i] += p * w + q * x + r * y + s * z
            for out in range(len(results)):
                a, p, zero = output[h, out], output[k, out], np.float32(0)
                for i in range(_BLOCK):
                    block[width + out, i] += a * max(one[i], zero) + p * max(two[i], zero)
        for out in range(len(results)):
            target = results[out, first : first + size]
            for i in range(size):
                target[i] = block[width + out, i]
