#!/usr/bin/python3
"""Measures sunlit beside its peers, and rewrites the figures of docs/performance.md."""

import argparse
import csv
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import versus_povray
from chart import make_ratio_chart
from rows import (
    Row,
    run_comparison,
    format_number,
    run_google_benchmark,
    get_output,
    format_ratio_table,
    format_table,
)
from processes import Commands, measure_read_bandwidth, measure_cost

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"


def filter_rows(rows: list[Row], task: str) -> list[Row]:
    return [row for row in rows if row.task == task]


def format_mean_ratio(rows: list[Row]) -> str:
    return f"**{geometric_mean(row.ratio for row in rows):.2f}**"


def describe_machine(commands: Commands) -> str:
    cpu = re.findall(r"Model name: *(.*)", get_output(["lscpu"]))[0]
    version = " ".join(get_output([commands.programs / "sunlit", "--version"]).split())
    return f"{get_output(['nproc']).strip()} cores of {cpu}; {version}.\n"


def measure_frames(commands: Commands) -> str:
    rows = run_comparison(
        [commands.programs / "embree_mesh_benchmark", commands.meshes, "--tasks", "frame"]
    )
    plain, thorough, one, standard = (
        filter_rows(rows, task) for task in ("frame", "thorough", "threads", "standard")
    )
    (ROOT / "docs" / "images" / "frames.svg").write_text(make_ratio_chart(plain, thorough))
    lines = [
        [
            a.case,
            a.sunlit_ms,
            a.other_ms,
            a.ratio,
            b.ratio,
            c.ratio,
            1 / d.ratio,
            a.other.removeprefix("Embree "),
        ]
        for a, b, c, d in zip(plain, thorough, one, standard)
    ]
    with open(ROOT / "bench" / "meshes" / "views.tsv") as views:
        view_sets = {view["view"]: view["set"] for view in csv.DictReader(views, delimiter="\t")}
    for name in [*dict.fromkeys(view_sets.values()), "all"]:
        means = (
            format_mean_ratio([row for row in column if name in (view_sets[row.case], "all")])
            for column in (plain, thorough, one)
        )
        lines.append([f"geometric mean, {name}", "", "", *means, "", ""])
    return format_table(
        [
            "View",
            "sunlit, ms",
            "Embree, ms",
            "Ratio",
            "Ratio, thorough tree",
            "Speed-up over one thread",
            "`standard`, in Embree frames",
            "Embree's best",
        ],
        lines,
    )


def measure_instances(commands: Commands) -> str:
    program = commands.programs / "embree_instance_benchmark"
    scenes = (("bike", 36), ("bunny", 1000), ("bunny", 100_000))
    return format_ratio_table(
        row
        for name, count in scenes
        for row in run_comparison([program, commands.meshes / f"{name}.ply", str(count)])
    )


def measure_builds(commands: Commands) -> str:
    rows = run_comparison(
        [commands.programs / "embree_mesh_benchmark", commands.meshes, "--tasks", "build"]
    )
    loads = run_google_benchmark(
        [
            commands.programs / "load_benchmark",
            commands.meshes / "scan.obj",
            commands.meshes / "crowd.obj",
        ],
        2,
    )
    for name in ("scan.obj", "crowd.obj"):
        rows.append(
            Row(
                "reading",
                f"`{name}`",
                loads[f"sunlit/{name}"]["real_time"],
                loads[f"tinyobjloader/{name}"]["real_time"],
                "tinyobjloader",
            )
        )
    process = measure_cost(
        commands.make_render_command(commands.meshes / "crowd.obj", "--preset", "plain"), 4
    )
    embree = next(row.other_ms for row in rows if row.case == "crowd")
    rows.append(
        Row(
            "the whole process",
            "`crowd.obj`",
            process.ms,
            rows[-1].other_ms + embree,
            "tinyobjloader and Embree's build alone",
        )
    )
    return format_ratio_table(rows)


def measure_queries(commands: Commands) -> str:
    rows = run_comparison(
        [
            commands.programs / "embree_mesh_benchmark",
            commands.meshes,
            "--tasks",
            "rays",
            "--references",
            "Embree 4"
            if (commands.programs.parent / "bench" / "embree" / "libsunlit_embree4.so").exists()
            else "Embree",
        ]
    )
    tasks = list(dict.fromkeys(row.task for row in rows if "thorough" not in row.task))
    columns = [filter_rows(rows, task + tree) for task in tasks for tree in (", thorough", "")]
    cells = [
        [format_number(row.ratio) for row in column] + [format_mean_ratio(column)]
        for column in columns
    ]
    names = [row.case for row in columns[0]] + ["geometric mean"]
    return format_table(
        ["Mesh", *tasks],
        (
            [name, *(f"{a[i]} ({b[i].strip('*')})" for a, b in zip(cells[::2], cells[1::2]))]
            for i, name in enumerate(names)
        ),
    )


def measure_formats(commands: Commands) -> str:
    runs = run_google_benchmark([commands.programs / "load_benchmark"])
    names = [name.removesuffix("/400000") for name in runs if name.endswith("/400000")]
    writes = run_google_benchmark([commands.programs / "write_benchmark"])
    floor = measure_read_bandwidth(commands.meshes / "crowd.obj") / 1e9
    return (
        format_table(
            ["Reading", "0.4 million triangles, ms", "4 million, ms", "GB/s"],
            (
                [
                    f"`{name}`",
                    runs[f"{name}/400000"]["real_time"],
                    runs[f"{name}/4000000"]["real_time"],
                    runs[f"{name}/4000000"]["bytes_per_second"] / 1e9,
                ]
                for name in names
            ),
        )
        + (
            f"\nThe limit is {format_number(floor)} GB/s, "
            "at which a cached file is read and discarded.\n\n"
        )
        + format_table(
            ["Writing the teapot at 1080p", "ms"],
            ([f"`{name}`", run["real_time"]] for name, run in writes.items()),
        )
    )


def measure_marched(commands: Commands) -> str:
    program = commands.programs / "field_benchmark"
    runs = run_google_benchmark(
        [program, "--benchmark_filter=/(gradient|rays|standard|prepare)"], 2
    )
    huge = run_google_benchmark([program, "--benchmark_filter=16384"], 1)["height_map_16384"]
    modes = ("prepare", "gradient", "rays", "standard")
    kinds = dict.fromkeys(name.split("/")[0] for name in runs)
    return format_table(
        [
            "At 1080p, ms",
            "Build",
            "`plain`, `--normals gradient`",
            "`plain`, `--normals rays`",
            "`standard`",
        ],
        ([f"`{kind}`", *(runs[f"{kind}/{mode}"]["real_time"] for mode in modes)] for kind in kinds),
    ) + (
        f"\nA 16384x16384 height map peaks at {huge['bytes/sample']:.1f} bytes a sample, "
        f"and its `plain` frame takes {format_number(huge['real_time'])} ms.\n"
    )


def measure_marched_references(commands: Commands) -> str:
    program = commands.programs / "embree_field_benchmark"
    return format_ratio_table(
        run_comparison([program, "height-map", "2048"])
        + run_comparison([program, "points", "5000000"])
        + versus_povray.measure(commands.programs / "sunlit", commands.scratch)
    )


def measure_batches(commands: Commands) -> str:
    has_mpi = (commands.programs / "sunlit-mpi").exists()
    return format_ratio_table(
        [commands.measure_thumbnails(), *([commands.measure_ranks()] if has_mpi else [])]
    )


SECTIONS: dict[str, Callable[[Commands], str]] = {
    section.__name__.split("_", 1)[1]: section
    for section in (
        describe_machine,
        measure_frames,
        measure_instances,
        measure_builds,
        Commands.measure_sizes,
        Commands.measure_features,
        measure_batches,
        measure_formats,
        measure_queries,
        measure_marched_references,
        measure_marched,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build of the `benchmarks` preset")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--meshes", type=Path, help="where to keep them; by default in the build")
    arguments = parser.parse_args()
    programs = arguments.build.resolve() / "bin"
    meshes = arguments.meshes or arguments.build / "meshes"
    get_output([sys.executable, ROOT / "bench" / "meshes" / "make_meshes.py", meshes])
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            text = SECTIONS[name](Commands(programs, meshes, Path(scratch)))
        print(text, flush=True)
        before, rest = PAGE.read_text().split(f"<!-- {name} -->\n")
        PAGE.write_text(f"{before}<!-- {name} -->\n{text}{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    main()
