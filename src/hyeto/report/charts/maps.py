"""Maps of values at stations or over basins. They need no tiles and no network."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from hyeto.core.arrays import FloatArray
from hyeto.core.errors import InputError
from hyeto.records.beyond.positions import positions_of
from hyeto.records.record import Record
from hyeto.report import words
from hyeto.report.charts.axes import in_percent
from hyeto.report.charts.rows import CLIMATOLOGY, pick
from hyeto.report.page import Chart
from hyeto.report.style import (
    BLUE,
    COLUMN,
    GREY,
    INK,
    MAP_LABEL_INCHES,
    ORANGE,
    RULE,
    WIDE,
    new_figure,
)
from hyeto.spatial.planes import mean_longitude, near, unbroken

MOST_PANELS = 6
_MOST_LABELS = 12
_TALLEST_INCHES, _TITLE_INCHES, _COLOUR_BAR_INCHES = 4.4, 0.25, 0.85
_BLUES = LinearSegmentedColormap.from_list("blues", ["#f4f8fc", "#6aa9d8", "#0b3a66"])
_GAIN_OR_LOSS = LinearSegmentedColormap.from_list("gain or loss", [ORANGE, "#f7f7f7", BLUE])


class Scale(NamedTuple):
    """How values become colours. Without `limits` they span the values, or are even about zero."""

    label: str
    colours: str | Colormap = _BLUES
    limits: tuple[float, float] | None = None
    percent: bool = False
    diverging: bool = False

    def norm(self, values: FloatArray) -> Normalize:
        if self.limits:
            return Normalize(*self.limits)
        known = values[np.isfinite(values)]
        most = np.abs(known).max(initial=0.01)
        if self.diverging:
            return Normalize(-most, most)
        varied = len(np.unique(known)) > 1
        return Normalize(known.min(), known.max()) if varied else Normalize(0, most)


SKILL = Scale("Skill against climatology", _GAIN_OR_LOSS, percent=True, diverging=True)


def can_map(record: Record) -> bool:
    """Say whether a map would show anything: a basin, or two stations with positions."""
    return bool(record.outlines) or len(_places(record)) > 1


def value_map(
    record: Record,
    values: pd.Series | pd.DataFrame,
    scale: Scale,
    *,
    name: str,
    title: str,
    caption: str,
) -> Chart:
    """Map values that are indexed by station: a Series, or a DataFrame with a panel per column.

    A basin is filled with its colour, and a gauge is a dot. Grey is a place with no value.
    """
    places = _places(record)
    if places.empty:
        raise InputError("No station has a position, so there is no map. Add --stations.")
    panels = pd.DataFrame(values).reindex(places.index).iloc[:, :MOST_PANELS]
    titles = [words.label(str(column), 30, 2) for column in panels]
    if panels.isna().any(axis=None):
        caption += " Grey has no value."
    if unplaced := len(values.index.difference(places.index)):
        caption += f" Not shown, for lack of a position: {words.count(unplaced, 'station')}."

    def draw() -> Figure:
        outlines = [record.outlines[at] for at in places.index] if record.outlines else []
        figure, frames, centre = _frames(places, outlines, titles if len(titles) > 1 else [""])
        look = _look(scale, panels.to_numpy(float))
        east, north = near(places["longitude"].to_numpy(), centre), places["latitude"].to_numpy()
        size = np.clip(2500 / len(places) / len(frames) ** 0.5, 5, 70)
        for axes, (_, panel) in zip(frames, panels.items(), strict=True):
            if outlines:
                marks = _fill(axes, outlines, centre, array=panel.to_numpy(float), **look)
            else:
                edge: dict[str, Any] = {"edgecolors": INK, "linewidths": 0.3, "plotnonfinite": True}
                marks = axes.scatter(east, north, size, panel.to_numpy(float), **edge, **look)
        if len(frames) == 1 and len(places) <= _MOST_LABELS:
            _label(frames[0], east, north, [words.label(at, 16, 1) for at in places.index])
        _colour_bar(figure, frames, marks, scale)
        return figure

    return Chart(name, caption, draw, pd.concat([places, panels], axis=1).reset_index(), title)


def forecast_maps(record: Record, forecast: pd.DataFrame) -> list[Chart]:
    """Return the maps of a network's forecast, or none without positions."""
    return [chance_map(record, forecast), rain_map(record, forecast)] if can_map(record) else []


def skill_maps(record: Record, scores: pd.DataFrame) -> list[Chart]:
    """Return the maps of a network's skill: by model if there are several, and the best by lead."""
    if scores.empty or not can_map(record):
        return []
    means = scores[scores["model"] != CLIMATOLOGY].groupby("model")["skill"].mean().dropna()
    charts = [skill_map_by_model(record, scores)] if len(means) > 1 else []
    if len(means) == 1 or (len(means) and scores["lead"].nunique() > 1):
        charts.append(skill_map_by_lead(record, scores, means.idxmax()))
    return charts


def chance_map(record: Record, forecast: pd.DataFrame, lead: int | None = None) -> Chart:
    """Map the chance of rain at one lead."""
    rows = pick(forecast, model=None, lead=lead).set_index("station")
    when = words.when(rows["date"].max(), record.step)
    scale = Scale("Chance of rain", limits=(0, 1), percent=True)
    text = {"title": f"Chance of rain, {when}", "caption": "Darker is likelier to be wet."}
    return value_map(record, rows["p_wet"], scale, name="map-chance", **text)


def rain_map(record: Record, forecast: pd.DataFrame, lead: int | None = None) -> Chart:
    """Map the mean of the forecast at one lead."""
    rows = pick(forecast, model=None, lead=lead).set_index("station")
    title = f"Forecast rain, {words.when(rows['date'].max(), record.step)}"
    caption = "The average of each forecast, which counts the rare downpour too."
    scale = Scale("Average (mm)")
    return value_map(record, rows["mean_mm"], scale, name="map-rain", title=title, caption=caption)


def annual_rain_map(record: Record, annual_mm: pd.Series, caption: str) -> Chart:
    """Map the mean annual rain of each station or basin."""
    text = {"name": "map-annual-rain", "title": "Mean annual rain", "caption": caption}
    return value_map(record, annual_mm.rename("annual_mm"), Scale("mm a year"), **text)


def skill_map_by_lead(record: Record, scores: pd.DataFrame, model: str | None = None) -> Chart:
    """Map one model's skill, with a panel for each lead, or for six from first to last."""
    rows = pick(scores, model=model)
    skill = rows.pivot(index="station", columns="lead", values="skill")
    shown = np.linspace(0, len(skill.columns) - 1, MOST_PANELS).round().astype(int)
    skill = skill.iloc[:, np.unique(shown)]
    skill.columns = [words.ahead([lead], record.step) for lead in skill]
    title = f"Where {rows['model'].iloc[0]} has skill"
    if len(skill.columns) == 1:
        title += f", {skill.columns[0]}"
    return _skill_map(record, skill, "lead", title)


def skill_map_by_model(record: Record, scores: pd.DataFrame, lead: int | None = None) -> Chart:
    """Map the skill at one lead, with a panel for each of the six best models."""
    rows = pick(scores[scores["model"] != CLIMATOLOGY], lead=lead)
    skill = rows.pivot(index="station", columns="model", values="skill")
    skill = skill[skill.mean().sort_values(ascending=False).index]
    title = f"Where each model has skill, {words.ahead([rows['lead'].iloc[0]], record.step)}"
    return _skill_map(record, skill, "model", title)


def _skill_map(record: Record, skill: pd.DataFrame, by: str, title: str) -> Chart:
    caption = "Blue is better than climatology and orange is worse, on years held back."
    return value_map(record, skill, SKILL, name=f"map-skill-by-{by}", title=title, caption=caption)


def cells_map(gauges: Record, basins: Record, cells: pd.DataFrame) -> Chart:
    """Map the gauges that carry weight, and their Thiessen cells within each basin."""
    places = _places(gauges).loc[cells["station"].unique()]
    scale = Scale("Weight in the basin", limits=(0, cells["weight"].max()), percent=True)

    def draw() -> Figure:
        outlines = [basins.outlines[name] for name in basins.stations]
        figure, (axes,), centre = _frames(places, outlines, [""], WIDE)
        weights = cells["weight"].to_numpy()
        look = _look(scale, weights) | {"edgecolors": "white"}
        marks = _fill(axes, cells["cell"].tolist(), centre, array=weights, **look)
        _fill(axes, outlines, centre, facecolors="none", edgecolors=INK, linewidths=0.7)
        east, north = near(places["longitude"].to_numpy(), centre), places["latitude"].to_numpy()
        size = np.clip(1500 / len(places), 4, 16)
        axes.scatter(east, north, size, ORANGE, edgecolors="white", linewidths=0.4, zorder=3)
        if len(outlines) == 1:
            top = cells.head(_MOST_LABELS)
            pairs = zip(top["station"], top["weight"], strict=True)
            texts = [f"{words.label(at, 12, 1)} {words.percent(weight)}" for at, weight in pairs]
            _label(axes, east[: len(top)], north[: len(top)], texts)
        _colour_bar(figure, [axes], marks, scale)
        return figure

    caption = (
        "Each dot is a gauge, and its cell is the part of a basin that is nearer to it than to any "
        "other. When a gauge is missing, the gauges around it take over its cell."
    )
    data = cells.drop(columns="cell").join(places, on="station")
    return Chart("map-cells", caption, draw, data, "The gauges and their weights")


def _places(record: Record) -> pd.DataFrame:
    columns = dict(zip(("latitude", "longitude"), positions_of(record), strict=True))
    return pd.DataFrame(columns, pd.Index(record.stations, name="station")).dropna()


def _look(scale: Scale, values: FloatArray) -> dict[str, Any]:
    colours = colormaps.get_cmap(scale.colours).with_extremes(bad="#b9c0c7")
    return {"cmap": colours, "norm": scale.norm(values)}


def _frames(
    places: pd.DataFrame, outlines: list[Any], titles: Sequence[str], width: float | None = None
) -> tuple[Figure, list[Axes], float]:
    """Return panels in degrees, true to shape at their middle, and their central meridian."""
    points = np.vstack([places[["longitude", "latitude"]], shapely.get_coordinates(outlines)])
    centre = mean_longitude(points[:, 0])
    points[:, 0] = near(points[:, 0], centre)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    squeeze = np.array([max(np.cos(np.radians(middle[1])), 0.1), 1])
    spans = np.ptp(points, axis=0) * squeeze
    spans = np.maximum(1.12 * spans, max(0.5 * spans.max(), 0.02))
    columns = 2 if len(titles) in (2, 4) else min(len(titles), 3)
    rows, width = -(-len(titles) // columns), width or (COLUMN if columns == 1 else WIDE)
    height = min((width - MAP_LABEL_INCHES) / columns * spans[1] / spans[0], _TALLEST_INCHES)
    height += _TITLE_INCHES if columns > 1 else 0
    figure = new_figure(width, rows * height + _COLOUR_BAR_INCHES)
    figure.set_layout_engine("compressed")
    frames = [figure.add_subplot(rows, columns, at + 1) for at in range(len(titles))]
    low, high = middle - spans / squeeze / 2, middle + spans / squeeze / 2
    for axes, title in zip(frames, titles, strict=True):
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect=1 / squeeze[0])
        axes.set_title(title)
        for axis, sides in ((axes.xaxis, "WE"), (axes.yaxis, "SN")):
            axis.set_major_locator(MaxNLocator(5 - columns, steps=[1, 2, 5, 10], min_n_ticks=1))
            axis.set_major_formatter(_in_degrees(sides))
        axes.spines[:].set(visible=True, color=RULE)
        axes.grid()
        axes.label_outer()
    return figure, frames, centre


def _in_degrees(sides: str) -> Callable[[float, Any], str]:
    def text(degrees: float, _: Any) -> str:
        degrees = round((degrees + 180) % 360 - 180, 6)
        return f"{abs(degrees):g}°{sides[int(degrees > 0)] if degrees % 180 else ''}"

    return text


def _fill(axes: Axes, shapes: list[Any], centre: float, **look: Any) -> PathCollection:
    """Draw shapes with their holes, in no more detail than can be seen."""
    unseen = np.ptp(axes.get_ylim()) / 800
    simple = shapely.simplify(unbroken(np.array(shapes), centre), unseen, preserve_topology=False)
    paths = []
    for shape in shapely.orient_polygons(simple):
        rings = shapely.get_rings(shapely.get_parts(shape))
        paths.append(Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in rings)))
    marks = PathCollection(paths, **{"edgecolors": GREY, "linewidths": 0.3, **look})
    marks.set_transform(axes.transData)
    axes.add_collection(marks, autolim=False)
    return marks


def _label(axes: Axes, east: FloatArray, north: FloatArray, texts: Sequence[str]) -> None:
    """Name places, toward the middle of the map, leaving out a name that would cover another."""
    box = {"facecolor": "white", "alpha": 0.75, "edgecolor": "none", "pad": 0.8}
    taken: list[FloatArray] = []
    for x, y, text in zip(east, north, texts, strict=True):
        at = axes.transLimits.transform((x, y))
        if all((np.abs(at - other) > [0.17, 0.05]).any() for other in taken):
            taken.append(at)
            side = "left" if at[0] < 0.2 else "right" if at[0] > 0.8 else "center"
            place = {"xytext": (0, 5), "textcoords": "offset points", "ha": side, "va": "bottom"}
            axes.annotate(text, (x, y), fontsize=7, bbox=box, **place).set_in_layout(False)  # type: ignore[arg-type]


def _colour_bar(figure: Figure, frames: list[Axes], marks: Any, scale: Scale) -> None:
    wide = figure.get_figwidth() > COLUMN
    shape: dict[str, Any] = {"shrink": 0.5 if wide else 0.9, "aspect": 30, "pad": 0.03}
    bar = figure.colorbar(marks, ax=frames, location="bottom", label=scale.label, **shape)
    bar.ax.spines["outline"].set_visible(False)
    if scale.percent:
        in_percent(bar.ax.xaxis)
