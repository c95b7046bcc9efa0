"""Draws each contestant's share of the copy bandwidth as an SVG bar chart."""

import math
from html import escape

from gk_bench.results import Results

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "fused": "#0072b2",
    "unfused": "#56b4e9",
    "xla": "#e69f00",
    "torch.compile": "#d55e00",
    "eager": "#cc79a7",
    "linalg": "#009e73",
}
# In pixels.
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 860, 150, 50, 100, 9, 12


def text(x: float, y: float, content: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}">{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(results: Results) -> str:
    names = ["fused", "unfused", *results.peers]
    pitch = BAR * len(names) + GAP
    height = TOP + pitch * len(results.workloads) + GAP
    largest = max(1, *(row.share_of_copy(name) for row in results.workloads for name in names))
    step = math.ceil(largest / 2) / 4
    ticks = math.ceil(largest / step)
    scale = (WIDTH - LEFT - RIGHT) / (ticks * step)

    parts = [
        box(0, 0, WIDTH, height, "white"),
        text(GAP, 24, "Share of the copy bandwidth (longer is faster)", size=16),
        text(GAP, 43, results.describe()),
    ]
    for index, name in enumerate(names):
        left = LEFT + 110 * index
        parts += [box(left, 57, 10, 10, COLOURS[name]), text(left + 15, 66, name)]
    for tick in range(ticks + 1):
        x = LEFT + tick * step * scale
        parts.append(box(x, TOP - 6, 1, height - TOP, "#ddd"))
        parts.append(text(x, TOP - 10, f"{tick * step:.0%}", "middle"))
    for group, row in enumerate(results.workloads):
        top = TOP + pitch * group
        parts.append(text(LEFT - 8, top + (pitch - GAP) / 2 + 4, row.name, "end"))
        for index, name in enumerate(names):
            share, y = row.share_of_copy(name), top + BAR * index
            parts.append(box(LEFT, y, share * scale, BAR - 1, COLOURS[name]))
            parts.append(text(LEFT + share * scale + 4, y + BAR - 2, f"{share:.0%}", size=9))

    frame = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif">'
    return "\n".join([start, *parts, "</svg>\n"])
