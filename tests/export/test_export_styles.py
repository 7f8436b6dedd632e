"""Every built-in style, exported, against the renderer's own one-sample picture."""

import numpy as np
import pytest

import inkcast as ink
from export.gpu import LIGHT_MEMBERS, compile_godot_as_glsl, compile_hlsl, glslang, run_glsl
from inkcast import sl
from inkcast.color import to_srgb
from inkcast.shading.storage import builtin_layers

LIGHTS = [ink.Sun((-0.5, 0.7, 0.6), 0.8), ink.PointLight((3, 0.5, 1), "#506080"), ink.Ambient(0.1)]
BRUSH = ink.Texture(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))


def every_style():
    """Each shader layer with its defaults, and with each other value of a choice or a flag."""
    for name, factory in builtin_layers().items():
        if factory.role not in ("surface", "coat"):
            continue
        changes = [{}]
        for key, declared in factory.declared.items():
            values = (True, False) if declared.kind == "flag" else declared.choices
            changes += [{key: v} for v in values if v not in (declared.default, "per_vertex")]
        for change in changes:
            style = ink.Style(
                [each for each in factory(**change).layers if each.role == factory.role]
            )
            style = style if factory.role == "surface" else ink.styles.lambert() + style
            yield pytest.param(style, id=name + "".join(f"-{k}={v}" for k, v in change.items()))
    yield pytest.param(ink.styles.ramp(ramp="magma", color=BRUSH), id="textures")
    yield pytest.param(ink.styles.toon(softness=0.1, tones=(0.1, 0.3, 0.6, 1)), id="lists")


STYLES = list(every_style())
# GLSL's derivatives are differences in a 2x2 quad. Each pixel gets a quad of its own, whose other
# three lie this many pixels away, so that no difference is taken across a silhouette.
NUDGE = 1 / 16


def buffer(view, key, size, lights, in_quads):
    graph = sl.Expr.input(key, size)
    values = view.evaluate(lambda s: graph, lights=lights)
    if not in_quads:
        return values
    across, down = (
        view.evaluate(lambda s, d=d: d(graph), lights=lights) for d in (sl.dFdx, sl.dFdy)
    )
    quads = np.empty((2 * values.shape[0], 2 * values.shape[1], size))
    for y in (0, 1):
        for x in (0, 1):
            quads[y::2, x::2] = values + NUDGE * (x * across + y * down)
    return quads


def share_that_matches(view, style):
    source = style.export("glsl")
    in_quads = "dFd" in source
    inputs = {
        each.key: buffer(view, each.key, each.size, LIGHTS, in_quads) for each in source.inputs
    }
    lights = [
        {
            m: buffer(view, f"light.{m}", n, [light], in_quads)
            for m, n in zip(LIGHT_MEMBERS, (3, 3, 1, 1), strict=True)
        }
        for light in LIGHTS[:2]
    ]
    prelude = "".join(f"#define {d}(x) ({d}(x) / {NUDGE})\n" for d in ("dFdx", "dFdy"))
    linear = run_glsl(source, inputs, lights, prelude=prelude)[:: 1 + in_quads, :: 1 + in_quads]
    got = np.rint(255 * to_srgb(linear).clip(0, 1))
    wanted = np.asarray(view.shade(style, lights=LIGHTS))[..., :3]
    return (np.abs(got - wanted).max(axis=2) <= 2)[view["mask"]].mean()


@pytest.fixture(scope="module")
def view():
    torus = ink.shapes.torus()
    torus.material = ink.Material(texture=BRUSH)
    scene = ink.Scene([torus, ink.shapes.trefoil()])
    return ink.trace(scene, size=(128, 96), samples=1)


@pytest.fixture(scope="module")
def spot(assets):
    scene = ink.load(assets / "classic/spot/spot_triangulated.obj")
    scene.meshes[0].material = ink.Material(texture=assets / "classic/spot/spot_texture.png")
    return ink.trace(scene, size=160, samples=1)


@pytest.mark.parametrize("style", STYLES)
def test_glsl_draws_the_same_picture(view, style):
    assert share_that_matches(view, style) >= 0.995


@pytest.mark.parametrize("style", [each for each in STYLES if "=" not in each.id])
def test_every_language_compiles(style, tmp_path):
    glslang(style.export("glsl"), tmp_path, "-l")
    compile_hlsl(style.export("hlsl"), tmp_path)
    compile_godot_as_glsl(style.export("godot"), tmp_path)


@pytest.mark.parametrize("style", [each for each in STYLES if "=" not in each.id])
def test_glsl_draws_the_same_picture_of_a_real_model(spot, style):
    assert share_that_matches(spot, style) >= 0.995
