"""The recipe: a model saved as the few lines of TOML that rebuild it from the data."""

import datetime
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
import tomli_w
from charset_normalizer import from_bytes

from hyeto.core.errors import InputError
from hyeto.core.registry import Registry
from hyeto.core.settings import annotations_of
from hyeto.core.spec import Part, parse
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.features.history import Target
from hyeto.features.lags import MAX_LAG
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.downscaling.catalog import DOWNSCALERS
from hyeto.records.options import ReadOptions

FORMAT = 1
MAX_BYTES = 1_000_000

_Lags = Annotated[
    tuple[Annotated[int, msgspec.Meta(ge=1, le=MAX_LAG)], ...], msgspec.Meta(min_length=1)
]
_Depth = Annotated[float, msgspec.Meta(gt=0, lt=1e5)]
_SET_BY_THE_RUN = ("window", "roles", "shares")


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What to forecast: how many steps ahead, and the chances of which depths in mm."""

    lead: Annotated[int, msgspec.Meta(ge=1)] = 3
    wet: _Depth = 1.0
    exceed: tuple[Annotated[float, msgspec.Meta(ge=0, lt=1e5)], ...] = ()

    @property
    def target(self) -> Target:
        return Target(tuple(range(1, self.lead + 1)))


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model and its settings. Settings written inside `model` win over the two tables'.

    `inputs` names the features to keep. `tuned_until` is the last date that tuning saw, so only
    later dates may score the recipe. `given` names the options for files that it was run with.
    """

    format: int = FORMAT
    model: str = "auto"
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    lags: _Lags | Literal["acf", "pacf"] | None = None
    inputs: tuple[str, ...] | None = None
    tuned_until: datetime.date | None = None
    given: tuple[Literal["guidance", "predictors", "stations", "boundary"], ...] = ()
    decomposition: dict[str, Any] = {}
    estimator: dict[str, Any] = {}
    forecast: Request = Request()
    reader: ReadOptions = ReadOptions()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise ValueError(f"it is over {MAX_BYTES:,} bytes")
            table = tomllib.loads(str(from_bytes(content).best()))
            if table.get("format") != FORMAT:
                raise ValueError(f"this version of hyeto reads recipes that say format = {FORMAT}")
            recipe = msgspec.convert(table, cls)
            recipe.parts()
        except (OSError, ValueError, RecursionError) as cause:
            reason = str(getattr(cause, "strerror", cause)).replace("`", "").replace("$.", "")
            raise InputError(
                f"{path}: cannot use it as a recipe: {reason.rstrip('.')}. "
                "Correct it, or give a recipe.toml that hyeto wrote."
            ) from None
        return recipe

    def to_toml(self) -> str:
        """Return the recipe with every setting spelt out, safe from later changes of default."""
        decomposition, estimator = self.parts()
        table = msgspec.to_builtins(self, builtin_types=[datetime.date]) | {
            "model": "+".join(part.name for part in (decomposition, estimator) if part),
            "decomposition": decomposition and self._spelt_out(decomposition, DECOMPOSITIONS),
            "estimator": self._spelt_out(estimator, MODELS, *_SET_BY_THE_RUN),
        }
        return tomli_w.dumps(
            {key: item for key, item in table.items() if item not in (None, {}, (), [])}
        )

    def parts(self) -> tuple[Part | None, Part]:
        """Return the decomposition, if there is one, and the estimator, with their settings."""
        *first, last = parse(self.model)
        if last.name in DOWNSCALERS:
            raise InputError(f"{last.name} only downscales. Use it in hyeto downscale.")
        if len(first) > 1 or last.name in DECOMPOSITIONS:
            raise InputError(
                f"Cannot use the model {self.model!r}: a model is an estimator, with at most one "
                "decomposition before it, such as modwt+linear."
            )
        decomposition = (
            self._merged(first[0], self.decomposition, DECOMPOSITIONS) if first else None
        )
        estimator = self._merged(last, self.estimator, MODELS)
        if not (decomposition and decomposition.settings.get("mode") == "sum"):
            defaults = getattr(MODELS[last.name].load(), "forecast_defaults", {})
            estimator = Part(last.name, {**defaults, **estimator.settings})
        return decomposition, estimator

    def _merged(self, part: Part, stored: Mapping[str, Any], registry: Registry) -> Part:
        settings = {key: None if value == "none" else value for key, value in stored.items()}
        if "random_state" in annotations_of(registry[part.name].load()):
            settings.setdefault("random_state", self.seed)
        settings |= part.settings
        registry.build(part.name, **settings)
        return Part(part.name, settings)

    def _spelt_out(self, part: Part, registry: Registry, *leave_out: str) -> dict[str, Any]:
        settings = vars(registry.build(part.name, **part.settings))
        return {
            name: "none" if value is None else value
            for name, value in settings.items()
            if name not in leave_out and (name, value) != ("random_state", self.seed)
        }
