"""Every optimizer, by name."""

from typing import TYPE_CHECKING

from hyeto.core.errors import InputError
from hyeto.core.registry import Entry, Registry
from hyeto.core.spec import parse

if TYPE_CHECKING:
    from hyeto.optimize.base import Optimizer


def _entry(path: str, summary: str) -> Entry:
    return Entry(f"hyeto.optimize.{path}", summary)


OPTIMIZERS = Registry(
    "optimizer",
    {
        "opa": _entry("orca:OPA", "Orca predation: drive, encircle and attack."),
        "gm-opa": _entry("orca:GMOPA", "Orca predation with Gaussian mutation."),
        "pso": _entry("swarm:PSO", "Particle swarm with falling inertia."),
        "crow": _entry("crow:CrowSearch", "Crow search: follow another's best point."),
        "sca": _entry("sine_cosine:SineCosine", "Sine-cosine: shrinking swings about the best."),
        "woa": _entry("whale:WOA", "Whale optimization: encircle or spiral in."),
        "guided-woa": _entry("whale:GuidedWOA", "Whales that explore after three guides."),
        "ad-pso-guided-woa": _entry(
            "whale:ADPSOGuidedWOA", "Particles and guided whales, in groups that adapt in size."
        ),
        "bat": _entry("bat:Bat", "Bat algorithm with Levy flights."),
        "random": _entry("controls:RandomSearch", "Control: uniform random search."),
        "grid": _entry("controls:GridSearch", "Control: a grid as fine as the budget allows."),
        "tpe": _entry("controls:TPE", "Control: Optuna's tree-structured Parzen estimator."),
        "cma-es": _entry("controls:CMAES", "Control: covariance matrix adaptation, with restarts."),
    },
)


def optimizer_from(spec: str) -> "Optimizer":
    """Return the optimizer of a spec such as `pso(population=120)`; `bpso` is binary `pso`."""
    part, *others = parse(spec)
    if others:
        raise InputError(f"{spec!r} names several optimizers. Give one, such as pso.")
    plain = part.name.removeprefix("b").removeprefix("-")
    if part.name not in OPTIMIZERS and plain in OPTIMIZERS:
        return OPTIMIZERS.build(plain, **{"binary": True, **part.settings})
    return OPTIMIZERS.build(part.name, **part.settings)
