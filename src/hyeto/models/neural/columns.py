"""From a user's table to a network's rows: standardised, bounded and padded to a few widths."""

import numpy as np

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.models.neural.network import Layout
from hyeto.models.scale import Scale


def rounded_up(size: int, multiple: int) -> int:
    return int(size + -size % multiple)


class Columns:
    """Learns the columns' scales and ranges from the training rows.

    Tables of about the same size get the same `layout`, and so share a compiled program. The
    padding is zero, as an input that is left out is, and extra steps come before the oldest.
    """

    def __init__(self, table: FloatArray, steps: int, variables: int) -> None:
        statics = table.shape[1] - steps * variables
        if statics < 0:
            raise InputError(
                f"A window of {steps} steps by {variables} variables needs {steps * variables} "
                f"columns, but X has {table.shape[1]}. Shorten the window."
            )
        self.layout = layout = Layout(
            rounded_up(steps, 4), rounded_up(variables, 4), rounded_up(max(statics, 1), 16)
        )
        cells = np.arange(layout.steps * layout.variables).reshape(layout.steps, layout.variables)
        window = cells[layout.steps - steps :, :variables]
        self.places = np.append(window, cells.size + np.arange(statics))
        self.scale = Scale.of(table)
        # A network is not to be trusted far from what it has seen, and its outputs are exponents.
        low, high = table.min(axis=0), table.max(axis=0)
        self.limits = low - (high - low) / 2, high + (high - low) / 2

    def arrange(self, table: FloatArray) -> FloatArray:
        rows = np.zeros((len(table), self.layout.columns), np.float32)
        rows[:, self.places] = self.scale.apply(table.clip(*self.limits))
        return rows
