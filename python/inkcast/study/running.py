"""Runs a study: its store, its table, its figures, its report, and the record of how."""

from __future__ import annotations

import json
import os
import platform
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.io.atomic import atomic_path
from inkcast.study.cellfiles import saved_cells
from inkcast.study.digest import digest, file_digest
from inkcast.study.extras import require, version_of
from inkcast.study.filling import fill, scene_name
from inkcast.study.grid import Sweep
from inkcast.study.keys import Level
from inkcast.study.labels import text_of
from inkcast.study.measuring import measure_cells, table_of
from inkcast.study.portable import portable
from inkcast.study.progress import Progress, ProgressOption
from inkcast.study.report import save_report
from inkcast.study.saving import file_stem, save_csv
from inkcast.study.sheet import MAX_CELLS
from inkcast.study.store import Store, locked
from inkcast.study.studyfile import Study, read_study
from inkcast.study.workers import Lost, connected, on_cluster

if TYPE_CHECKING:
    import pandas

    from inkcast.study.plan import Cells

FORMAT_VERSION = 1
STORE, REPORT, TABLE, RECORD = "pictures.zarr", "report.html", "metrics.csv", "provenance.json"
_PACKAGES = (
    *("inkcast", "numpy", "OpenImageIO", "matplotlib", "pandas", "xarray", "zarr", "numcodecs"),
    *("scipy", "scikit-image", "flip-evaluator", "distributed"),
)
# Names the study that a folder belongs to, and lists what it has written there.
_CLAIM = ".inkcast-study.json"


@dataclass
class Results:
    """What a study gave. `rendered` counts this run's pictures, and `seconds` its time by stage."""

    sweep: Sweep
    table: pandas.DataFrame
    folder: Path
    rendered: int
    seconds: dict[str, float]

    @property
    def failures(self) -> dict[str, str]:
        return self.sweep.failures


class _Folder:
    """The outputs of one study. It never replaces a file that the study did not write."""

    def __init__(self, path: Path, identity: str, overwrite: bool) -> None:
        self.path, self._identity = path, identity
        claim = path / _CLAIM
        old: Any = (
            json.loads(claim.read_bytes()) if claim.exists() else {"study": identity, "files": []}
        )
        if old["study"] != identity and not overwrite:
            raise FileExistsError(
                f"{path} holds the results of a different study, or of this one before it was "
                "changed. Name another folder with --out, or replace them with --overwrite"
            )
        self._files: list[str] = old["files"]
        self._overwrite = overwrite

    def check(self, names: list[str]) -> None:
        for name in set(names) - set(self._files):
            if (self.path / name).exists() and not self._overwrite:
                raise FileExistsError(
                    f"{self.path / name} exists, and this study did not write it. Name another "
                    "folder with --out, or replace it with --overwrite"
                )

    def claim(self, names: list[str]) -> None:
        """Removes the outputs of the run before, so that none stands beside new pictures."""
        for name in self._files:
            old = self.path / name
            if self.path.resolve() in old.resolve().parents:
                for file in [old / each for each in saved_cells(old)] if old.is_dir() else [old]:
                    file.unlink(missing_ok=True)
        with atomic_path(self.path / _CLAIM) as draft:
            claim = {"version": FORMAT_VERSION, "study": self._identity, "files": names}
            draft.write_text(json.dumps(claim))


def _figures(study: Study) -> dict[str, int]:
    """The sheets and films, by file name, each with the row of its model."""
    labels = study.plan.axes[0].labels
    return {
        f"{folder}/{row + 1:0{len(str(len(labels)))}}_{file_stem(text_of(label))}.{suffix}": row
        for folder, suffixes in (("sheets", study.sheets), ("films", study.films))
        for suffix in suffixes
        for row, label in enumerate(labels)
    }


def _check_needs(study: Study) -> None:
    """Finds now what would otherwise fail after the rendering."""
    require("zarr", "store")
    if set(study.metrics) - {"tones", "ink_coverage", "flicker", "difference"}:
        require("skimage", "metrics"), require("flip_evaluator", "metrics")
    if "mp4" in study.films:
        require("imageio_ffmpeg", "video")
    each = study.plan.count // study.plan.shape[0]
    if study.sheets and each > MAX_CELLS:
        raise ValueError(
            f"outputs.sheets: a model has {each:,} pictures; a sheet holds {MAX_CELLS:,}"
        )


def measure_task(store: Store, cells: Cells, *how: Any) -> dict[int, dict[str, float]]:
    return dict(measure_cells(Sweep(store), cells, *how))


def _measure(study: Study, store: Store, client: Any, progress: ProgressOption) -> pandas.DataFrame:
    cells = np.arange(study.plan.count if study.metrics else 0)
    cells = cells[store.done(cells)]
    groups = study.plan.groups(cells, Level.CAMERA)
    how = (study.metrics, study.reference, study.mask)
    results: Any = ((group, measure_task(store, group, *how)) for group in groups)
    values: dict[int, dict[str, float]] = {}
    with Progress(progress, len(cells), "Measuring") as advance:
        for group, found in (
            on_cluster(client, store, measure_task, groups, *how) if client else results
        ):
            if isinstance(found, Lost):
                raise OSError(f"cannot measure {scene_name(study.plan, int(group[0]))}: {found}")
            values |= found
            advance(len(group))
    return table_of(Sweep(store), study.metrics, values)


def _record(study: Study, store: Store) -> dict[str, Any]:
    """What someone else needs to repeat the study, and to know that they have."""
    plan = study.plan
    scenes = np.unique(plan.first(np.arange(plan.count), Level.SCENE)).tolist()
    styles = plan.axes[1] if "style" in plan.levels else None

    def shown(path: Path) -> str:
        relative = os.path.relpath(path, study.path.parent)
        return path.name if relative.startswith("..") else relative

    measured = json.dumps(study.settings.get("metrics"), ensure_ascii=False)
    files = [{"file": shown(path), "sha256": file_digest(path)} for path in study.files]
    return {
        "version": FORMAT_VERSION,
        "title": study.title,
        "fingerprint": store.fingerprint,
        "versions": {
            "python": platform.python_version(),
            "platform": f"{platform.system()} {platform.machine()}",
            **{name: version for name in _PACKAGES if (version := version_of(name))},
        },
        "study": {"file": study.path.name, "sha256": file_digest(study.path)},
        "inputs": files,
        "models as loaded": {
            scene_name(plan, cell): found for cell in scenes if (found := store.model_digest(cell))
        },
        "size": plan.size,
        **{key: plan.defaults[key] for key in ("samples", "shadows", "background")},
        "camera": plan.defaults["camera"].to_dict(),
        "lights": [light.to_dict() for light in plan.defaults["lights"]],
        "styles": styles
        and {k: v.to_dict() for k, (v,) in zip(styles.labels, styles.rows, strict=True)},
        "axes": {axis.name: axis.columns for axis in plan.axes},
        "metrics": json.loads(portable(measured, study.path.parent)),
        "failures": store.failures,
    }


def run(
    path: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    client: Any = None,
    progress: ProgressOption = None,
) -> Results:
    """`ink.run_study`."""
    study = read_study(path)
    _check_needs(study)
    place = study.folder if out is None else Path(out).expanduser()
    figures = _figures(study)
    is_beside = (place / "study.toml").resolve() == study.path.resolve()
    names = [REPORT, TABLE, RECORD, *figures, *["pictures"] * study.pictures]
    names += ["study.toml"] * (not is_beside)
    place.mkdir(parents=True, exist_ok=True)
    with locked(place), connected(client) as cluster:
        reference = study.reference if isinstance(study.reference, Path) else None
        folder = _Folder(place, digest((study.settings, reference)), overwrite)
        folder.check(names)
        store, outcome = fill(
            study.plan, place / STORE, overwrite, cluster, progress, lambda: folder.claim(names)
        )
        sweep = Sweep(store)
        with outcome.timing("measuring"):
            table = _measure(study, store, cluster, progress)
        with outcome.timing("reporting"):
            record = _record(study, store)
            save_csv(table, place / TABLE)
            with atomic_path(place / RECORD) as draft:
                draft.write_text(json.dumps(record, indent=1))
            if not is_beside:
                with atomic_path(place / "study.toml") as draft:
                    text = study.path.read_bytes().decode()
                    draft.write_bytes(portable(text, study.path.parent).encode())
            save_report(sweep, place / REPORT, title=study.title, table=table, record=record)
        with outcome.timing("figures"):
            for name, row in figures.items():
                part = Sweep(store, [row, *map(range, store.shape[1:])])
                if store.done(part.cells.ravel()).all():
                    (place / name).parent.mkdir(exist_ok=True)
                    part.save(place / name)
            if study.pictures:
                sweep.save(place / "pictures", overwrite=True)
    return Results(sweep, table, place, outcome.rendered, dict(outcome.seconds))
