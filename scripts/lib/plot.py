"""Draw docs/accuracy-speed.svg from the table of settings in docs/performance.md: python3 scripts/lib/plot.py"""

import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(r"^\| `search=(whole|near) input-size=(\d+)`[^|]*\| (0\.\d+)[^|]*\| (\d+\.\d+)", re.MULTILINE)
COLOURS = {"near": "#0b6bcb", "whole": "#c2410c"}
LEFT, RIGHT, TOP, BOTTOM = 60, 600, 20, 320
RATES, SCORES = (0.1, 0.2, 0.5, 1, 2, 5, 10), (0.70, 0.75, 0.80, 0.85, 0.90)


def x_of(rate: float) -> int:
    return round(LEFT + (RIGHT - LEFT) * math.log(rate / RATES[0]) / math.log(RATES[-1] / RATES[0]))


def y_of(score: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * (score - SCORES[0]) / (SCORES[-1] - SCORES[0]))


def text(x: int, y: int, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def main() -> None:
    parts = ['<rect width="640" height="370" fill="#fff"/>']
    for rate in RATES:
        parts += [f'<path d="M{x_of(rate)} {TOP}V{BOTTOM}" stroke="#ddd"/>', text(x_of(rate), BOTTOM + 18, f"{rate:g}")]
    for score in SCORES:
        parts += [f'<path d="M{LEFT} {y_of(score)}H{RIGHT}" stroke="#ddd"/>']
        parts += [text(LEFT - 6, y_of(score) + 4, f"{score:.2f}", "end")]
    parts += [text((LEFT + RIGHT) // 2, BOTTOM + 40, "frames a second on 2 cores"), text(4, 12, "J&amp;F", "start")]

    rows = ROW.findall((DOCS / "performance.md").read_text())
    for search, colour in COLOURS.items():
        points = sorted((x_of(1 / float(time)), y_of(float(jf)), size) for s, size, jf, time in rows if s == search)
        line = " ".join(f"{x},{y}" for x, y, _ in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>']
        for x, y, size in points:
            parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>']
            parts += [text(x + 8, y - 7, f"{search} {size}", "start", colour)]
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 370" font-family="sans-serif" font-size="13">'
    (DOCS / "accuracy-speed.svg").write_text("\n".join([head, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
