"""The page's plots, as SVG shapes that need no script. A system has one colour in all."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from reconbench.audit.probes import AUC_BANDS, LINK
from reconbench.audit.report.overview import audit_kind
from reconbench.audit.report.tables import by_role, informative, seconds
from reconbench.audit.results import AuditResult, LeaderboardRow
from reconbench.registry import kind_named
from reconbench.scoring.figures import BANDS
from reconbench.scoring.printing import in_full, number

_TOP, _RIGHT, _BOTTOM = 12, 20, 44
_COLOURS = 8
# In pixels.
_NEAR = 5
# Where on the x axis, and the figure to draw there.
Series = Sequence[tuple[Any, Any]]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


def _unit_axis(title: str) -> Axis:
    return Axis(title, 0, 1, [(step / 4, f"{step / 4:g}") for step in range(5)])


class Shape(NamedTuple):
    """An SVG element. `text` is a label's words, or a mark's tooltip."""

    tag: str
    style: str
    text: str
    place: dict[str, str]


def _shape(tag: str, style: str, text: str = "", **place: float) -> Shape:
    return Shape(tag, style, text, {name: number(at, digits=1) for name, at in place.items()})


class Chart:
    """Collects the shapes of one chart. `style` arguments are CSS classes of page.css."""

    width, height = 440, 270

    def __init__(self, x: Axis, y: Axis, *, left: int = 58) -> None:
        self.x, self.y, self.left = x, y, left
        self.shapes = self._frame()
        self._marks: list[tuple[float, float, str]] = []

    def _x(self, value: float) -> float:
        return self.left + self.x.share(value) * (self.width - self.left - _RIGHT)

    def _y(self, value: float) -> float:
        return self.height - _BOTTOM - self.y.share(value) * (self.height - _TOP - _BOTTOM)

    def line(self, start: Sequence[float], end: Sequence[float], style: str) -> None:
        x1, x2, y1, y2 = self._x(start[0]), self._x(end[0]), self._y(start[1]), self._y(end[1])
        self.shapes.append(_shape("line", style, x1=x1, y1=y1, x2=x2, y2=y2))

    def dot(self, x: float, y: float, style: str, tip: str, radius: float = 3.5) -> None:
        self.shapes.append(_shape("circle", style, tip, cx=self._x(x), cy=self._y(y), r=radius))

    def mark(self, x: float, y: float, style: str, tip: str, series: str) -> None:
        """Draw a dot, or a ring around the marks of other series that a dot there would hide."""
        here = self._x(x), self._y(y)
        under = {name for *at, name in self._marks if math.dist(at, here) < _NEAR} - {series}
        self._marks.append((*here, series))
        self.dot(x, y, f"ring {style}" if under else style, tip, 3.5 + 2.4 * len(under))

    def box(self, xs: Sequence[float], ys: Sequence[float], style: str, tip: str) -> None:
        x, y = self._x(xs[0]), self._y(ys[1])
        size = {"width": self._x(xs[1]) - x, "height": self._y(ys[0]) - y}
        self.shapes.append(_shape("rect", style, tip, x=x, y=y, **size))

    def _frame(self) -> list[Shape]:
        floor, right = self.height - _BOTTOM, self.width - _RIGHT
        frame = []
        for value, text in self.x.ticks:
            x = self._x(value)
            frame.append(_shape("line", "grid", x1=x, x2=x, y1=_TOP, y2=floor))
            frame.append(_shape("text", "middle", text, x=x, y=floor + 16))
        for value, text in self.y.ticks:
            y = self._y(value)
            frame.append(_shape("line", "grid", x1=self.left, x2=right, y1=y, y2=y))
            frame.append(_shape("text", "end", text, x=self.left - 7, y=y + 4))
        below = _shape("text", "middle", self.x.title, x=(self.left + right) / 2, y=self.height - 8)
        upright = _shape("text", "middle", self.y.title, x=-(_TOP + floor) / 2, y=12)
        upright.place["transform"] = "rotate(-90)"
        return [*frame, below, upright]


@dataclass(frozen=True)
class Plot:
    """A chart with its caption. If there is no chart, the caption says why."""

    title: str
    caption: str
    chart: Chart | None = None
    legend: Mapping[str, str] = field(default_factory=dict)


def colours(result: AuditResult) -> dict[str, str]:
    coloured = {card["name"]: f"c{at % _COLOURS}" for at, card in enumerate(informative(result))}
    return {card["name"]: coloured.get(card["name"], "grey") for card in result["leaderboard"]}


def plots(result: AuditResult) -> list[Plot]:
    return [PLOTS[name](result) for name in audit_kind(result).layout.plots]


def _draw(
    result: AuditResult,
    chart: Chart,
    cards: Sequence[LeaderboardRow],
    series_of: Callable[[LeaderboardRow], Series],
) -> dict[str, str]:
    """Draw a line with intervals for each system, and return the legend."""
    legend: dict[str, str] = {}
    colour = colours(result)
    for card in cards:
        style = colour[card["name"]]
        series = [(x, one) for x, one in series_of(card) if x is not None and one["ci"]]
        for (x1, one), (x2, other) in pairwise(series):
            chart.line((x1, one["value"]), (x2, other["value"]), f"path {style}")
        for x, figure in series:
            chart.line((x, figure["ci"][0]), (x, figure["ci"][1]), f"whisker {style}")
            chart.mark(
                x, figure["value"], style, f"{card['name']}: {in_full(figure)}", card["name"]
            )
            legend[card["name"]] = style
    # Grey dots can't be told apart by their colour, so they share one entry.
    grey = [name for name, style in legend.items() if style == "grey"]
    named = {name: style for name, style in legend.items() if style != "grey"}
    return named | ({", ".join(grey): "grey"} if grey else {})


def _skill_axis(cards: Sequence[LeaderboardRow]) -> Axis:
    ends = [end for card in cards for end in card["metrics"]["skill"]["ci"] or ()]
    low = min(0, math.floor(round(min(ends, default=0), 10)))
    step = max(1, math.ceil((1 - low) / 6))
    return Axis("skill", low - 0.1, 1.1, [(at, str(at)) for at in range(1, low - 1, -step)])


def _speed(result: AuditResult) -> Plot:
    title = "Quality against speed"
    timed = {
        card["name"]: math.log10(max(card["usage"]["latency_s"]["value"], 1e-6))
        for card in result["leaderboard"]
        if "latency_s" in card["usage"] and card["metrics"]["skill"]["ci"]
    }
    if not timed:
        return Plot(title, "No run recorded its latency.")
    low, high = math.floor(min(timed.values()) - 0.1), math.ceil(max(timed.values()) + 0.1)
    ticks = [(power, seconds(10.0**power).replace(".0 ", " ")) for power in range(low, high + 1)]
    cards = [card for card in by_role(result) if card["name"] in timed]
    axis = Axis(f"time per {audit_kind(result).task_word}", low, high, ticks)
    chart = Chart(axis, _skill_axis(cards))
    chart.line((low, 0), (high, 0), "guide")
    legend = _draw(
        result, chart, cards, lambda one: [(timed[one["name"]], one["metrics"]["skill"])]
    )
    caption = (
        "Up and to the left is better; the dashed line is the best constant answer. A run's time "
        "is its requests' latency, and a baseline's is processor time."
    )
    return Plot(title, caption, chart, legend)


def _difficulty(result: AuditResult) -> Plot:
    metric = kind_named(result["kind"]).grader.right_metric
    title = f"{audit_kind(result).layout.headings[metric]} by difficulty"
    cards = informative(result)

    def series(card: LeaderboardRow) -> Series:
        bands = card["slices"].get("difficulty", {})
        # Systems stand side by side in a band, so that their intervals can be told apart.
        middle = 0.2 + 0.6 * (cards.index(card) + 0.5) / len(cards)
        places = {band: (place + middle) / len(BANDS) for place, band in enumerate(BANDS)}
        return [(places[band], bands[band][metric]) for band in BANDS if band in bands]

    edges = [(at / len(BANDS), f"{at / len(BANDS):g}") for at in range(len(BANDS) + 1)]
    chart = Chart(Axis("difficulty", 0, 1, edges), _unit_axis(metric))
    if not (legend := _draw(result, chart, cards, series)):
        return Plot(title, "The tasks state no difficulty.")
    return Plot(title, "Five bands of difficulty, each with its 95% interval.", chart, legend)


def _reliability(result: AuditResult) -> Plot:
    def series(card: LeaderboardRow) -> Series:
        return [(one["confidence"]["value"], one["accuracy"]) for one in card["reliability"]]

    chart = Chart(_unit_axis("stated confidence"), _unit_axis("accuracy"))
    chart.line((0, 0), (1, 1), "guide")
    if not (legend := _draw(result, chart, informative(result), series)):
        return Plot("Reliability", "No answer has a confidence.")
    caption = (
        f"Answers in {result['settings']['bins']} bins. Below the diagonal, a system is too sure."
    )
    return Plot("Reliability", caption, chart, legend)


def _matches(result: AuditResult) -> Plot:
    def series(card: LeaderboardRow) -> Series:
        return [(card["metrics"]["match_rate"]["value"], card["metrics"]["match_precision"])]

    title = "Precision against match rate"
    chart = Chart(_unit_axis("match rate"), _unit_axis("precision"))
    if not (legend := _draw(result, chart, informative(result), series)):
        return Plot(title, "No system makes a match.")
    return Plot(
        title, "Only links count here, and not flags. Up and to the right is better.", chart, legend
    )


def _risk(result: AuditResult) -> Plot:
    def series(card: LeaderboardRow) -> Series:
        return [(one["coverage"]["value"], one["risk"]) for one in card["risk_coverage"]]

    title, chart = "Risk against coverage", Chart(_unit_axis("coverage"), _unit_axis("error rate"))
    if not (legend := _draw(result, chart, informative(result), series)):
        return Plot(title, "No answer has a confidence.")
    caption = "How often a system is wrong, if it keeps only its most confident answers."
    return Plot(title, caption, chart, legend)


def _probes(result: AuditResult) -> Plot:
    title, probes = "One-sided probes", [one for one in result["probes"] if one["fault"] != LINK]
    if not probes:
        return Plot(title, "No probe ran.")
    faults = list(dict.fromkeys(one["fault"] for one in probes))
    ticks = [
        (-at, fault.split("_")[0].lower().replace("value", "date"))
        for at, fault in enumerate(faults)
    ]
    rows = Axis("", 0.5 - len(faults), 0.5, ticks)
    chart = Chart(_unit_axis("AUC"), rows, left=84)
    for at, fault in enumerate(faults):
        each = sorted((one for one in probes if one["fault"] == fault), key=lambda one: one["sees"])
        chart.box(AUC_BANDS[each[0]["against"]], (-at - 0.5, -at + 0.5), "band", "No hint")
        for place, one in enumerate(each):
            y, auc = -at + 0.4 - 0.8 * (place + 0.5) / len(each), one["auc"]
            style, (low, high) = "c0" if one["sees"] == "ledger" else "c1", auc["ci"] or (0, 1)
            chart.line((low, y), (high, y), f"whisker {style}")
            tip = f"{one['model']} on the {one['sees']}, against {one['against']}: {in_full(auc)}"
            chart.dot(auc["value"] or 0, y, style, tip, radius=2)
    caption = "Each dot is a probe that sees one side of a task. In the band, it finds no hint."
    return Plot(title, caption, chart, {"ledger only": "c0", "statement only": "c1"})


def _similarity(result: AuditResult) -> Plot:
    title, similarity = "Nearest neighbour in train", result["similarity"]
    if similarity is None:
        return Plot(title, "There is no train split.")
    tallest = max(one["count"] for one in similarity["histogram"])
    unit = 10 ** max(0, len(str(tallest)) - 2)
    step = unit * math.ceil(tallest / 4 / unit)
    tasks = f"{audit_kind(result).task_word}s"
    counts = Axis(tasks, 0, 4 * step, [(step * at, f"{step * at:,}") for at in range(5)])
    chart = Chart(_unit_axis("Jaccard similarity"), counts)
    for one in similarity["histogram"]:
        chart.box((one["low"], one["high"]), (0, one["count"]), "bar", f"{one['count']:,} {tasks}")
    chart.line((similarity["threshold"], 0), (similarity["threshold"], counts.high), "guide")
    caption = f"Near-duplicates lie right of the dashed line: {len(similarity['near']):,} {tasks}."
    return Plot(title, caption, chart)


PLOTS: dict[str, Callable[[AuditResult], Plot]] = {
    "speed": _speed,
    "difficulty": _difficulty,
    "probes": _probes,
    "similarity": _similarity,
    "reliability": _reliability,
    "matches": _matches,
    "risk": _risk,
}
