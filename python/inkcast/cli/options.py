"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import Any

from inkcast.color import NO_COLOR
from inkcast.io.load import load
from inkcast.scene.camera import DEFAULT_CAMERA, Camera, Orbit
from inkcast.scene.lights import Ambient
from inkcast.shading.style import Style
from inkcast.study.keys import changed_lights
from inkcast.study.notation import Notation
from inkcast.study.scenes import LOAD_OPTIONS

STYLE_HELP = "layers such as 'toon(bands=3) + hull(width=2)', or a saved style (.json, .png, .exr)"
# Commas, but not those inside one or two pairs of brackets.
_ITEM = re.compile(r"(?:[^,()]|\((?:[^()]|\([^()]*\))*\))+")


def _size(text: str) -> Any:
    if not re.fullmatch(r"\d+([x×,]\d+)?", text.lower()):
        raise argparse.ArgumentTypeError(f"write 512 or 640x480, not {text!r}")
    sides = [int(side) for side in re.findall(r"\d+", text)]
    return sides[0], sides[-1]


def _pair(text: str) -> tuple[float, float]:
    try:
        azimuth, elevation = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write degrees such as 30,15, not {text!r}") from None
    return azimuth, elevation


def _animation(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def add_style(parser: Any, *flags: str, help: str, required: bool = False) -> None:
    """An option that gives one style, for `style_of`."""
    help += "; if repeated, the layers stack"
    parser.add_argument(*flags, action="append", required=required, metavar="STYLE", help=help)


def style_of(texts: list[str] | None) -> Style:
    return sum(map(Notation().style, filter(None, texts or ())), Style())


def add_view(parser: argparse.ArgumentParser) -> Any:
    """The model, the output, the size and the camera. Returns the group of the last two."""
    # Lets a value such as -30,15 or -y pass for one, as a plain negative number does.
    parser._negative_number_matcher = re.compile(r"-\.?\d|-[xyz]$")
    parser.add_argument("model", help="a model file, or a built-in shape such as shapes.mascot")
    # Not a Path, which would drop the trailing slash of a folder.
    parser.add_argument("-o", "--out", required=True, metavar="FILE", help="what to write")
    group = parser.add_argument_group("model")
    group.add_argument("--up", metavar="AXIS", help="the file's upward axis, such as z or -y")
    group.add_argument("--time", type=float, metavar="SECONDS", help="pose a glTF animation")
    group.add_argument(
        "--animation", type=_animation, metavar="NAME", help="or its index; default: the first"
    )
    group = parser.add_argument_group("picture")
    group.add_argument("--size", type=_size, default=512, metavar="WxH", help="default: 512")
    group.add_argument(
        "--camera", type=_pair, metavar="AZ,EL", help="its direction in degrees; default: 30,15"
    )
    group.add_argument("--fov", type=float, help="the vertical field in degrees; default: 30")
    group.add_argument("--zoom", type=float, help="above 1 is closer")
    group.add_argument("--orthographic", action="store_true", default=None, help="no perspective")
    group.add_argument("--background", metavar="COLOUR", help="or 'none'")
    return group


def add_rendering(parser: argparse.ArgumentParser) -> None:
    """`add_view`, and the lighting and smoothing."""
    group = add_view(parser)
    group.add_argument(
        "--light",
        type=_pair,
        metavar="AZ,EL",
        help="its direction from the camera; default: -38,38",
    )
    group.add_argument("--samples", metavar="N", help="rays a pixel; default: auto")
    group.add_argument("--no-shadows", action="store_true", help="cast no shadows")


def add_sweeping(parser: argparse.ArgumentParser) -> None:
    """`add_rendering`, and the axes and what becomes of them."""
    add_rendering(parser)
    parser.add_argument(
        "-a",
        "--axis",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="such as bands=2,3,4, or FROM:TO:COUNT as in camera.azimuth=0:330:12; may be repeated",
    )
    parser.add_argument("--wrap", type=int, metavar="N", help="pictures to a row of a sheet")
    parser.add_argument("--metrics", type=Path, metavar="CSV", help="also write a table of metrics")
    parser.add_argument(
        "--reference", metavar="LABEL", help="what the metrics compare each cell with"
    )
    add_running(parser)


def add_running(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace other, earlier results")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def source_of(options: argparse.Namespace) -> Any:
    """A path or a built-in shape. It also checks that the output can be written."""
    out, name = Path(options.out).expanduser(), options.model
    if not out.parent.is_dir():
        raise FileNotFoundError(f"cannot save {out}: the folder {out.parent} does not exist")
    if Path(name).is_file():
        return name
    from inkcast.study.studyfile import SHAPES, find_models

    if name.lower() in SHAPES:
        raise FileNotFoundError(
            f"there is no file {name!r}; for the built-in shape, write shapes.{name.lower()}"
        )
    return next(iter(find_models([name], Path()).values())) if name.startswith("shapes.") else name


def loading_of(options: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `load` that were given."""
    return {key: value for key in LOAD_OPTIONS if (value := getattr(options, key)) is not None}


def model_of(options: argparse.Namespace) -> Any:
    """The model, turned and posed."""
    source, loading = source_of(options), loading_of(options)
    if isinstance(source, str):
        return load(source, **loading)
    if loading:
        raise ValueError(f"--{next(iter(loading))} is for a model's file, not for {options.model}")
    return source


def camera_changes(options: argparse.Namespace) -> dict[str, Any]:
    """The fields of the camera that were given."""
    changes = {key: getattr(options, key) for key in ("fov", "zoom", "orthographic")}
    changes |= dict(zip(("azimuth", "elevation"), options.camera or (), strict=False))
    return {key: value for key, value in changes.items() if value is not None}


def camera_of(options: argparse.Namespace, tight: bool = True) -> Camera:
    return DEFAULT_CAMERA.replace(tight=tight, **camera_changes(options))


def background_of(options: argparse.Namespace) -> str | None:
    color: str = "white" if options.background is None else options.background
    return None if color.lower() in NO_COLOR else color


def rendering_of(options: argparse.Namespace, tight: bool = True) -> dict[str, Any]:
    """The keyword arguments of `render`."""
    samples = "auto" if options.samples is None else options.samples
    return {
        "camera": camera_of(options, tight),
        "lights": _lights_of(options, None),
        "size": options.size,
        "samples": int(samples) if samples.isdecimal() else samples,
        "shadows": not options.no_shadows,
        "background": background_of(options),
    }


def _lights_of(options: argparse.Namespace, lights: Any) -> Any:
    angles = zip(("light.azimuth", "light.elevation"), options.light or (), strict=False)
    return changed_lights(lights, dict(angles))


def rendering_over(recipe: dict[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    """`rendering_of`, with a picture's recipe in place of the defaults."""
    settings = rendering_of(options)
    # --camera places an orbit camera and --light a sun that follows it. Other kinds give way.
    if isinstance(recipe["camera"], Orbit) or not options.camera:
        settings["camera"] = recipe["camera"].replace(**camera_changes(options))
    key = next((light for light in recipe["lights"] if not isinstance(light, Ambient)), None)
    if getattr(key, "follow_camera", False) or not options.light:
        settings["lights"] = _lights_of(options, recipe["lights"])
    settings["shadows"] &= recipe["shadows"]
    left_out = [name for name in ("samples", "background") if getattr(options, name) is None]
    return settings | {name: recipe[name] for name in left_out}


def axes_of(options: argparse.Namespace) -> dict[str, Any]:
    from inkcast.study.studyfile import evenly

    axes: dict[str, Any] = {}
    typed = Notation().typed
    for text in options.axis:
        key, _, values = (part.strip() for part in text.partition("="))
        if not values or key in axes:
            raise ValueError(f"--axis takes each key once, as in bands=2,3,4; got {text!r}")
        if re.fullmatch(r"[-+.\de]+(:[-+.\de]+){2}", values):
            axes[key] = evenly(*map(typed, values.split(":")))
        elif re.fullmatch(r"[-+.\de]*(:[-+.\de]*)+", values):
            raise ValueError(f"a range is FROM:TO:COUNT, as in {key}=2:5:4; got {text!r}")
        else:
            axes[key] = [typed(item) for item in _ITEM.findall(values)]
    return axes
