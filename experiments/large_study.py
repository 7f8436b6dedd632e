"""Times a study in one process, kills and resumes it, runs it on Dask, and compares the stores."""

import argparse
import hashlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

import inkcast as ink


def store_hash(folder):
    state = hashlib.sha256()
    for path in sorted(path for path in (folder / "pictures.zarr").rglob("*") if path.is_file()):
        state.update(path.name.encode() + path.read_bytes())
    return state.hexdigest()[:16]


def start(study, folder, *more):
    command = [sys.executable, "-m", "inkcast", "run", study, "--out", folder, *more]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def finish(title, study, folder, *more):
    began = time.perf_counter()
    _, status, usage = os.wait4(start(study, folder, *more).pid, 0)
    if status:
        sys.exit(f"inkcast run {study} failed")
    seconds, found = time.perf_counter() - began, store_hash(folder)
    print(
        f"{title}: {seconds:.1f} s, peak {usage.ru_maxrss / 1024:.0f} MB, store {found}\n",
        flush=True,
    )
    return found


def share_done(folder):
    try:
        grid = ink.open_sweep(folder / "pictures.zarr")
    except FileNotFoundError:
        return 0
    return grid.source.done(grid.cells.ravel()).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", help="a TOML file, such as experiments/large_study.toml")
    study = parser.parse_args().study
    with tempfile.TemporaryDirectory() as scratch:
        alone, killed, spread = (Path(scratch, name) for name in ("alone", "killed", "spread"))
        hashes = {finish("One process", study, alone)}
        victim = start(study, killed)
        while victim.poll() is None and share_done(killed) < 0.4:
            time.sleep(0.5)
        victim.send_signal(signal.SIGKILL)
        victim.wait()
        hashes.add(finish(f"Resumed from a kill at {share_done(killed):.0%}", study, killed))
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
            address = cluster.scheduler_address
            hashes.add(finish("Two Dask workers", study, spread, "--scheduler", address))
    sys.exit("The stores differ." if len(hashes) > 1 else 0)


if __name__ == "__main__":
    main()
