"""The methods that only downscale, by name. Every estimator downscales too."""

from hyeto.core.registry import Entry, Registry

DOWNSCALERS = Registry(
    "model",
    {
        "sdsm": Entry(
            "hyeto.forecasting.downscaling.sdsm:SDSM",
            "For downscale: SDSM's regressions for wet days and amounts, on screened fields.",
        ),
        "quantile-mapping": Entry(
            "hyeto.forecasting.downscaling.mapping:QuantileMapping",
            "For downscale: corrects a climate model's own rain, keeping each quantile's change.",
        ),
    },
)
