"""Time sunlit beside POV-Ray on distance fields, procedural terrain and a height map.

Both draw the `plain` image on all cores. POV-Ray's max_gradient is the lowest of a series that
still gives the image of the highest. Needs povray, NumPy and Pillow.
"""

import json
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rows import Row

Vector = tuple[float, float, float]
SUN = (-0.6, 0.6, 0.5)
# Images count as the same when no more than this fraction of pixels differs visibly.
MAX_DIFFERING_FRACTION = 0.005
VISIBLE_LEVELS = 16


@dataclass
class Case:
    eye: Vector
    target: Vector
    sunlit: str
    povray: str
    # Values for MAX_GRADIENT in `povray`, the highest first.
    gradients: tuple[float, ...] = ()


SHAPES = Case(
    (3, 2.5, 4.5),
    (0, 0.3, 0),
    """type = "union"
blend = 0.4
part = [{ type = "torus", major_radius = 1.2, minor_radius = 0.3 },
        { type = "sphere", center = [0, 0.7, 0], radius = 0.7 },
        { type = "sphere", center = [0.9, 0.9, 0], radius = 0.35 }]""",
    """
#declare blend = function(a, b) { min(a, b) - pow(max(0.4 - abs(a - b), 0), 2) / 1.6 }
isosurface {
  function { blend(blend(f_torus(x, y, z, 1.2, 0.3), f_sphere(x, y - 0.7, z, 0.7)),
                   f_sphere(x - 0.9, y - 0.9, z, 0.35)) }
  contained_by { box { <-1.51, -0.31, -1.51>, <1.51, 1.42, 1.51> } }
  max_gradient MAX_GRADIENT }""",
    (2, 1, 0.8, 0.6, 0.4),
)

SPONGE = Case(
    (3.6, 3, 5),
    (0, 0, 0),
    'type = "menger"\niterations = 3',
    """
#declare aside = function(a, s) { abs(a - s * floor(a / s + 0.5)) }
#declare median = function(a, b, c) { max(min(a, b), min(max(a, b), c)) }
#declare bars = function(x, y, z, s) { s / 6 - median(aside(x, s), aside(y, s), aside(z, s)) }
isosurface {
  function { max(abs(x) - 1, abs(y) - 1, abs(z) - 1,
                 bars(x, y, z, 2), bars(x, y, z, 2 / 3), bars(x, y, z, 2 / 9)) }
  contained_by { box { -1.01, 1.01 } }
  max_gradient MAX_GRADIENT }""",
    (2, 1, 0.8, 0.6, 0.4),
)

# POV-Ray's functions cannot hash integers, so it gets its own built-in ridged noise, with as many
# octaves, as high and as far. The mountains are alike but not the same.
TERRAIN = Case(
    (0, 0.65, 2),
    (0, 0.1, -1),
    'type = "terrain"\nfeature_size = 1\nheight = 0.6',
    """
isosurface {
  function { y - 0.25 * f_ridged_mf(x * 0.3, 0, z * 0.3, 1, 2, 12, 1, 2, 3) }
  contained_by { box { <-24, 0, -22>, <24, 0.5, 2> } }
  max_gradient MAX_GRADIENT }""",
    (2, 1, 0.7, 0.5, 0.35, 0.25),
)

HEIGHT_MAP = Case(
    (2500, 1900, 3900),
    (1024, 0, 1100),
    'file = "heights.png"\ncell_size = 1\nheight_scale = 0.005',
    """
height_field { png "heights.png" gamma 1
  scale <2047, 0.005 * 65535, -2047> translate 2047 * z }""",
)

CASES = {"shapes": SHAPES, "sponge": SPONGE, "terrain": TERRAIN, "height map": HEIGHT_MAP}


def write_heights(file: Path, side: int = 2048) -> None:
    """Fractal hills: random phases under a falling spectrum."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side, 1), np.fft.fftfreq(side, 1))) + 2 / side
    phases = np.random.default_rng(1).uniform(0, 2 * np.pi, frequency.shape)
    heights = np.fft.irfft2(np.exp(1j * phases) / frequency**2.1)
    levels = (heights - heights.min()) / np.ptp(heights) * 65535
    Image.fromarray(levels.astype(np.uint16)).save(file)


def load_pixels(file: Path) -> NDArray[np.int16]:
    return np.asarray(Image.open(file).convert("L"), dtype=np.int16)


def compute_difference(a: NDArray[np.int16], b: NDArray[np.int16]) -> float:
    return float(np.mean(np.abs(a - b) > VISIBLE_LEVELS))


def run_timed(command: list[str], directory: Path) -> tuple[float, str]:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, result.stderr


@dataclass
class Run:
    frame: float
    total: float
    image: NDArray[np.int16]


def run_sunlit(sunlit: Path, case: Case, size: tuple[int, int], directory: Path) -> Run:
    (directory / "scene.toml").write_text(
        f"version = 1\n[camera]\nposition = {list(case.eye)}\ntarget = {list(case.target)}\n"
        f"[sun]\ndirection = {list(SUN)}\n[[object]]\n{case.sunlit}\n"
    )
    total, _ = run_timed(
        [
            str(sunlit),
            "render",
            "scene.toml",
            "-o",
            "sunlit.png",
            "--preset",
            "plain",
            "--resolution",
            f"{size[0]}x{size[1]}",
            "--stats",
            "stats.json",
        ],
        directory,
    )
    seconds = json.loads((directory / "stats.json").read_text())["seconds"]
    return Run(seconds["render"], total, load_pixels(directory / "sunlit.png"))


def run_povray(case: Case, gradient: float, size: tuple[int, int], directory: Path) -> Run:
    def vector(v: Vector) -> str:
        return f"<{v[0]}, {v[1]}, {v[2]}>"

    (directory / "scene.pov").write_text(f"""#version 3.7;
#include "functions.inc"
#declare MAX_GRADIENT = {gradient};
global_settings {{ assumed_gamma 1 }}
#default {{ pigment {{ rgb 1 }} finish {{ ambient 0 diffuse 1 }} }}
camera {{ location {vector(case.eye)} right -x * {size[0] / size[1]} up y
  direction z * 0.5 / tan(radians(15)) look_at {vector(case.target)} }}
light_source {{ {vector(SUN)} * 1e5 rgb 1 parallel point_at 0 }}
{case.povray}
""")
    total, log = run_timed(
        [
            "povray",
            "scene.pov",
            "+Opovray.png",
            f"+W{size[0]}",
            f"+H{size[1]}",
            "-D",
            "-A",
            "-V",
            "File_Gamma=1",
        ],
        directory,
    )
    frame = float(re.findall(r"Trace Time:.*\(([\d.]+) seconds", log)[0])
    return Run(frame, total, load_pixels(directory / "povray.png"))


def find_min_gradient(case: Case, directory: Path) -> float:
    small = (192, 108)
    best = case.gradients[0]
    reference = run_povray(case, best, small, directory).image
    for gradient in case.gradients[1:]:
        if (
            compute_difference(run_povray(case, gradient, small, directory).image, reference)
            > MAX_DIFFERING_FRACTION
        ):
            break
        best = gradient
    return best


def measure(sunlit: Path, directory: Path) -> list[Row]:
    write_heights(directory / "heights.png")
    rows = []
    for name, case in CASES.items():
        # POV-Ray takes minutes over an isosurface at 1080p.
        size = (1920, 1080) if case is HEIGHT_MAP else (640, 360)
        gradient = find_min_gradient(case, directory) if case.gradients else 0
        sunlit_cost = min(
            (run_sunlit(sunlit, case, size, directory) for _ in range(5)), key=lambda r: r.total
        )
        povray_cost = min(
            (
                run_povray(case, gradient, size, directory)
                for _ in range(1 if case is TERRAIN else 2)
            ),
            key=lambda r: r.total,
        )
        similarity = (
            "other mountains"
            if case is TERRAIN
            else f"{compute_difference(sunlit_cost.image, povray_cost.image):.2%} of pixels differ"
        )
        if case is HEIGHT_MAP:
            rows.append(
                Row(
                    "file to image",
                    name,
                    1000 * sunlit_cost.total,
                    1000 * povray_cost.total,
                    f"POV-Ray `height_field`; {similarity}",
                )
            )
        else:
            rows.append(
                Row(
                    "frame at 640x360",
                    name,
                    1000 * sunlit_cost.frame,
                    1000 * povray_cost.frame,
                    f"POV-Ray `isosurface`, `max_gradient` {gradient}; {similarity}",
                )
            )
    return rows
