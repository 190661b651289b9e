#!/usr/bin/env python3
"""Sample a sea shell as a cloud of colored points, with no normals, as a scanner would.

Usage: make_shell.py > shell.ply
"""

import math
import struct
import sys

POINTS = 60_000
# The shell grows by a factor of e over this many radians.
GROWTH = 13.0
GOLDEN = (math.sqrt(5) - 1) / 2


def position(turn: float, around: float) -> tuple[float, float, float]:
    """A ribbed tube along a conical logarithmic spiral, lying on its side."""
    size = math.exp(turn / GROWTH)
    tube = 0.66 * size * (1 + 0.025 * math.sin(14 * turn))
    outward = 0.55 * size + tube * math.cos(around)
    along = 3.1 * size + 1.2 * tube * math.sin(around)
    return along, -outward * math.cos(turn + 0.4), outward * math.sin(turn + 0.4)


def color(turn: float, around: float) -> list[int]:
    """Wavy bands of rust on cream."""
    wave = math.sin(7 * around + 1.2 * math.sin(7 * turn))
    share = min(1.0, max(0.0, 2.5 * wave))
    return [round(a + (b - a) * share) for a, b in zip((244, 230, 204), (178, 84, 40))]


def main() -> None:
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {POINTS}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    sys.stdout.buffer.write("\n".join([*header, "end_header", ""]).encode())
    for i in range(POINTS):
        # Area grows as the square of the size, so this spreads the points evenly.
        turn = GROWTH / 2 * math.log((i + 0.5) / POINTS)
        around = 2 * math.pi * (i * GOLDEN % 1)
        point = struct.pack("<3f3B", *position(turn, around), *color(turn, around))
        sys.stdout.buffer.write(point)


if __name__ == "__main__":
    main()
