"""Measurements, each beside what it is compared with, and their tables."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Sequence, Union

Command = Sequence[Union[str, Path]]


@dataclass
class Row:
    task: str
    case: str
    sunlit_ms: float
    other_ms: float
    other: str

    @property
    def ratio(self) -> float:
        return self.other_ms / self.sunlit_ms


def get_output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_comparison(command: Command) -> list[Row]:
    """Runs a program that prints rows as bench/embree/comparison.hpp does."""
    lines = (line.split("\t") for line in get_output(command).splitlines())
    return [
        Row(task, case, float(sunlit_ms), float(other), name)
        for task, case, sunlit_ms, other, _, name in lines
    ]


def run_google_benchmark(command: Command, repetitions: int = 3) -> dict[str, dict[str, Any]]:
    """The fastest repetition of each benchmark, by name."""
    text = get_output(
        [
            *command,
            "--benchmark_format=json",
            "--benchmark_min_time=0.05",
            f"--benchmark_repetitions={repetitions}",
        ]
    )
    runs = [run for run in json.loads(text)["benchmarks"] if run["run_type"] == "iteration"]
    fastest: dict[str, dict[str, Any]] = {}
    for run in runs:
        name = run["name"].removesuffix("/real_time")
        fastest[name] = min(fastest.get(name, run), run, key=lambda one: float(one["real_time"]))
    return fastest


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.95 else f"{value:.2f}"


def format_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def text(cell: object) -> str:
        return format_number(cell) if isinstance(cell, float) else str(cell)

    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(map(text, cells)) + " |\n"

    return line(headers) + "|---" * len(headers) + "|\n" + "".join(map(line, rows))


def format_ratio_table(rows: Iterable[Row]) -> str:
    return format_table(
        ["Case", "sunlit, ms", "Other, ms", "Ratio", "The other"],
        (
            [f"{row.case}, {row.task}", row.sunlit_ms, row.other_ms, row.ratio, row.other]
            for row in rows
        ),
    )
