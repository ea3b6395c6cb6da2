"""A small SVG chart: points with intervals, lines and bars. It needs no script and no library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reconbench.scoring.display import number

_TOP, _RIGHT, _BOTTOM = 12, 20, 44


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


def unit_axis(title: str) -> Axis:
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
    """`style` arguments are CSS classes of page.css."""

    width, height = 440, 270

    def __init__(self, x: Axis, y: Axis, *, left: int = 58) -> None:
        self.x, self.y, self.left = x, y, left
        self.shapes = self._frame()

    def _x(self, value: float) -> float:
        return self.left + self.x.share(value) * (self.width - self.left - _RIGHT)

    def _y(self, value: float) -> float:
        return self.height - _BOTTOM - self.y.share(value) * (self.height - _TOP - _BOTTOM)

    def line(self, start: Sequence[float], end: Sequence[float], style: str) -> None:
        x1, x2, y1, y2 = self._x(start[0]), self._x(end[0]), self._y(start[1]), self._y(end[1])
        self.shapes.append(_shape("line", style, x1=x1, y1=y1, x2=x2, y2=y2))

    def dot(self, x: float, y: float, style: str, tip: str, radius: float = 3.5) -> None:
        self.shapes.append(_shape("circle", style, tip, cx=self._x(x), cy=self._y(y), r=radius))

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
