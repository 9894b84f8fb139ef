#!/usr/bin/env python3
"""Draws the README's picture from a real run: scripts/screenshot.py BINARY > docs/screenshot.svg"""

import argparse
import os
import re
import subprocess
from collections.abc import Iterator
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ARGUMENTS = ["apply", "testdata/example/policies/require-limits.yaml", "-r", "testdata/example/manifests"]
BACKGROUND, FOREGROUND = "#0d1117", "#e6edf3"
# In the order of the terminal's colours 30 to 37.
COLOURS = ["#6e7681", "#ff7b72", "#3fb950", "#d29922", "#58a6ff", "#bc8cff", "#39c5cf", FOREGROUND]
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8.5, 20, 16
STYLE = re.compile(r"\x1b\[([0-9;]*)m")


def capture(binary: Path) -> str:
    """Returns what a colour terminal would get."""
    run = subprocess.run(
        [binary.resolve(), *ARGUMENTS],
        cwd=ROOT,
        env={name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"CLICOLOR_FORCE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    if run.returncode != 1 or not STYLE.search(run.stdout):
        raise SystemExit(f"expected a violation in colour, but got:\n{run.stdout}")
    return run.stdout


def spans(line: str) -> Iterator[str]:
    """Turns a line's escape sequences into styled SVG text."""
    attributes: dict[str, str] = {}
    for index, piece in enumerate(STYLE.split(line)):
        if index % 2 == 0:
            if piece:
                style = "".join(f' {name}="{value}"' for name, value in attributes.items())
                # Some viewers collapse ordinary spaces, which would move the carets.
                text = escape(piece).replace(" ", "&#160;")
                yield f"<tspan{style}>{text}</tspan>"
            continue
        for code in (int(number or 0) for number in piece.split(";")):
            if code == 0:
                attributes.clear()
            elif code == 1:
                attributes["font-weight"] = "bold"
            elif code == 2:
                attributes["fill-opacity"] = "0.7"
            elif 30 <= code <= 37 or 90 <= code <= 97:
                attributes["fill"] = COLOURS[code % 10]
            else:
                raise SystemExit(f"the terminal style {code} cannot be drawn")


def draw(lines: list[str]) -> Iterator[str]:
    """Yields the lines of the SVG file."""
    width = round(max(len(STYLE.sub("", line)) for line in lines) * CELL_WIDTH) + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>'
    yield f'<g font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="{FOREGROUND}">'
    for row, line in enumerate(lines, start=1):
        if line:
            yield f'<text x="{MARGIN}" y="{MARGIN + row * LINE_HEIGHT - 5}">{"".join(spans(line))}</text>'
    yield "</g></svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    output = capture(parser.parse_args().binary)
    print("\n".join(draw([f"$ kyverno-rs {' '.join(ARGUMENTS)}", *output.splitlines()])))


if __name__ == "__main__":
    main()
