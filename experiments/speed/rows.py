"""The rows of the table, and how one is measured."""

import statistics
import time
from dataclasses import dataclass

import checks
from work import LOOKS, MESHES

# Thread pools spin for a while after their work, which would slow whoever runs next.
SETTLE_SECONDS = 0.03
LEAST_AGREEMENT = 0.97


@dataclass(frozen=True)
class Row:
    title: str
    peer: str
    job: str
    targets: dict[str, float | None]  # The least ratio for each mesh that the row is timed on.
    peer_job: str = ""  # Where it is not named as ours is.
    pictures: int = 0  # How many a step draws. Times are for one.


def on_each(*targets):
    return dict(zip(MESHES, targets, strict=True))


# fmt: off
ROWS = {
    "sweep-gl": Row(
        "Sweep on a warm View, per variant", "gl", "sweep", on_each(10, 10, 10),
        pictures=len(LOOKS)),
    "sweep-numba": Row(
        "Sweep on a warm View, per variant", "numba", "sweep", on_each(None, 2, 2),
        pictures=len(LOOKS)),
    "whole-sweep": Row(
        "Sweep with a new camera, per variant", "gl", "whole_sweep", on_each(None, None, None),
        pictures=len(LOOKS)),
    "frame-gl": Row("Finished frame", "gl", "frame", on_each(2, 2, 4), pictures=1),
    "frame-numba": Row("Finished frame", "numba", "frame", on_each(10, 10, 10), pictures=1),
    "draft": Row("Draft frame", "gl", "draft", on_each(1, 1.3, 3), pictures=1),
    "strokes-lineart": Row(
        "Strokes, against Line Art", "blender", "strokes", on_each(None, 20, 20), "line_art"),
    "strokes-freestyle": Row(
        "Strokes, against Freestyle", "blender", "strokes", on_each(None, 100, 100), "freestyle"),
    "strokes-numpy": Row("Strokes", "numpy", "strokes", on_each(None, 2, 2)),
    "read-obj": Row("Reading OBJ", "readers", "read_obj", {"large": 2}),
    "read-ply": Row("Reading PLY", "readers", "read_ply", {"large": 2}),
    "first-picture": Row("New process to first PNG", "gl", "first_picture", {"medium": 1}),
    "shader": Row(
        "Frame with a shader in Python", "built-in", "users_frame", on_each(*[1 / 1.1] * 3),
        "frame", pictures=1),
}
# fmt: on


@dataclass
class Entry:
    """One way for a contestant to do a job."""

    worker: object
    method: str
    label: str

    def time(self, seconds):
        time.sleep(SETTLE_SECONDS)
        return self.worker.call("time", self.method, seconds)

    def result(self):
        return self.worker.result(self.method)


def prepare(workers, job, mesh):
    return [
        Entry(worker, method, ", ".join(filter(None, [method, setting])))
        for setting, worker in workers.items()
        for method in worker.call("prepare", job, mesh)
    ]


def fastest(entries, seconds):
    """Each gets two tries, so that one disturbance cannot put the best out."""
    if len(entries) == 1:
        return entries[0]
    return min(entries * 2, key=lambda entry: entry.time(seconds / 2))


def likeness(row, ours, peer):
    """How alike the two results are, and whether that is enough where a bound is set."""
    if row.pictures:
        return {"pixels_alike": checks.pixels_alike(*ours.result(), *peer.result())}, True
    if row.job != "strokes":
        return {}, True
    mine, theirs = ours.result(), peer.result()
    shares = {
        "ours_near_peer": checks.length_within_a_pixel(mine, theirs),
        "peer_near_ours": checks.length_within_a_pixel(theirs, mine),
    }
    return shares, row.peer_job != "freestyle" or min(shares.values()) >= LEAST_AGREEMENT


def measure(row, mesh, contestants, rounds, seconds):
    (ours,) = prepare(contestants["inkcast"], row.job, mesh)
    peer = fastest(prepare(contestants[row.peer], row.peer_job or row.job, mesh), seconds)
    pairs = [(peer.time(seconds), ours.time(seconds)) for _ in range(rounds)]
    ratios = [theirs / mine for theirs, mine in pairs]
    peer_ms, our_ms = (
        statistics.median(ms) / (row.pictures or 1) for ms in zip(*pairs, strict=True)
    )
    ratio, target = statistics.median(ratios), row.targets[mesh]
    shares, alike = likeness(row, ours, peer)
    return {
        "work": row.title,
        "mesh": mesh,
        "peer": row.peer,
        "peer_method": peer.label,
        "peer_version": peer.worker.call("describe"),
        "peer_ms": peer_ms,
        "inkcast_ms": our_ms,
        "ratio": ratio,
        "ratios": ratios,
        "target": target,
        "likeness": shares,
        "met": alike and (target is None or ratio >= target),
    }


def measure_smoothing(mesh, contestants):
    """A finished frame must be anti-aliased at least as well as by 2×2 supersampling."""
    entries = prepare(contestants["inkcast"], "sample_counts", mesh)
    pictures = {entry.method: entry.result()[0] for entry in entries}
    auto, four = (checks.rms_error(pictures[name], pictures["64"]) for name in ("auto", "4"))
    title = f"RMS error against 64 samples, {mesh}; the limit is that of 2×2"
    return {"figure": title, "value": auto, "limit": four, "unit": "levels"}
