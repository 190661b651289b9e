"""Times complete sunlit processes. Each figure is the fastest of several runs."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from timeit import repeat

from rows import Command, Row, get_output, format_table

TEAPOT = Path(__file__).resolve().parents[2] / "data" / "teapot.obj"


@dataclass(order=True)
class Cost:
    ms: float
    peak_bytes: int


def measure_cost(command: Command, runs: int = 7) -> Cost:
    def measure_once() -> Cost:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(1000 * (time.perf_counter() - start), 1024 * usage.ru_maxrss)

    return min(measure_once() for _ in range(runs))


def measure_read_bandwidth(file: Path) -> float:
    """How fast all cores can copy a cached file out of the kernel, doing nothing with it."""
    threads = len(os.sched_getaffinity(0))
    size = file.stat().st_size

    def read_chunks(first: int) -> None:
        chunk = bytearray(1 << 18)
        with open(file, "rb") as source:
            for offset in range(first * len(chunk), size, threads * len(chunk)):
                os.preadv(source.fileno(), [chunk], offset)

    with ThreadPoolExecutor(threads) as pool:
        return size / min(repeat(lambda: list(pool.map(read_chunks, range(threads))), number=1))


@dataclass
class Commands:
    programs: Path
    meshes: Path
    scratch: Path

    def make_render_command(self, model: Path, *options: str, output: str = "image.png") -> Command:
        return [
            self.programs / "sunlit",
            "render",
            model,
            "-q",
            "-o",
            f"{self.scratch}/{output}",
            *options,
        ]

    def measure_features(self) -> str:
        """Each feature on a small and on a large model."""
        plain = ("--preset", "plain")

        def with_layers(extension: str) -> tuple[str, ...]:
            return (
                *plain,
                *(
                    f"--aov={layer}={self.scratch}/{layer}{extension}"
                    for layer in ("depth", "normal", "id", "shadow")
                ),
            )

        features = [
            ("`plain`", plain, "a.png"),
            ("`plain`, JPEG", plain, "a.jpg"),
            ("`plain`, EXR", plain, "a.exr"),
            ("`plain`, `.npy`", plain, "a.npy"),
            ("`plain` and all four layers, `.npy`", with_layers(".npy"), "a.png"),
            ("`plain` and all four layers, `.exr`", with_layers(".exr"), "a.png"),
            ("`plain`, a turntable of 24", (*plain, "--turntable", "24"), "spin/"),
            ("`standard`", (), "a.png"),
            ("`fine`", ("--preset", "fine"), "a.png"),
        ]
        if "avx512" in get_output([self.programs / "sunlit", "--version"]):
            features.insert(-1, ("`standard`, without AVX-512", ("--isa", "avx2"), "a.png"))
        models = [(TEAPOT, 7), (self.meshes / "scan.ply", 2)]
        floor = measure_cost(["true"]).ms
        start = measure_cost([self.programs / "sunlit", "--version"]).ms
        lines = [
            [
                name,
                *(
                    measure_cost(self.make_render_command(model, *options, output=output), runs).ms
                    for model, runs in models
                ),
            ]
            for name, options, output in features
        ]
        return format_table(
            ["Whole process at 1080p, ms", "teapot, 16 thousand", "`scan`, 4.5 million"],
            [
                ["the floor: a program that does nothing", floor, floor],
                ["starting alone", start, start],
                *lines,
            ],
        )

    def measure_sizes(self) -> str:
        def row(name: str) -> list[str | float]:
            model = self.meshes / name
            info = get_output([self.programs / "sunlit", "info", model, "--json"])
            triangles = json.loads(info)["triangles"]
            command = self.make_render_command(model, "--preset", "plain")
            both, one = measure_cost(command), measure_cost([*command, "--threads", "1"])
            return [
                f"`{name}`",
                triangles / 1e6,
                both.ms,
                1e6 * both.ms / triangles,
                one.ms / both.ms,
            ]

        huge = measure_cost(
            self.make_render_command(TEAPOT, "--preset", "plain", "--resolution", "16384x16384"), 1
        )
        return format_table(
            [
                "File to `plain` PNG",
                "Million triangles",
                "ms",
                "ns a triangle",
                "Speed-up over one thread",
            ],
            map(row, ["scan.obj", "crowd.obj", "crowd.ply", "throng.ply"]),
        ) + (
            f"\nA 16384x16384 PNG has {3 * 16384**2 / 1e6:.0f} MB of pixels, "
            f"and its process peaks at {huge.peak_bytes / 1e6:.0f} MB.\n"
        )

    def measure_thumbnails(self) -> Row:
        directory = self.scratch / "models"
        directory.mkdir()
        for copy in range(100):
            shutil.copy(TEAPOT, directory / f"{copy}.obj")
        sunlit_cost = measure_cost(
            self.make_render_command(directory, "--resolution", "512x512", output="thumbnails/"), 3
        )
        # One display serves all ten, and its own start is taken off.
        f3d = 'for i in $(seq $0); do f3d "$1" --dry-run --resolution=512,512 --output="$2"; done'
        ten, none = (
            measure_cost(
                ["xvfb-run", "-a", "sh", "-ec", f3d, runs, TEAPOT, self.scratch / "f3d.png"], 2
            ).ms
            for runs in ("10", "0")
        )
        return Row(
            "`standard` at 512x512",
            "a directory of 100 teapots",
            sunlit_cost.ms,
            ten - none,
            "F3D under Xvfb, on only 10",
        )

    def measure_ranks(self) -> Row:
        def measure_on(count: int) -> float:
            return measure_cost(
                [
                    "mpirun",
                    "-n",
                    str(count),
                    self.programs / "sunlit-mpi",
                    "render",
                    TEAPOT,
                    "-q",
                    "--threads",
                    "1",
                    "--turntable",
                    "96",
                    "-o",
                    f"{self.scratch}/ranks/",
                ],
                1,
            ).ms

        rounds = [(measure_on(2), measure_on(1)) for _ in range(3)]
        return Row(
            "two MPI ranks of one thread",
            "a turntable of 96",
            min(two for two, _ in rounds),
            min(one for _, one in rounds),
            "one rank",
        )
