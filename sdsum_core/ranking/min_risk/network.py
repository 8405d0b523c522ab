"""A network with one hidden layer, small enough to run on every bigram of an archive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled

HIDDEN = 48
_BLOCK = 128
_BATCH = 1024


@dataclass(frozen=True)
class Network:
    """The weights of two layers. Each one's last row is its bias. The inputs are a multiple of four."""

    hidden: Floats
    output: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """Return a matrix of outputs by items, for one of inputs by items."""
        return _forward(inputs, self.hidden, self.output)


def fit(
    inputs: Floats, errors: Callable[[Floats, Ints], Floats], outputs: int, steps: int, start: Network | None
) -> Network:
    """Return a network trained by AdamW on a matrix of items by inputs.

    `errors(outputs, rows)` gives the gradient of the loss by the outputs for those rows.
    """
    if not len(inputs):
        return start or Network(
            np.zeros((inputs.shape[1] + 1, HIDDEN), np.float32), np.zeros((HIDDEN + 1, outputs), np.float32)
        )
    random = np.random.default_rng(0)
    some = inputs[:: 1 + len(inputs) // 100_000].astype(float)
    means, spreads = some.mean(0), np.maximum(some.std(0), 0.3)
    # Training sees standardised inputs; this matrix moves the standardisation into the hidden layer.
    absorb = np.diag(np.append(1 / spreads, 1))
    absorb[-1, :-1] = -means / spreads
    if start is None:
        shapes = [(len(absorb), HIDDEN), (HIDDEN + 1, outputs)]
        layers = [(random.normal(size=shape) / (2 * shape[0]) ** 0.5).astype(np.float32) for shape in shapes]
    else:
        layers = [np.linalg.solve(absorb, start.hidden).astype(np.float32), start.output.copy()]
    momenta, variances = [0 * layer for layer in layers], [0 * layer for layer in layers]
    items, active = np.ones((_BATCH, len(absorb)), np.float32), np.ones((_BATCH, HIDDEN + 1), np.float32)
    means, spreads = means.astype(np.float32), spreads.astype(np.float32)
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=_BATCH)
        items[:, :-1] = (inputs.take(rows, axis=0) - means) / spreads
        active[:, :-1] = np.maximum(items @ layers[0], 0)
        slope = errors(active @ layers[1], rows).astype(np.float32) / _BATCH
        gradients = [items.T @ ((slope @ layers[1][:-1].T) * (active[:, :-1] > 0)), active.T @ slope]
        rate = (0.01 if start is None else 0.005) * min(1, step / 50) * (1 - step / (steps + 1))
        for layer, gradient, momentum, variance in zip(layers, gradients, momenta, variances, strict=True):
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            layer -= rate * (momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8) + 0.01 * layer)
    return Network((absorb @ layers[0]).astype(np.float32), layers[1])


@compiled
def _forward(inputs: Floats, hidden: Floats, output: Floats) -> Floats:
    # Items go through in whole blocks, so each meets the same instructions wherever it lies in its batch.
    results = np.empty((output.shape[1], inputs.shape[1]), np.float32)
    block, totals = np.zeros((len(inputs), _BLOCK), np.float32), np.empty((len(results), _BLOCK), np.float32)
    unit = np.empty(_BLOCK, np.float32)
    for first in range(0, inputs.shape[1], _BLOCK):
        size = min(_BLOCK, inputs.shape[1] - first)
        for f in range(len(inputs)):
            source = inputs[f, first : first + size]
            for i in range(size):
                block[f, i] = source[i]
        for out in range(len(results)):
            for i in range(_BLOCK):
                totals[out, i] = output[-1, out]
        for h in range(hidden.shape[1]):
            for i in range(_BLOCK):
                unit[i] = hidden[-1, h]
            for f in range(0, len(inputs), 4):
                a, b, c, d = hidden[f, h], hidden[f + 1, h], hidden[f + 2, h], hidden[f + 3, h]
                xa, xb, xc, xd = block[f], block[f + 1], block[f + 2], block[f + 3]
                for i in range(_BLOCK):
                    unit[i] += a * xa[i] + b * xb[i] + c * xc[i] + d * xd[i]
            for out in range(len(results)):
                weight = output[h, out]
                for i in range(_BLOCK):
                    totals[out, i] += weight * max(unit[i], np.float32(0))
        for out in range(len(results)):
            target = results[out, first : first + size]
            for i in range(size):
                target[i] = totals[out, i]
    return results
