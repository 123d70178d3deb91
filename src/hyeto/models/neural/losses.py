"""What a network's outputs mean, and what a miss costs.

Outputs are (rows, parameters, leads), and a target is (rows, leads) with NaN where unknown. A
network's own outputs are added to the loss's `start`, which forecasts the training climate.
For one lead, `fitted` gives the outputs that suit a group of rows, from its mean `statistics`.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import special

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.distribution import Distribution
from hyeto.distribution.distribution import thom_shape
from hyeto.models.scale import Scale

_LOG_MEAN = (-15.0, 15.0)
_LOG_SHAPE = (-2.3, 6.9)
_TRACE = 1e-3


class SquaredError:
    """One output a lead: the target, in standard units."""

    def __init__(self, target: FloatArray) -> None:
        scales = [Scale.of(lead[~np.isnan(lead)]) for lead in target.T]
        self.scale = Scale(*np.transpose([(scale.mean, scale.spread) for scale in scales]))
        self.start = np.zeros((1, target.shape[1]))

    def scaled(self, target: FloatArray) -> FloatArray:
        return self.scale.apply(target)

    def mean(self, outputs: FloatArray) -> FloatArray:
        return self.scale.undo(outputs[:, 0])

    @staticmethod
    def cost(outputs: Array, target: Array) -> Array:
        return jnp.square(outputs[:, 0] - target) / 2

    @staticmethod
    def statistics(target: FloatArray, start: FloatArray) -> FloatArray:
        return target[None]

    @staticmethod
    def fitted(means: FloatArray, start: FloatArray) -> FloatArray:
        return means


class HurdleGamma:
    """Three outputs a lead: the log odds of rain, and the log mean and log shape of its depth."""

    def __init__(self, target: FloatArray) -> None:
        if np.nanmin(target) < 0:
            raise InputError(
                f"The target goes down to {np.nanmin(target):g}, but loss=distribution is for "
                "depths of 0 or more. Use loss=squared."
            )
        wet = np.ma.masked_array(target, ~(target > 0))
        self.wet_mean = wet.mean(axis=0).filled(1)
        self.start = _likeliest(np.nanmean(_sufficient(self.scaled(target)), axis=1))

    def scaled(self, target: FloatArray) -> FloatArray:
        return target / self.wet_mean

    def mean(self, outputs: FloatArray) -> FloatArray:
        p_dry, wet_mean, _ = self._parameters(outputs)
        return (1 - p_dry) * wet_mean

    def distributions(self, outputs: FloatArray) -> list[Distribution]:
        leads = np.transpose(self._parameters(outputs), (2, 0, 1))
        return [Distribution.from_gamma(*lead) for lead in leads]

    @staticmethod
    def cost(outputs: Array, target: Array) -> Array:
        """Return the negative log likelihood."""
        log_odds, wet = outputs[:, 0], target > 0
        log_mean, log_shape = outputs[:, 1].clip(*_LOG_MEAN), outputs[:, 2].clip(*_LOG_SHAPE)
        shape, log_depth = jnp.exp(log_shape), jnp.log(jnp.where(wet, target, 1))
        log_ratio = log_shape + log_depth - log_mean
        log_density = shape * log_ratio - jnp.exp(log_ratio) - jax.lax.lgamma(shape) - log_depth
        return jax.nn.softplus(log_odds) - jnp.where(wet, log_odds + log_density, 0)

    @staticmethod
    def statistics(target: FloatArray, start: FloatArray) -> FloatArray:
        return np.vstack([special.expit(start[:, 0]), _sufficient(target)])

    @staticmethod
    def fitted(means: FloatArray, start: FloatArray) -> FloatArray:
        outputs = _likeliest(means[1:])
        # A group may mix seasons, so it gives only the departure from its own usual odds.
        outputs[0] += start[:, 0] - _log_odds(means[0])
        return outputs

    def _parameters(self, outputs: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        return (
            special.expit(-outputs[:, 0]),
            self.wet_mean * np.exp(outputs[:, 1].clip(*_LOG_MEAN)),
            np.exp(outputs[:, 2].clip(*_LOG_SHAPE)),
        )


def _sufficient(depths: FloatArray) -> FloatArray:
    """Return whether it rained, the depth and its logarithm; each is 0 when dry."""
    return np.stack([np.sign(depths), depths, np.log(np.where(depths == 0, 1, depths))])


def _likeliest(means: FloatArray) -> FloatArray:
    """Return a hurdle gamma's outputs from the means of its sufficient statistics."""
    # A trace of a unit exponential keeps a group with no wet rows finite.
    wet, depth, log_depth = (
        mean + _TRACE * usual for mean, usual in zip(means, (1, 1, -np.euler_gamma), strict=True)
    )
    log_mean = np.log(depth / wet)
    spread = np.maximum(log_mean - log_depth / wet, 1e-6)
    return np.stack([_log_odds(means[0]), log_mean, np.log(thom_shape(spread))])


def _log_odds(chance: FloatArray) -> FloatArray:
    return np.log((chance + _TRACE) / (1 - chance + _TRACE))
