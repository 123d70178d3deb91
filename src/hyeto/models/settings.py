"""The limits of settings that estimators of several families take."""

from typing import Annotated

from msgspec import Meta

Fraction = Annotated[float, Meta(ge=0, lt=1)]
Seed = Annotated[int, Meta(ge=0, le=2**32 - 1)] | None
Trees = Annotated[int, Meta(ge=1, le=5000)]
