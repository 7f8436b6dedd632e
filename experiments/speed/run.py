"""Time inkcast beside its peers, and print the ratios as Markdown."""

import argparse
import json
import os
import sys
from pathlib import Path

import memory
from contestants import Contestants, install
from rows import ROWS, measure, measure_smoothing
from work import MESHES, mesh_path

FIGURES = ["smoothing", *memory.FIGURES]
COLUMNS = ["Work", "Mesh", "Peer", "Peer ms", "inkcast ms", "Ratio", "Target", "Alike", "Met"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--setup", action="store_true", help="install the peers, make the meshes and end")
    add("--rows", nargs="+", default=[""], metavar="ROW",
        help=f"any of these, or how their names begin: {', '.join([*ROWS, *FIGURES])}")  # fmt: skip
    add("--meshes", nargs="+", choices=MESHES, default=MESHES)
    add("--rounds", type=int, default=5, help="turns that each side takes (default: 5)")
    add("--seconds", type=float, default=0.3, help="the length of a turn (default: 0.3)")
    add("--avx2", action="store_true", help="no AVX-512 for inkcast or Numba; GL at 256 bits")
    add("--threads", type=int, help="confine every contestant to this many cores")
    add("--json", type=Path, metavar="FILE", help="also write every figure here")
    arguments = parser.parse_args()
    for prefix in arguments.rows:
        if not any(name.startswith(prefix) for name in [*ROWS, *FIGURES]):
            parser.error(f"no row begins with {prefix!r}; --help lists them")
    for name in "rounds", "seconds", "threads":
        if (value := getattr(arguments, name)) is not None and value <= 0:
            parser.error(f"--{name} must be above 0")
    return arguments


def print_cells(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*titles):
    print()
    print_cells(*titles)
    print_cells(*["---"] * len(titles))


def print_timing(result):
    ratios, target = result["ratios"], result["target"]
    print_cells(
        result["work"],
        result["mesh"],
        f"{result['peer']} ({result['peer_method']})",
        *(f"{result[key]:.{3 if result[key] < 1000 else 4}g}" for key in ("peer_ms", "inkcast_ms")),
        f"**{result['ratio']:.2f}×** ({min(ratios):.2f} to {max(ratios):.2f})",
        f"{target:.3g}×" if target else "",
        ", ".join(f"{share:.1%}" for share in result["likeness"].values()),
        "no" if not result["met"] else "yes" if target else "",
    )


def print_figure(result):
    value, limit = (f"{result[key]:.4g} {result['unit']}" for key in ("value", "limit"))
    print_cells(result["figure"], value, limit, "yes" if result["met"] else "no")


def timings(names, arguments, contestants):
    for name in names:
        for mesh in arguments.meshes:
            if mesh in ROWS[name].targets:
                result = measure(ROWS[name], mesh, contestants, arguments.rounds, arguments.seconds)
                yield {"row": name, **result}


def figures(names, arguments, contestants):
    for name in names:
        if name == "smoothing":
            results = (measure_smoothing(mesh, contestants) for mesh in arguments.meshes)
        else:
            results = [memory.measure(name, contestants.limits)]
        for result in results:
            yield {"row": name, **result, "met": result["value"] <= result["limit"]}


def describe_machine(arguments):
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{model}; cores: {len(os.sched_getaffinity(0))}" + "; AVX2 only" * arguments.avx2


def main():
    arguments = parse_arguments()
    if arguments.setup:
        install(os.environ.get("INKCAST_ASSETS") or sys.exit("Set INKCAST_ASSETS to the models."))
        return
    if not all(mesh_path(mesh, "npz").exists() for mesh in MESHES):
        sys.exit("The meshes are missing: run with --setup first.")
    if arguments.threads:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])

    report = {"machine": describe_machine(arguments), "timings": [], "figures": []}
    print(report["machine"])
    try:
        with Contestants(arguments.avx2, arguments.threads) as contestants:
            if names := [name for name in ROWS if name.startswith(tuple(arguments.rows))]:
                print_header(*COLUMNS)
                for result in timings(names, arguments, contestants):
                    print_timing(result)
                    report["timings"].append(result)
            if names := [name for name in FIGURES if name.startswith(tuple(arguments.rows))]:
                print_header("Figure", "Measured", "Limit", "Met")
                for result in figures(names, arguments, contestants):
                    print_figure(result)
                    report["figures"].append(result)
    except RuntimeError as error:
        sys.exit(str(error))
    finally:
        if arguments.json:
            arguments.json.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    main()
