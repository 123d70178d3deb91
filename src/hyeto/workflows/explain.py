"""The report sections that only some models have: components and equations."""

from collections.abc import Iterator

from hyeto.forecasting.backtest import Backtest
from hyeto.records.record import RAIN
from hyeto.report.page import Section


def explanations(backtest: Backtest) -> Iterator[Section]:
    history, model = backtest.history, backtest.model
    subject = f"{model.name} at {history.record.stations[0]}"
    decomposition = model.inputs.decomposition
    summed = decomposition is not None and decomposition.mode == "sum"
    if backtest.fits and decomposition:
        from hyeto.report.components import components_section

        parts = history.components(decomposition)
        yield components_section(
            history.record.dates, history.rain, parts, f"Components of {subject}"
        )
    for fit in backtest.fits:
        if hasattr(fit.estimator, "equations") and fit.leads == (1,):
            from hyeto.report.gmdh import gmdh_section

            title, target = f"Equations of {subject}", RAIN
            components = [column.component for column in fit.columns if column.component]
            if summed and components:
                title, target = f"{title}, component {components[0]}", f"rain_{components[0]}"
            yield gmdh_section(fit.estimator, fit.inputs, f"{target}_anomaly[t+1]", title)
