"""Runs gabbro-bench, and saves a CSV file for each plot. It needs only the standard library."""
import csv
import itertools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import studies
from .studies import Panel, PlotError

PLOTS = ["size", "batch", "threads", "sweeps"]

Row = dict[str, str]


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def processor() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(models[0]) if models else os.uname().machine


@dataclass(frozen=True)
class Bench:
    program: str
    gpu: bool
    quick: bool

    def lines(self, arguments: list[str], threads: int | None = None) -> Iterator[str]:
        """What the program prints, as it comes."""
        environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores", **os.environ}
        if threads is not None:
            environment["OMP_NUM_THREADS"] = str(threads)
        command = [self.program, *arguments, "--rest", "10"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as run:
            yield from run.stdout or []
        if run.returncode != 0:
            raise PlotError(f"{self.program} failed with status {run.returncode}")

    def machine(self, hardware: str) -> str:
        return hardware if self.gpu else f"{processor()}; {hardware}"

    def table(self, plot: str, panels: list[Panel]) -> list[Row]:
        """The cases as rows of a table of targets, whose extra columns come back with the times."""
        return [
            {
                "set": plot,
                "panel": panel.title,
                "axis": panel.axis,
                "x": str(x),
                "work": f"{case.work:.6g}",
                "device": "gpu" if self.gpu else "cpu",
                "routine": case.routine,
                "scalar": "d",
                "shape": case.shape,
                "batch": str(case.batch),
                "layout": "csr" if case.routine == "parilu" else "column",
                "path": "best",
                "peer": peer,
                "min_speedup": "",
                "max_floor_ratio": "",
            }
            for panel in panels
            for x, case in itertools.islice(panel.cases.items(), 2 if self.quick else None)
            for peer in studies.peers(case.routine, self.gpu)
        ]

    def measure(self, table: list[Row], threads: int | None = None) -> list[Row]:
        """Runs all the rows in one process, as each start costs seconds on a GPU."""
        with tempfile.TemporaryDirectory() as scratch:
            cases, results = Path(scratch, "cases.csv"), Path(scratch, "results.csv")
            write_csv(cases, table)
            done = 0
            for line in self.lines(["--targets", str(cases), "--csv", str(results)], threads):
                is_result = line.endswith((" met\n", " missed\n"))
                done += is_result
                progress = f"{done}/{len(table)}" if is_result else ""
                print(f"{progress:>7} {line}", end="", flush=True)
            rows = read_csv(results)
        if len(rows) < len(table):
            raise PlotError(
                f"{len(table) - len(rows)} cases could not run, for the reasons above. "
                "--gpu goes with a CUDA build, and with no other"
            )
        return [row | {"hardware": self.machine(row["hardware"])} for row in rows]

    def histories(self) -> list[Row]:
        matrices, sweeps = (["laplace2d:16"], 2) if self.quick else (studies.SWEPT_MATRICES, 10)
        rows: list[Row] = []
        hardware = matrix = ""
        for line in self.lines(["parilu", *matrices, "--history", "--sweeps", str(sweeps)]):
            print(line, end="", flush=True)
            hardware = hardware or self.machine(line.strip())
            if heading := re.match(r"(\S+): \d+ rows", line):
                matrix = heading[1]
            elif re.match(r" +\d+ ", line):
                columns = ["sweeps", "ms", "on_pattern", "in_full", "from_exact"]
                values = dict(zip(columns, line.split(), strict=False))
                rows.append({"matrix": matrix, **values, "hardware": hardware})
        if len(rows) != len(matrices) * (sweeps + 1):
            raise PlotError(f"{self.program} did not print a row for each number of sweeps")
        return rows


def thread_counts(quick: bool) -> list[int]:
    most = 1 if quick else len(os.sched_getaffinity(0))
    return sorted({*studies.powers(1, most), most})


def collect(bench: Bench, plots: list[str], folder: Path) -> None:
    """A plot's file is replaced only once all its cases have run and passed their checks."""
    folder.mkdir(parents=True, exist_ok=True)
    panels = {
        "size": studies.against_size(bench.gpu, bench.quick),
        "batch": studies.against_batch(bench.gpu),
    }
    if together := [plot for plot in panels if plot in plots]:
        rows = bench.measure([row for plot in together for row in bench.table(plot, panels[plot])])
        for plot in together:
            write_csv(folder / f"{plot}.csv", [row for row in rows if row["set"] == plot])
    if "threads" in plots:
        rows = []
        for threads in thread_counts(bench.quick):
            table = bench.table("threads", studies.against_threads(threads, bench.quick))
            rows += bench.measure(table, threads)
        write_csv(folder / "threads.csv", rows)
    if "sweeps" in plots:
        write_csv(folder / "sweeps.csv", bench.histories())
