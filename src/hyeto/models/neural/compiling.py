"""Compile once: shapes come in a few sizes, and what XLA builds is kept on disk."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import jax
from jax.experimental.compilation_cache import compilation_cache

# XLA reads these when it first runs anything. With more threads it splits sums by the number of
# cores, which changes the results, and it gains nothing on networks this small.
os.environ.setdefault("PJRT_NPROC", "1")
# Otherwise the first of several workers takes most of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

# On a CPU these halve the time to compile, and add up to a third to the time to run.
_QUICK = {"xla_cpu_use_fusion_emitters": False, "xla_backend_optimization_level": 1}


def compiled(function: Callable[..., Any], *arguments: Any, brief: bool, **fixed: Any) -> Any:
    """Call the compiled form of a function. Each value of a `fixed` keyword is compiled apart.

    `brief` says that it has too little to do to repay a thorough compilation.
    """
    _keep_on_disk()
    leaves, structure = jax.tree.flatten(arguments)
    shapes = structure, tuple(leaf.shape for leaf in leaves)
    return jax.device_get(_program(function, shapes, brief, **fixed)(*arguments))


@lru_cache(maxsize=24)
def _program(function: Callable[..., Any], shapes: object, brief: bool, **fixed: Any) -> Any:
    """Return a program of its own for each `shapes`, so that a long search frees the old ones."""
    return jax.jit(partial(function, **fixed), compiler_options=_quick_options() if brief else {})


@cache
def _quick_options() -> dict[str, Any]:
    """Return the quick options if they apply. XLA's come and go, and it refuses an unknown one."""
    if jax.default_backend() == "cpu":
        with suppress(jax.errors.JaxRuntimeError):
            jax.jit(lambda: 0, compiler_options=_QUICK)()
            return _QUICK
    return {}


@cache
def _keep_on_disk() -> None:
    """Turn on JAX's persistent cache, unless the user has made their own arrangements."""
    chosen = jax.config.values
    if not chosen["jax_enable_compilation_cache"]:
        return
    if chosen["jax_compilation_cache_dir"] is None:
        with suppress(OSError, RuntimeError):
            folder = _user_cache() / "hyeto" / "jax"
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                compilation_cache.set_cache_dir(str(folder))
                compilation_cache.reset_cache()
    # By default JAX keeps only what took a second to compile.
    threshold = "jax_persistent_cache_min_compile_time_secs"
    if threshold.upper() not in os.environ and chosen[threshold] == 1:
        jax.config.update(threshold, 0)


def _user_cache() -> Path:
    named = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    usual = "Library/Caches" if sys.platform == "darwin" else ".cache"
    return Path(named) if named else Path.home() / usual
