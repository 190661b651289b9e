#!/usr/bin/env python3
"""Tessellate the Utah teapot's 32 Bezier patches into a welded OBJ with Y up.

Usage: make_teapot.py TEAPOT.INC > teapot.obj

TEAPOT.INC is examples/advanced/teapot/teapot.inc of Debian's povray-examples.
"""

import re
import sys
from pathlib import Path

Point = tuple[float, ...]

STEPS = 16
CREDIT = """\
# The Utah teapot, by Martin Newell (1975). Tessellated by make_teapot.py from the control points
# in POV-Ray's teapot.inc, adapted by Alexander Enzmann, under CC BY 3.0:
# https://creativecommons.org/licenses/by/3.0/"""


def read_patches(text: str) -> list[list[Point]]:
    """Sixteen control points for each patch, turned from Z up to Y up."""
    patches = []
    for block in text.split("bicubic_patch")[1:]:
        rows = [map(float, row.split(",")) for row in re.findall(r"<([^>]*)>", block)[:16]]
        points: list[Point] = [(x, z, -y) for x, y, z in rows]
        patches.append(points)
    return patches


def bezier(controls: list[Point], t: float) -> Point:
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
    return tuple(sum(w * c for w, c in zip(weights, axis)) for axis in zip(*controls))


def surface_point(patch: list[Point], u: int, v: int) -> Point:
    column = [bezier(patch[row:row + 4], u / STEPS) for row in range(0, 16, 4)]
    # Rounding twice lets both sides of a seam agree on a tie; adding zero removes -0.
    return tuple(round(round(c, 10), 5) + 0.0 for c in bezier(column, v / STEPS))


def main() -> None:
    numbers: dict[Point, int] = {}
    faces = []
    for patch in read_patches(Path(sys.argv[1]).read_text()):
        for u in range(STEPS):
            for v in range(STEPS):
                corners = ((u, v), (u + 1, v), (u + 1, v + 1), (u, v + 1))
                points = (surface_point(patch, *corner) for corner in corners)
                a, b, c, d = (numbers.setdefault(p, len(numbers) + 1) for p in points)
                faces += [face for face in ((a, b, c), (a, c, d)) if len(set(face)) == 3]
    print(CREDIT)
    for point in numbers:
        print("v", *(f"{c:.5f}" for c in point))
    for face in faces:
        print("f", *face)


if __name__ == "__main__":
    main()
