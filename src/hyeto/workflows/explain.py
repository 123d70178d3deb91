"""The report sections that only some models have: components and equations."""

from collections.abc import Iterator

from hyeto.forecasting.backtest import Backtest
from hyeto.report.page import Section


def explanations(backtest: Backtest) -> Iterator[Section]:
    history, model = backtest.history, backtest.model
    subject = f"{model.name} at {history.record.stations[0]}"
    decomposition = model.inputs.decomposition
    summed = decomposition is not None and decomposition.mode == "sum"
    if backtest.fits and decomposition:
        from hyeto.report.components import components_section

        components = history.components(decomposition)
        yield components_section(
            history.record.dates, history.rain, components, f"Components of {subject}"
        )
    for fit in backtest.fits:
        if hasattr(fit.estimator, "equations") and fit.leads == (1,):
            from hyeto.report.gmdh import gmdh_section

            of = next((c.component for c in fit.columns if c.component and summed), "mm")
            title = f"Equations of {subject}" + (f", component {of}" if summed else "")
            yield gmdh_section(fit.estimator, fit.inputs, f"rain_{of}_anomaly[t+1]", title)
