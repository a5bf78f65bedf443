"""What is measured: the cases of each panel of each plot, all in column-major double."""
from collections.abc import Callable, Iterable
from dataclasses import dataclass


class PlotError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Case:
    routine: str
    shape: str
    batch: int
    work: float  # flops, or a sparse matrix's nonzeros


@dataclass(frozen=True)
class Panel:
    title: str
    axis: str
    cases: dict[int, Case]  # by their place on that axis


GPU_PEERS = {
    "getf2": ["cusolver"],
    "getrf": ["cusolver"],
    "geqlf": ["cusolver-qr"],
    "batched_getrf": ["cublas"],
    "batched_syr2k": ["gemm+fold"],
    "parilu": ["classic-sweep", "csrilu02-numeric"],
}

# Some are just past the edge of a tile, where the kernels are at their worst.
MEMBER_SIZES = [4, 6, 8, 12, 16, 17, 24, 32, 33, 48, 64, 65, 96, 128, 192, 256]

SWEPT_MATRICES = ["laplace2d:256", "laplace3d:40", "laplace3d27:30", "convdiff2d:256"]


def peers(routine: str, gpu: bool) -> list[str]:
    if gpu:
        return GPU_PEERS[routine]
    return ["none" if routine == "parilu" else "openblas"]


def lu(routine: str, m: int, n: int, batch: int = 1) -> Case:
    return Case(routine, f"{m}x{n}", batch, batch * (m * n**2 - n**3 / 3))


def batched_lu(n: int, batch: int) -> Case:
    return lu("batched_getrf", n, n, batch)


def batched_syr2k(n: int, batch: int) -> Case:
    return Case("batched_syr2k", f"{n}x{n}", batch, batch * 2 * n**3)


def ql(n: int) -> Case:
    return Case("geqlf", f"{n}x{n}", 1, 4 * n**3 / 3)


def parilu(side: int) -> Case:
    return Case("parilu", f"laplace3d:{side}", 1, 7 * side**3 - 6 * side**2)


def members_in(mib: int, n: int) -> int:
    return (mib << 20) // (8 * n * n)


def powers(first: int, last: int, factor: int = 2) -> list[int]:
    return [first, *powers(first * factor, last, factor)] if first <= last else []


def along(places: Iterable[int], case: Callable[[int], Case]) -> dict[int, Case]:
    return {place: case(place) for place in places}


def against_size(gpu: bool, quick: bool) -> list[Panel]:
    mib = 1 if quick else 256 if gpu else 16
    members = f"n, with {mib} MiB of members"
    rows = powers(256, 262144 if gpu else 32768)
    orders = powers(128, 8192 if gpu else 2048)
    sides = [16, 25, 40, 64, 100, 128] if gpu else [16, 25, 40, 64]
    return [
        Panel("LU panel, m × 128", "m", along(rows, lambda m: lu("getf2", m, 128))),
        Panel(
            "Batched syr2k, n × n",
            members,
            along(MEMBER_SIZES, lambda n: batched_syr2k(n, members_in(mib, n))),
        ),
        Panel("ParILU, 7-point Laplacian", "rows", {side**3: parilu(side) for side in sides}),
        Panel(
            "Batched LU, n × n",
            members,
            along(MEMBER_SIZES, lambda n: batched_lu(n, members_in(mib, n))),
        ),
        Panel("LU, n × n", "n", along(orders, lambda n: lu("getrf", n, n))),
        Panel("QL, n × n", "n", along(orders[:-1], ql)),
    ]


def against_batch(gpu: bool) -> list[Panel]:
    def panel(name: str, n: int, case: Callable[[int, int], Case]) -> Panel:
        counts = powers(4, members_in(1024 if gpu else 64, n), 4)
        return Panel(f"{name}, {n} × {n}", "members", along(counts, lambda count: case(n, count)))

    return [
        panel("Batched syr2k", 32, batched_syr2k),
        panel("Batched LU", 10, batched_lu),
        panel("Batched LU", 54, batched_lu),
    ]


def against_threads(threads: int, quick: bool) -> list[Panel]:
    rows, members, side = (256, 16, 8) if quick else (16384, 10000, 64)
    cases = {
        f"LU panel, {rows} × 128": lu("getf2", rows, 128),
        f"Batched syr2k, {members:,} of 32 × 32": batched_syr2k(32, members),
        f"ParILU, Laplacian on {side}³": parilu(side),
        f"Batched LU, {2 * members:,} of 22 × 22": batched_lu(22, 2 * members),
    }
    return [Panel(title, "threads", {threads: case}) for title, case in cases.items()]
