"""Times `ink.fit` against SciPy's derivative-free methods, on ten parameters of `toon`."""

import argparse
import contextlib
import time

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

import inkcast as ink

START = ink.styles.toon(thresholds=(0.15, 0.6), tones=(0.2, 0.55, 1.0), softness=0.02)
PARAMS = ["thresholds", "tones", "softness", "specular", "exponent", "rim", "rim_edge"]
HIDDEN = START.replace(
    thresholds=(0.3, 0.75),
    tones=(0.1, 0.4, 0.8),
    softness=0.08,
    specular=0.5,
    exponent=40.0,
    rim=0.25,
    rim_edge=0.6,
)
LOCAL = ("Nelder-Mead", "Powell", "COBYLA", "COBYQA")
GLOBAL = ("differential_evolution", "dual_annealing")


class Finished(Exception):
    """A method has reached the goal or the time limit."""


def race(method, view, target, objective, goal, limit):
    """The time and loss of each picture that a method shades. It sees every range as [0, 1]."""
    low, high = np.array(objective.bounds).T
    pixels = np.flatnonzero(objective.goals[0].weights)
    wanted = target.reshape(-1, 4)[pixels, :3].astype(np.float32).ravel()
    out, log, began = np.empty_like(target), [], time.perf_counter()

    def loss(unit):
        view.shade(objective.style(low + unit.clip(0, 1) * (high - low)), out=out)
        shown = out.view(np.uint32).take(pixels).view(np.uint8).reshape(-1, 4)[:, :3]
        error = shown.astype(np.float32).ravel() - wanted
        mean = float(np.einsum("i,i", error, error)) / error.size / 255**2
        log.append((time.perf_counter() - began, mean))
        if mean <= goal or log[-1][0] > limit:
            raise Finished
        return mean

    x, bounds = (objective.start - low) / (high - low), [(0, 1)] * len(low)
    with contextlib.suppress(Finished):
        while method in LOCAL:  # A method that stalls starts again from where it is.
            x = optimize.minimize(loss, x, method=method, bounds=bounds, tol=1e-9).x.clip(0, 1)
        extra = {"no_local_search": True} if method == "dual_annealing" else {"polish": False}
        getattr(optimize, method)(loss, bounds, x0=x, seed=0, maxiter=10**6, **extra)
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a model file (default: the trefoil)")
    parser.add_argument("--methods", nargs="*", default=LOCAL + GLOBAL, choices=LOCAL + GLOBAL)
    parser.add_argument("--limit", type=float, default=15, help="seconds for each method")
    arguments = parser.parse_args()

    view = ink.trace(arguments.model or ink.shapes.trefoil(), size=512)
    target = np.asarray(view.shade(HIDDEN))
    times = []
    for _ in range(5):
        began = time.perf_counter()
        found = ink.fit(view, START, target, PARAMS)
        times.append(time.perf_counter() - began)
    seconds = float(np.median(times))
    objective = ink.Objective(view, START, target, PARAMS)

    print(f"{len(objective.names)} parameters, {objective.pixel_count} pixels\n")
    print("| Method | Pictures | dB reached | Seconds to 40 dB | Seconds to `fit`'s loss |")
    print("|---|---:|---:|---:|---:|")
    print(f"| `ink.fit` | {len(found.history)} | {found.psnr:.1f} | | {seconds:.2f} |")
    for method in arguments.methods:
        with threadpool_limits(1, "blas"):  # As in `fit`.
            log = race(method, view, target, objective, found.loss, arguments.limit)
        reached = -10 * np.log10(max(min(loss for _, loss in log), 1e-12))
        times = [
            next((f"{at:.1f}" for at, loss in log if loss <= goal), f"over {arguments.limit:g}")
            for goal in (1e-4, found.loss)
        ]
        print(f"| {method} | {len(log)} | {reached:.1f} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
