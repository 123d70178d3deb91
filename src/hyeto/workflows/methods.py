"""`list`, `estimator` and `example`: what hyeto offers, by name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyeto.core.errors import InputError
from hyeto.core.spec import parse
from hyeto.decompose.catalog import DECOMPOSITIONS
from hyeto.forecasting.catalog import MODELS
from hyeto.forecasting.downscaling.catalog import DOWNSCALERS
from hyeto.models.catalog import ESTIMATORS
from hyeto.optimize.catalog import OPTIMIZERS
from hyeto.records.formats import FORMATS

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True, repr=False)
class Listing:
    """Each field maps names to one-line summaries."""

    models: dict[str, str]
    decompositions: dict[str, str]
    optimizers: dict[str, str]
    formats: dict[str, str]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [(kind[:-1], *row) for kind, named in vars(self).items() for row in named.items()]
        return pd.DataFrame(rows, columns=["kind", "name", "summary"])

    def __repr__(self) -> str:
        width = max(len(name) for named in vars(self).values() for name in named)
        return "\n\n".join(
            "\n  ".join([kind.capitalize(), *(f"{n:{width}}  {text}" for n, text in named.items())])
            for kind, named in vars(self).items()
        )

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False)


def listing() -> Listing:
    """Return the models, decompositions, optimizers and file formats."""
    models, decompositions, optimizers = (
        {name: entry.summary for name, entry in registry.items()}
        for registry in (MODELS | DOWNSCALERS, DECOMPOSITIONS, OPTIMIZERS)
    )
    return Listing(models, decompositions, optimizers, dict(FORMATS))


def estimator(name: str, /, **settings: Any) -> Any:
    """Return a scikit-learn estimator, not yet fitted. `name` may be a spec: `elm(units=35)`."""
    part, *others = parse(name)
    if part.name in DECOMPOSITIONS and not others:
        raise InputError(f"{name} is a decomposition, not an estimator. Use it in components.")
    if part.name in DOWNSCALERS.keys() - MODELS.keys():
        raise InputError(f"{name} needs dates, so it is no estimator. Use it in downscale.")
    if others or part.name in MODELS.keys() - ESTIMATORS.keys():
        raise InputError(
            f"{name} needs dates, so it is no estimator. Use it in forecast or compare."
        )
    return ESTIMATORS.build(part.name, **{**part.settings, **settings})


def example(name: str = "seattle") -> Path:
    """Return the path of a bundled NOAA record: `seattle` (daily) or `wichita` (monthly)."""
    examples = {path.stem: path for path in sorted(_EXAMPLES.glob("*.csv"))}
    if name.lower() not in examples:
        raise InputError(f"There is no example {name!r}. Choose from {', '.join(examples)}.")
    return examples[name.lower()]
