"""Reads a study from its TOML file. docs/studies.md describes the keys."""

from __future__ import annotations

import glob
import json
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inkcast import checks, shapes
from inkcast.color import NO_COLOR
from inkcast.scene.camera import DEFAULT_CAMERA
from inkcast.study.axes import MAX_CELLS, as_axes, sample
from inkcast.study.grid import Sweep
from inkcast.study.keys import changed_lights
from inkcast.study.labels import file_labels
from inkcast.study.measuring import Reference, camera_axis
from inkcast.study.metrics import chosen_metrics
from inkcast.study.notation import IMAGE_SUFFIXES, Notation
from inkcast.study.plan import Plan
from inkcast.study.portable import portable
from inkcast.study.reader import Reader
from inkcast.study.sources import Source

FORMAT_VERSION = 1
SHAPES = ("mascot", "sphere", "cube", "torus", "trefoil", "cylinder", "cone", "plane")
_OPTIONS = ("size", "samples", "shadows", "background")
_KEYS = ("version", "title", "models", *_OPTIONS)
_TABLES = ("camera", "light", "ambient", "styles", "axes", "zip", "sample", "metrics", "outputs")
# What a pattern such as models/* takes, where it also meets textures and material files.
_MODEL_SUFFIXES = (
    *(".obj", ".ply", ".off", ".stl", ".gltf", ".glb", ".vrm", ".fbx", ".dae", ".pmx"),
    *(".3ds", ".3mf"),
)


@dataclass
class Study:
    """A checked study. `settings` is the file as parsed, and `files` every file that it names."""

    path: Path
    title: str
    settings: dict[str, Any]
    files: list[Path]
    plan: Plan
    metrics: list[str]
    reference: Any
    mask: bool
    folder: Path
    sheets: list[str]
    films: list[str]
    pictures: bool


@contextmanager
def _under(key: str) -> Iterator[None]:
    """Puts the key at fault in front of an error."""
    try:
        yield
    except (ValueError, TypeError, KeyError, FileNotFoundError) as error:
        message = error.args[0] if isinstance(error, KeyError) else error
        raise ValueError(f"{key}: {message}") from None


def _table(value: Any, name: str, known: Iterable[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a table, under a line [{name}]; got {value!r}")
    for key in value if known is not None else ():
        if key not in (known or ()):
            where = f"[{name}] has" if name else "there is"
            hint = ". It belongs above the first [table]" if key in _KEYS else ""
            raise ValueError(f"{where} no key {key!r}: {checks.nearest(key, known or ())}{hint}")
    return value


def _texts(value: Any, name: str, choices: Iterable[str] = ()) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    for text in texts:
        if not isinstance(text, str):
            raise ValueError(f"{name} must be text in quotes, or a list of it; got {text!r}")
        if choices and text.lower() not in choices:
            raise ValueError(f"{name} cannot be {text!r}: {checks.nearest(text, choices)}")
    return [text.lower() for text in texts] if choices else texts


def _flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be true or false, with no quotes; got {value!r}")
    return value


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads hull.width, unquoted, as a table in a table."""
    for key, value in table.items():
        if isinstance(value, dict) and not value.keys() & {"from", "to", "count"}:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def find_models(patterns: Iterable[str], folder: Path) -> dict[str, Any]:
    """The files of names and patterns, and built-in shapes such as "shapes.torus", by label."""
    found: dict[Any, None] = {}
    for pattern in patterns:
        name = os.path.expanduser(pattern.strip().replace("\\", "/"))
        if (folder / name).is_file():
            found[Path(os.path.abspath(folder / name))] = None
        elif name.startswith("shapes."):
            found[_texts(name.removeprefix("shapes."), "a shape", SHAPES)[0]] = None
        else:
            name = f"{glob.escape(name)}/**/*" if (folder / name).is_dir() else name
            matches = sorted(glob.glob(name, root_dir=folder, recursive=True))
            if not Path(name).suffix[1:].isalnum():
                matches = [each for each in matches if each.lower().endswith(_MODEL_SUFFIXES)]
            files = [Path(os.path.abspath(folder / each)) for each in matches]
            if not (files := [file for file in files if file.is_file()]):
                raise ValueError(f"no model matches {pattern!r} in {folder.absolute()}")
            found |= dict.fromkeys(files)
    labels = file_labels([Path(each) for each in found])
    return {
        label: each if isinstance(each, Path) else getattr(shapes, each)()
        for label, each in zip(labels, found, strict=True)
    }


def evenly(start: Any, stop: Any, count: Any, endpoint: bool = True) -> list[float] | list[int]:
    """Evenly spaced values, as whole numbers if they all are."""
    ends = checks.number(start, "from"), checks.number(stop, "to")
    values = np.linspace(*ends, checks.whole(count, "count", 1, MAX_CELLS), endpoint).round(12)
    return list((values.astype(int) if (values % 1 == 0).all() else values).tolist())


def _values(key: str, given: Any, notation: Notation) -> list[Any]:
    with _under(key):
        if isinstance(given, dict):
            span = _table(given, key, ("from", "to", "count", "endpoint"))
            if not span.keys() >= {"from", "to", "count"}:
                raise ValueError("a range is written {from = 0, to = 1, count = 5}")
            endpoint = _flag(span.get("endpoint", True), "endpoint")
            return list(evenly(span["from"], span["to"], span["count"], endpoint))
        if key in ("scene", "style"):
            raise ValueError(f"write these under {'models' if key == 'scene' else '[styles]'}")
        values = given if isinstance(given, list) else [given]
        if key in ("animation", "scene.animation"):
            return values  # a name such as "Run (fast)" is no call
        return [
            None if key == "background" and each in NO_COLOR else notation.value(each)
            for each in values
        ]


def _axes(data: dict[str, Any], notation: Notation) -> Iterator[tuple[Any, Any]]:
    for key, given in _dotted(_table(data.get("axes", {}), "axes")):
        yield key, _values(key, given, notation)
    zips = data.get("zip", [])
    for table in zips if isinstance(zips, list) else [zips]:
        columns = {k: _values(k, v, notation) for k, v in _dotted(_table(table, "zip"))}
        if len({len(values) for values in columns.values()}) != 1:
            counts = ", ".join(f"{key} has {len(values)}" for key, values in columns.items())
            raise ValueError(f"the lists of a [[zip]] must be of one length; {counts}")
        yield tuple(columns), list(zip(*columns.values(), strict=True))
    if "sample" in data:
        table = _table(data["sample"], "sample", ("method", "count", "seed", "ranges", "choices"))
        with _under("[sample]"):
            ranges: dict[str, Any] = {}
            for key, ends in _dotted(_table(table.get("ranges", {}), "sample.ranges")):
                ranges[key] = notation.value(ends)
            for key, given in _dotted(_table(table.get("choices", {}), "sample.choices")):
                ranges[key] = _values(key, given, notation)
            more = {key: table[key] for key in ("method", "seed") if key in table}
            yield from sample(ranges, table.get("count", 0), **more).items()


def _plan(data: dict[str, Any], notation: Notation) -> Plan:
    if not data.get("models"):
        raise ValueError(
            'it names no models; write models = ["models/*.glb"] above the first [table]'
        )
    axes: dict[Any, Any] = {"scene": find_models(_texts(data["models"], "models"), notation.folder)}
    notation.files += [each for each in axes["scene"].values() if isinstance(each, Path)]
    if isinstance(data.get("styles"), list | str):
        texts = _texts(data["styles"], "styles")
        names = json.loads(portable(json.dumps(texts, ensure_ascii=False), notation.folder))
        data = data | {"styles": dict(zip(names, texts, strict=True))}
    for name, text in _table(data.get("styles", {}), "styles").items():
        with _under(f"styles.{name}"):
            if name in _KEYS and not (isinstance(text, str) and "(" in text):
                raise ValueError("this key belongs above the first [table]")
            axes.setdefault("style", {})[name] = notation.style(text)
    for key, values in _axes(data, notation):
        if key in axes:
            raise ValueError(f"{key!r} is on more than one axis")
        axes[key] = values
    parsed = as_axes(axes)

    options = {key: data[key] for key in _OPTIONS if key in data}
    _flag(options.get("shadows", True), "shadows")
    if options.get("background") in NO_COLOR:
        options["background"] = None
    if camera := _table(data.get("camera", {}), "camera", DEFAULT_CAMERA.params):
        for key in camera.keys() & {"tight", "orthographic"}:
            _flag(camera[key], f"camera.{key}")
        is_turned = any(key.startswith("camera.") for axis in parsed for key in axis.keys)
        with _under("[camera]"):
            options["camera"] = DEFAULT_CAMERA.replace(**{"tight": not is_turned, **camera})
    for name in ("light", "ambient"):
        changes = {f"{name}.{k}": v for k, v in _table(data.get(name, {}), name).items()}
        for key in changes.keys() & {"light.shadows", "light.follow_camera"}:
            _flag(changes[key], key)
        with _under(f"[{name}]"):
            options["lights"] = changed_lights(options.get("lights"), changes)
    return Plan(None, None, parsed, **options, reader=Reader())


def _study(path: Path, data: dict[str, Any]) -> Study:
    if (version := data.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(
            f"it has format version {version!r}; "
            f"this release of inkcast reads version {FORMAT_VERSION}"
        )
    _table(data, "", (*_KEYS, *_TABLES))
    outputs = _table(data.get("outputs", {}), "outputs", ("folder", "sheets", "films", "pictures"))
    measured = data.get("metrics", {})
    measured = {"names": measured} if isinstance(measured, list) else measured
    measured = _table(measured, "metrics", ("names", "reference", "mask"))
    notation = Notation(path.parent)
    plan = _plan(data, notation)
    sweep = Sweep(Source(plan.axes, plan.picture_shape, plan))

    reference = measured.get("reference")
    with _under("metrics.reference"):
        if isinstance(reference, dict):
            reference = dict(_dotted(reference))
        elif isinstance(reference, str) and reference.lower().endswith(IMAGE_SUFFIXES):
            reference = notation.file(reference)
        Reference(sweep, reference)
    with _under("metrics.names"):
        names = _texts(measured["names"], "it") if "names" in measured else None
        names = (
            [name.lower() for name in chosen_metrics(names, reference is not None)]
            if measured
            else []
        )
        if "flicker" in names:
            camera_axis(sweep)
    films = _texts(outputs.get("films", []), "outputs.films", ("gif", "mp4"))
    if films and not sweep.axes.keys() - {"scene", "style"}:
        raise ValueError("outputs.films needs an axis to play, such as camera.azimuth")
    folder = _texts(outputs.get("folder", f"{path.stem}-results"), "outputs.folder")[0]
    return Study(
        path=path,
        title=str(data.get("title", path.stem)),
        settings=data,
        files=list(dict.fromkeys(notation.files)),
        plan=plan,
        metrics=names,
        reference=reference,
        mask=_flag(measured.get("mask", False), "metrics.mask"),
        folder=path.parent / Path(folder.replace("\\", "/")).expanduser(),
        sheets=_texts(outputs.get("sheets", []), "outputs.sheets", ("png", "pdf", "svg")),
        films=films,
        pictures=_flag(outputs.get("pictures", False), "outputs.pictures"),
    )


def read_study(path: str | os.PathLike[str]) -> Study:
    """Reads and checks a study. Every mistake that needs no model to be seen is found here."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"there is no study file at {path}")
    try:
        data = tomllib.loads(file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    with _under(str(path)):
        return _study(file, data)
