"""Users' shaders: their mistakes, their parameters and their storage."""

import copy
import json
import math
import pickle

import numpy as np
import pytest

import inkcast as ink
from inkcast import sl
from inkcast._core import expr as native
from inkcast.scene.native import native_texture
from inkcast.shading.compile import graphs_of

STRIPES = ink.Texture(np.linspace(0, 1, 12).reshape(2, 2, 3))


@ink.shader
def tone(s, *, edge=0.3, shade="#445577", axis=(0.0, 1.0, 0.0), steps=2, invert=False):
    lit = sl.floor(sl.linstep(edge, 1, sl.dot(s.normal, axis)) * steps) / steps
    return sl.mix(shade, sl.texture(STRIPES, s.uv, width=0).rgb, 1 - lit if invert else lit)


@ink.layer("coat")
def glaze(s, under, *, edge=0.5, tint=(1.0, 0.5, 0.25)):
    return (
        sl.mix(under, tint, edge * s.uv.x)
        * sl.texture(STRIPES.replace(wrap="clamp"), s.uv, width=0).g
    )


def colors_of(style):
    graphs = graphs_of(style.layers)
    rng = np.random.default_rng(0)
    inputs = {"normal": rng.uniform(-1, 1, (64, 3)), "uv": rng.uniform(-1, 2, (64, 2))}
    params = {at.key: at.layer.values[at.name].numbers for at in style.places()}
    textures = {name: native_texture(*each) for name, each in graphs.textures.items()}
    return native.evaluate(graphs.color, 64, inputs, params, textures)


@pytest.mark.parametrize(
    ("body", "error", "advice"),
    [
        (lambda s: 1 if s.depth > 2 else 0, TypeError, "sl.where"),
        (lambda s: max(s.depth, 0), TypeError, "sl.max"),
        (lambda s: 0 < s.depth < 1, TypeError, "&"),
        (lambda s: math.sin(s.depth), TypeError, "ink.sl's functions"),
        (lambda s: np.clip(s.depth, 0, 1), TypeError, "ink.sl's functions"),
        (lambda s: s.normal + s.uv, ValueError, "a vec3 with a vec2"),
        (lambda s: s.uv, ValueError, "must be a vec3, not a vec2"),
        (lambda s: sl.cross(s.uv, s.normal), ValueError, "cross's first vector"),
        (lambda s: sl.vec3(s.uv), ValueError, "sl.vec3 takes"),
        (lambda s: sl.vec4(s.normal, s.uv), ValueError, "not 5"),
        (lambda s: s.uv.z, AttributeError, "a vec2 has no .z"),
        (lambda s: s.uv[2], IndexError, "only 2"),
        (lambda s: s.normals, AttributeError, "did you mean 'normal'"),
        (lambda s: s.light.dir, AttributeError, "s.light.dir.*direction"),
        (lambda s: s.albedo * (255, 0, 0), ValueError, "ink.srgb"),
        (lambda s: s.albedo * "rde", ValueError, "'rde' is not a colour"),
        (lambda s: s.albedo * STRIPES, TypeError, "sl.texture"),
        (lambda s: s.albedo * None, TypeError, "got None"),
        (lambda s: s.albedo * math.nan, ValueError, "NaN"),
        (lambda s: None, TypeError, "returned nothing"),
    ],
)
def test_a_mistake_is_explained(body, error, advice):
    with pytest.raises(error, match=advice):
        graphs_of(ink.shader(body)().layers)


def test_layers_stack_in_drawing_order():
    style = glaze() + tone() + glaze(edge=0.1)
    assert [layer.name for layer in style.layers] == ["tone", "glaze", "glaze2"]
    with pytest.raises(ValueError, match="one surface"):
        style + tone()
    with pytest.raises(TypeError, match=r"glaze\(\)"):
        tone() + glaze


def test_params_and_replace():
    assert tone(edge=0.1).params["edge"] == 0.1
    style = tone() + glaze()
    changed = style.replace({"glaze.edge": 0.9}, shade="red")
    assert (changed.params["glaze.edge"], changed.params["tone.edge"]) == (0.9, 0.3)
    assert (changed.params["shade"], style.params["shade"]) == ("red", "#445577")
    np.testing.assert_array_equal(
        colors_of(changed), colors_of(tone(shade="red") + glaze(edge=0.9))
    )
    for changes, advice in [
        ({"edge": 0}, "'tone.edge' or 'glaze.edge'"),
        ({"shad": 0}, "did you mean 'shade'"),
        ({"tone.edge": "high"}, "tone.edge must be a finite number"),
        ({"axis": (1, 2)}, "must be 3 numbers"),
    ]:
        with pytest.raises(ValueError, match=advice):
            style.replace(changes)


def test_a_new_number_traces_nothing_and_a_new_mode_does():
    style = tone()
    graphs = graphs_of(style.layers)
    assert graphs_of(style.replace(edge=0.9, shade="red").layers) is graphs
    assert graphs_of(style.replace(invert=True).layers) is not graphs


def through_json(style):
    return ink.Style.from_dict(json.loads(json.dumps(style.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("restore", [through_json, lambda style: pickle.loads(pickle.dumps(style))])
@pytest.mark.parametrize(
    "style",
    [
        tone(),
        tone(edge=-0.2, steps=5, invert=True, name="mine") + glaze(tint="teal"),
        tone(edge=lambda s: s.uv.x) + glaze() + glaze(edge=0.1),
    ],
)
def test_round_trip(style, restore):
    stored = restore(style)
    assert stored == style
    assert restore(stored) == style
    np.testing.assert_array_equal(colors_of(stored), colors_of(style))
    changes = {"shade": "orange", "axis": (1, 0, 0)}
    np.testing.assert_array_equal(*(colors_of(each.replace(changes)) for each in (stored, style)))


def test_what_a_stored_graph_has_built_in_cannot_change():
    with pytest.raises(ValueError, match="steps is built into"):
        through_json(tone()).replace(steps=3)


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(ValueError, match="format version 2"):
        ink.Style.from_dict({**tone().to_dict(), "version": 2})


def test_a_stored_name_imports_nothing():
    data = {"version": 1, "layers": [{"type": "os.getcwd", "name": "x", "params": {}}]}
    with pytest.raises(ValueError, match=r"no layer 'os\.getcwd'"):
        ink.Style.from_dict(data)


def places_in(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


def test_a_damaged_dict_is_refused_with_a_value_error():
    whole = (tone() + glaze()).to_dict()
    rng = np.random.default_rng(0)
    junk = [None, -1, 10**6, 10**400, 0.5, "junk", [], {}, [[]], {"a": 1, "b": 2}]
    refused = 0
    for _ in range(600):
        data = copy.deepcopy(whole)
        places = list(places_in(data))
        holder, key = places[rng.integers(len(places))]
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = junk[rng.integers(len(junk))]
        try:
            colors_of(ink.Style.from_dict(data))
        except ValueError:
            refused += 1
    assert refused > 400


@pytest.mark.parametrize(
    "row",
    [
        ["add", [0, 99], "", 0, 0],
        ["sin", [], "", 0, 0],
        ["nonsense", [], "", 0, 0],
        ["channel", [0], "", 0, 0],
        ["input", [], "normal", 7, 0],
        ["const", [], "", 0, "nan"],
    ],
)
def test_a_broken_graph_is_refused_when_read(row):
    data = tone().to_dict()
    data["layers"][0]["type"]["graph"]["nodes"][1] = row
    with pytest.raises(ValueError, match="damaged"):
        ink.Style.from_dict(data)


def test_a_stored_graph_cannot_read_the_renderers_tables():
    data = tone().to_dict()
    graph = data["layers"][0]["type"]["graph"]
    graph["nodes"] = [
        ["const", [], "", 0, 1],
        ["gather", [0], "t", 0, 0],
        ["channel", [1], "", 0, 0],
    ]
    graph["outputs"] = [2]
    with pytest.raises(ValueError, match="gather"):
        ink.Style.from_dict(data)
