"""Checks that inkcast holds under long use, interrupts, a memory cap and other packages."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from jobs import JOBS

import inkcast

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CHECKS = ["memory", "interrupt", "starve", "imports"]
PEERS = ["open3d", "pyvista", "numba"]
PATIENCE = 600  # seconds


def attempt(command, **options):
    """Whether the command passed, and what it said."""
    try:
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE, **options
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {PATIENCE} s"
    if done.returncode:
        return False, f"{done.stdout}{done.stderr}exit status {done.returncode}"
    return True, done.stdout.strip()


def import_orders(python):
    """Runs this installation of inkcast in the peers' interpreter, alone and in both orders."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "inkcast")
        package.mkdir()
        # An editable install keeps the extension apart from the Python files.
        homes = {Path(each.__file__).parent for each in (inkcast, inkcast._core)}
        for name, entry in {entry.name: entry for h in homes for entry in h.iterdir()}.items():
            (package / name).symlink_to(entry)
        environment = os.environ | {"PYTHONPATH": folder}
        pictures = set()
        for order in (["inkcast"], ["inkcast", *PEERS], [*PEERS, "inkcast"]):
            passed, said = attempt([python, HERE / "imports.py", *order], env=environment)
            pictures.update(said.split() if passed else [])
            yield f"imports {' '.join(order)}", passed and len(pictures) == 1, said.split("\n")[-1]


def outcomes(arguments):
    def check(*words):
        command = [sys.executable, "-X", "faulthandler", HERE / "checks.py", arguments.seed, *words]
        return " ".join(map(str, words)), *attempt(command)

    if "memory" in arguments.checks:
        yield check("memory", arguments.renders)
    if "interrupt" in arguments.checks:
        yield from (check("interrupt", job, arguments.interrupts) for job in arguments.jobs)
    if "starve" in arguments.checks:
        yield from (check("starve", job) for job in arguments.jobs)
    if "imports" in arguments.checks:
        yield from import_orders(arguments.peers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--renders", type=int, default=10000, help="default: %(default)s")
    parser.add_argument("--interrupts", type=int, default=8, help="a job; default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument(
        "--peers",
        type=Path,
        default=CACHE / "inkcast/speed/open3d/bin/python",
        help="a Python of this version with Open3D, PyVista and Numba; default: the benchmark's",
    )
    arguments = parser.parse_args()
    if "imports" in arguments.checks and not arguments.peers.exists():
        parser.error(f"no {arguments.peers}: run experiments/speed/run.py --setup, or give --peers")
    failures = 0
    for name, passed, said in outcomes(arguments):
        print(f"{'ok' if passed else 'FAILED':7}{name}: {said}", flush=True)
        failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
