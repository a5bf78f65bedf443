"""Draws the CSV files that `collect` saved."""
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from .collect import Row, read_csv
from .studies import PlotError


class Style(NamedTuple):
    colour: str
    marker: str
    line: str = "-"


# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers differ too.
STYLES = [Style("#0072B2", "o"), Style("#D55E00", "s"), Style("#009E73", "^"), Style("#CC79A7", "D")]
FLOOR = Style("#555555", "", "--")

PEER_NAMES = {
    "cusolver": "cuSOLVER",
    "cusolver-qr": "cuSOLVER's QR",
    "cublas": "cuBLAS",
    "gemm+fold": "cuBLAS gemm + fold",
    "classic-sweep": "classic sweep",
    "csrilu02-numeric": "cuSPARSE's exact ILU",
    "openblas": "host BLAS",
}

TIER_NAMES = {"gpu": "hopper", "gpu-ampere": "ampere", "gpu-plain": "plain"}

SETTINGS = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e4e4e4",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "lines.markersize": 4,
}


def grouped(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def grid(title: str, count: int, columns: int) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(9.6, 0.5 + 3.1 * rows), layout=ConstrainedLayoutEngine(h_pad=0.1))
    figure.suptitle(title, fontweight="bold")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def plot_curve(axes: Axes, points: dict[int, float], name: str, style: Style) -> None:
    axes.plot(
        list(points), list(points.values()), label=name,
        color=style.colour, marker=style.marker, linestyle=style.line,
    )


def speeds(rows: list[Row], column: str) -> dict[int, float]:
    """Billions of units of work a second. A case that ran once for each peer gives its median."""
    return {
        int(x): statistics.median(float(row["work"]) / float(row[column]) / 1e6 for row in runs)
        for x, runs in grouped([row for row in rows if row[column]], "x").items()
    }


def label(axes: Axes, title: str, x: str, y: str) -> None:
    """The legend goes between the title and the curves, where it can hide none."""
    rows = -(-len(axes.get_lines()) // 2)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    axes.set_title(title, pad=8 + 14 * rows)
    axes.set_xlabel(x)
    axes.set_ylabel(y)


def span(limits: tuple[float, float]) -> float:
    return limits[1] / limits[0]


def draw_speeds(axes: Axes, rows: list[Row]) -> None:
    plot_curve(axes, speeds(rows, "ms"), "Gabbro", STYLES[0])
    peers = grouped([row for row in rows if row["peer_ms"]], "peer")
    for (peer, runs), style in zip(peers.items(), STYLES[1:], strict=False):
        plot_curve(axes, speeds(runs, "peer_ms"), PEER_NAMES[peer], style)
    axes.set_xscale("log")
    if span(axes.get_xlim()) < 200:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
    plot_curve(axes, speeds(rows, "floor_ms"), "hardware floor", FLOOR)
    axes.set_yscale("log")
    axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    if span(axes.get_ylim()) < 200:
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:,g}")
    unit = "10⁹ nonzeros/s" if rows[0]["routine"] == "parilu" else "Gflop/s"
    label(axes, rows[0]["panel"], rows[0]["axis"], unit)


def speed_figure(title: str, rows: list[Row], columns: int) -> Figure:
    panels = grouped(rows, "panel")
    figure, all_axes = grid(f"{title}, in double: {rows[-1]['hardware']}", len(panels), columns)
    for axes, panel in zip(all_axes, panels.values(), strict=True):
        draw_speeds(axes, panel)
    return figure


def tiers_figure(rows: list[Row]) -> Figure:
    """From the rows that gabbro-bench --targets saves, in a build for each tier."""

    def name(row: Row) -> str:
        members = f", {int(row['batch']):,} members" if row["batch"] != "1" else ""
        return f"{row['routine'].replace('_', '::')} {row['shape'].replace('x', ' × ')}{members}"

    cases = list(dict.fromkeys(name(row) for row in rows))
    figure = Figure(figsize=(9.6, 1.3 + 0.4 * len(cases)), layout="constrained")
    figure.suptitle(f"Speed-up over cuSOLVER or cuBLAS: {rows[0]['hardware']}", fontweight="bold")
    axes = figure.add_subplot()
    for place, (device, runs) in enumerate(grouped(rows, "device").items()):
        bars = axes.barh(
            [cases.index(name(run)) + 0.28 * (place - 1) for run in runs],
            [float(run["peer_ms"]) / float(run["ms"]) for run in runs],
            height=0.28, color=STYLES[place].colour, label=TIER_NAMES[device],
        )
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
    axes.axvline(1, color=FLOOR.colour, linestyle=FLOOR.line, linewidth=1)
    axes.set_yticks(range(len(cases)), cases)
    axes.set_ylim(len(cases) - 0.5, -0.5)
    axes.grid(visible=False)
    axes.legend(loc="upper right", title="instructions, in double")
    return figure


def sweeps_figure(rows: list[Row]) -> Figure:
    measures = {
        "on_pattern": ("Residual on the pattern", "‖A − LU‖, over its first value"),
        "from_exact": ("Distance from the exact ILU(0)", "relative distance"),
    }
    figure, all_axes = grid(f"ParILU against sweeps, in double: {rows[0]['hardware']}", 2, 2)
    for axes, (column, (title, unit)) in zip(all_axes, measures.items(), strict=True):
        for (matrix, runs), style in zip(grouped(rows, "matrix").items(), STYLES, strict=False):
            plot_curve(axes, {int(r["sweeps"]): float(r[column]) for r in runs}, matrix, style)
        axes.set_yscale("log", nonpositive="mask")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        label(axes, title, "sweeps", unit)
    return figure


def orders_figure(rows: list[Row]) -> Figure:
    """From the file that gabbro-bench --sweep saves."""

    def over_floor(runs: list[Row], column: str) -> dict[int, float]:
        return {
            int(run["shape"].split("x")[0]): float(run[column]) / float(run["floor_ms"])
            for run in runs if run[column]
        }

    panels = [
        runs for scalar in grouped(rows, "scalar").values()
        for runs in grouped(scalar, "routine").values()
    ]
    figure, all_axes = grid(f"Time over the floor: {rows[0]['hardware']}", len(panels), 3)
    for axes, panel in zip(all_axes, panels, strict=True):
        for (layout, runs), style in zip(grouped(panel, "layout").items(), STYLES, strict=False):
            plot_curve(axes, over_floor(runs, "ms"), layout, style._replace(marker=""))
        if peer := over_floor(panel, "peer_ms"):
            plot_curve(axes, peer, PEER_NAMES[panel[0]["peer"]], FLOOR)
        axes.set_xscale("log", base=2)
        axes.set_yscale("log")
        axes.yaxis.set_minor_formatter(ticker.NullFormatter())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
        label(axes, f"{panel[0]['routine']}, {panel[0]['scalar']}", "n", "× floor")
    return figure


# Each plot's name, that of its data, and what draws it.
FIGURES: list[tuple[str, str, Callable[[list[Row]], Figure]]] = [
    ("tiers", "tiers", tiers_figure),
    ("size", "size", lambda rows: speed_figure("Speed against size", rows, 2)),
    ("batch", "batch", lambda rows: speed_figure("Speed against batch count", rows, 3)),
    ("threads", "threads", lambda rows: speed_figure("Speed against threads", rows, 2)),
    ("sweeps", "sweeps", sweeps_figure),
    ("orders", "orders", orders_figure),
]


def draw(folder: Path) -> None:
    present = [figure for figure in FIGURES if (folder / f"{figure[1]}.csv").exists()]
    if not present:
        raise PlotError(f"{folder} holds no results. Name a gabbro-bench to measure them")
    matplotlib.rcParams.update(SETTINGS)
    for name, data, make in present:
        source, target = folder / f"{data}.csv", folder / f"{name}.png"
        try:
            figure = make(read_csv(source))
        except (LookupError, TypeError, ValueError, ZeroDivisionError) as error:
            raise PlotError(f"{source} is not as plot-scaling saves it: {error!r}") from error
        figure.savefig(target, metadata={"Software": None})
        print(target)
