"""The report sections that only some models have: components and equations."""

from collections.abc import Iterator

from hyeto.forecasting.backtest import Backtest
from hyeto.report.page import Section


def explanations(backtest: Backtest) -> Iterator[Section]:
    history, model = backtest.history, backtest.model
    subject = f"{model.name} at {history.record.stations[0]}"
    if backtest.fits and (decomposition := model.inputs.decomposition):
        from hyeto.report.components import components_section

        components = history.components(decomposition)
        yield components_section(
            history.record.dates, history.rain, components, f"Components of {subject}"
        )
