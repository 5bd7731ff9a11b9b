"""Draws each workload's ratio to its fastest peer, from the benchmark's JSON, as SVG."""

import argparse
import html
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from results import Record, plain_errors, read
from rows import BASELINE

ROOT = Path(__file__).resolve().parent.parent
RESULTS, CHART = ROOT / "bench" / "results.json", ROOT / "docs" / "speed.svg"

DEVICES = {"cuda": "GPU", "cpu": "CPU"}
PEER_NAMES = {
    "c": "C, OpenMP",
    "c-plain": "C, OpenMP",
    "cublas": "cuBLAS",
    "cuda": "CUDA or CUB",
    "cuda-plain": "plain CUDA",
    "cuda-tiled": "hand-tiled CUDA",
    "cupy": "CuPy",
    "ispc": "ISPC",
    "jax": "JAX",
    "numpy": "NumPy",
    "openblas": "OpenBLAS",
    "pocl": "PoCL",
    "torch": "torch.compile",
}
TITLE = "Brook's speed as a multiple of its fastest peer's"
CAPTION = (
    "Right of 1, Brook is faster. A bar is the largest size. Rings are other sizes, forms and "
    "kernels; those beyond the axis stand at its end."
)

MARGIN, LABEL_WIDTH, AXIS_WIDTH, PANEL_WIDTH = 16, 132, 170, 448
HEADER_HEIGHT, LINE_HEIGHT = 84, 18

# It has a background of its own, since a page's theme need not be the browser's.
STYLE = """
text { font: 12px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 16px } .title, .strong { font-weight: bold } .note { fill: #59636e }
.paper { fill: #ffffff } .grid { stroke: #d1d9e0 } .one, circle { stroke: #1f2328; fill: none }
.win { fill: #54a0f0 } .loss { fill: #f0883e }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 } .paper { fill: #0d1117 }
  .grid { stroke: #3d444d } .one, circle { stroke: #f0f6fc }
  .win { fill: #2f75d0 } .loss { fill: #c9631b }
}
"""


@dataclass
class Bar:
    name: str
    ratio: float
    peer: str
    others: list[float]


def fastest_peer(row: Record) -> tuple[float, str] | None:
    failed = [name for name, side in row["sides"].items() if side["status"] == "failed"]
    if failed:
        raise ValueError(f"{failed[0]} failed in '{row['label']}'; run that row again")
    peers = {name: side for name, side in row["sides"].items() if name not in ("brook", BASELINE)}
    ratios = [(side["ratio"], name) for name, side in peers.items() if side["ratio"]]
    return min(ratios, default=None)


def find_bars(rows: list[Record]) -> list[Bar]:
    """One for each workload. The block kernels share one, which is the middle of their ratios."""
    workloads: dict[str, list[tuple[Record, float, str]]] = {}
    for row in rows:
        if found := fastest_peer(row):
            name = "" if row["group"] == "blocks" else row["workload"]
            workloads.setdefault(name, []).append((row, *found))
    bars = []
    for name, cases in workloads.items():
        if name:
            main = max(cases, key=lambda case: (not case[0]["detail"], case[0]["count"]))
        else:
            main = sorted(cases, key=lambda case: case[1])[(len(cases) - 1) // 2]
        others = [case[1] for case in cases if case is not main]
        peer = PEER_NAMES.get(main[2], main[2])
        bars.append(Bar(name or f"CUDA C, median of {len(cases)}", main[1], peer, others))
    return sorted(bars, key=lambda bar: -bar.ratio)


def escape(words: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return html.escape(re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", words), quote=False)


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(words)}</text>'


@dataclass
class Axis:
    """From one power of two to another."""

    low: int
    high: int

    def place(self, ratio: float) -> float:
        share = (math.log2(ratio) - self.low) / (self.high - self.low)
        return LABEL_WIDTH + AXIS_WIDTH * min(max(share, 0), 1)

    def draw(self, height: int) -> Iterator[str]:
        every = math.ceil((self.high - self.low) / 6)
        for power in range(self.low, self.high + 1):
            x, style = self.place(2.0**power), "grid" if power else "one"
            yield f'<path class="{style}" d="M{x:.1f} 0v{height}"/>'
            if power % every == 0:
                label = f"1/{2**-power}" if power < 0 else str(2**power)
                yield text(x, -5, label, "note", "middle")


def fit_axis(bars: list[Bar]) -> Axis:
    """It holds every bar and every loss."""
    least = min(ratio for bar in bars for ratio in (bar.ratio, *bar.others))
    most = max(bar.ratio for bar in bars)
    return Axis(min(math.floor(math.log2(least)), -1), max(math.ceil(math.log2(most)), 1))


def draw_bar(bar: Bar, axis: Axis, middle: float) -> Iterator[str]:
    left, right = sorted((axis.place(1), axis.place(bar.ratio)))
    box = f'x="{left:.1f}" y="{middle - 6}" width="{right - left:.1f}" height="12"'
    yield text(LABEL_WIDTH - 8, middle + 4, bar.name, anchor="end")
    yield f'<rect class="{"win" if bar.ratio >= 1 else "loss"}" {box}/>'
    for ratio in bar.others:
        yield f'<circle cx="{axis.place(ratio):.1f}" cy="{middle}" r="2.5"/>'
    figure = f"{bar.ratio:.2f}" if bar.ratio < 10 else f"{bar.ratio:.1f}"
    yield text(LABEL_WIDTH + AXIS_WIDTH + 38, middle + 4, figure, "strong", "end")
    yield text(LABEL_WIDTH + AXIS_WIDTH + 44, middle + 4, bar.peer, "note")


def draw_panel(left: int, heading: str, bars: list[Bar], axis: Axis) -> Iterator[str]:
    yield f'<g transform="translate({left} {HEADER_HEIGHT})">'
    yield text(0, -28, heading, "strong")
    yield from axis.draw(LINE_HEIGHT * len(bars))
    for line, bar in enumerate(bars):
        yield from draw_bar(bar, axis, LINE_HEIGHT * (line + 0.5))
    yield "</g>"


def draw(results: Record) -> str:
    panels = {
        f"{kind}: {record['hardware']}": bars
        for device, kind in DEVICES.items()
        if (record := results["devices"].get(device)) and (bars := find_bars(record["rows"]))
    }
    if not panels:
        raise ValueError("no row on cuda or cpu has a peer")
    axis = fit_axis([bar for bars in panels.values() for bar in bars])
    width = 2 * MARGIN + len(DEVICES) * PANEL_WIDTH
    height = HEADER_HEIGHT + LINE_HEIGHT * max(map(len, panels.values())) + 36
    title = TITLE + (f", at 1/{results['shrink']} of the sizes" if results["shrink"] > 1 else "")
    size = f'width="{width}" height="{height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
        f"<title>{escape(title)}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="paper" {size} rx="6"/>',
        text(MARGIN, 28, title, "title"),
    ]
    for column, (heading, bars) in enumerate(panels.items()):
        parts += draw_panel(MARGIN + column * PANEL_WIDTH, heading, bars, axis)
    return "\n".join([*parts, text(MARGIN, height - 12, CAPTION, "note"), "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", default=RESULTS)
    parser.add_argument("-o", dest="output", type=Path, default=CHART)
    options = parser.parse_args()
    with plain_errors():
        options.output.write_text(draw(read(options.results)), encoding="utf-8")


if __name__ == "__main__":
    main()
