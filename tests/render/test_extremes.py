"""Numbers at the ends of their range. These mostly give `make sanitize` something to watch."""

import numpy as np
import pytest

import inkcast as ink
from inkcast._core.lines import KINDS

SIDES = [1, 2, 3, 15, 17, 31, 33, 63, 65, 67]
OUTLINES = ["hull", "image", "edges", "hybrid", "stencil", "zbias", "view"]
SURFACES = ["toon", "hatching", "stipple", "halftone", "matcap", "xtoon", "mtoon", "ramp"]
EFFECTS = ["bloom", "kuwahara", "paper", "vignette"]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def wild_scene(rng):
    points = rng.integers(-2, 3, (12, 3)) * 10.0 ** rng.integers(-6, 3, (12, 1))
    texture = ink.Texture(
        rng.integers(0, 256, (*rng.integers(1, 6, 2), 4), np.uint8),
        wrap=pick(rng, ["repeat", "clamp", "mirror"]),
        filter=pick(rng, ["linear", "nearest"]),
    )
    material = ink.Material(texture=texture, alpha_mode=pick(rng, ["opaque", "mask", "blend"]))
    uvs = rng.normal(size=(12, 2)) * pick(rng, [0, 1, 1e10, 1e37])
    soup = ink.Mesh(points, rng.integers(0, 12, (30, 3)), uvs=uvs, material=material)
    scene = ink.Scene([soup, ink.shapes.sphere(8)])
    return scene.add(soup, np.diag([-1, pick(rng, [1, 1e-9, 1e4]), 1]))


def wild_camera(rng):
    return ink.Camera.look_at(
        rng.normal(size=3) * pick(rng, [1e-3, 1, 5, 1e3]),
        rng.normal(size=3),
        fov=pick(rng, [1e-4, 60, 179.9]),
        ortho_height=pick(rng, [None, None, 1e-5, 3, 1e6]),
    )


def wild_size(rng):
    return pick(rng, SIDES), pick(rng, SIDES)


@pytest.mark.parametrize("seed", range(40))
def test_pictures_are_finite(seed):
    rng = np.random.default_rng(seed)
    style = getattr(ink.styles, pick(rng, SURFACES))()
    style += getattr(ink.outlines, pick(rng, OUTLINES))(width=pick(rng, [0, 1e-6, 2, 30]))
    if seed % 2:
        style += getattr(ink.effects, pick(rng, EFFECTS))()
    place = rng.normal(size=3) * pick(rng, [1e-3, 1, 1e4])
    image = ink.render(
        wild_scene(rng),
        style,
        camera=wild_camera(rng),
        lights=pick(rng, [None, ink.Sun(place), ink.PointLight(place)]),
        size=wild_size(rng),
        samples=pick(rng, ["auto", "auto", 1, 3]),
        background=None,
    )
    assert np.isfinite(image.linear).all()


@pytest.mark.parametrize("seed", range(20))
def test_strokes_are_finite(seed):
    rng = np.random.default_rng(seed)
    options = {"camera": wild_camera(rng), "size": wild_size(rng), "hidden": bool(seed % 2)}
    drawing = ink.lines(wild_scene(rng), KINDS, **options)
    assert all(np.isfinite(stroke.points).all() for stroke in drawing.strokes)


@pytest.mark.parametrize("effect", EFFECTS)
@pytest.mark.parametrize("power", [-1, 0, 1])
def test_nan_and_infinity_from_a_shader_leave_the_far_page_alone(effect, power):
    @ink.shader
    def broken(s):
        huge = ink.sl.exp(s.depth * 1e9)
        return huge * power

    camera = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=40)
    options = {"camera": camera, "size": (199, 67)}
    layer = getattr(ink.effects, effect)()
    found = np.asarray(ink.render(ink.shapes.cube(), broken() + layer, **options))
    plain = np.asarray(ink.render(ink.shapes.cube(), ink.styles.unlit() + layer, **options))
    assert np.array_equal(found[:, :10], plain[:, :10])


def factories(module):
    return [getattr(module, name) for name in dir(module) if is_layer(getattr(module, name))]


def is_layer(value):
    return isinstance(value, type(ink.styles.toon))


LAYERS = [*factories(ink.styles), *factories(ink.outlines), *factories(ink.effects)]


@pytest.mark.parametrize("factory", LAYERS, ids=lambda factory: factory.function.__name__)
def test_each_number_at_its_extremes_is_drawn_or_refused_by_name(factory):
    view, layer = ink.trace(ink.shapes.torus(12, 6), size=(19, 13)), factory()
    for name, default in layer.params.items():
        if isinstance(default, bool) or not isinstance(default, int | float):
            continue
        for value in (-1e38, 0, 1e-38, 1e10, 1e38):
            try:
                style = layer.replace({name: value})
            except ValueError as error:
                assert name in str(error)
                continue
            assert (np.asarray(view.shade(style))[..., 3] == 255).all()


@pytest.mark.parametrize("power", [-1, 0, 1])
def test_nan_and_infinity_as_coordinates_and_widths(power):
    texels = np.full((5, 3, 3), 255, np.uint8)

    def wild(s):
        return ink.sl.exp(s.depth * 1e9) * power

    @ink.shader
    def lookup(s):
        return ink.sl.texture(texels, s.uv * wild(s)).rgb

    view = ink.trace(ink.shapes.torus(12, 6), size=(35, 19))
    assert (np.asarray(view.shade(lookup())) == 255).all()
    for outline in (ink.outlines.hull, ink.outlines.edges):
        assert np.isfinite(view.shade(lookup() + outline(width=wild)).linear).all()
