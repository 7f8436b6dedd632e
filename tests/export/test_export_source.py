"""Exported source for single ops, random graphs and awkward shaders."""

import itertools
import re

import numpy as np
import pytest

import inkcast as ink
from export.gpu import compile_godot_as_glsl, compile_hlsl, glslang, run_glsl
from expr.reference import OPS, expected
from inkcast import sl
from inkcast._core import expr as native
from inkcast.io.images import read_image
from inkcast.shading.inputs import INPUTS

ARITY = native.elementwise_ops()
VECTORS = ("normal", "view", "position")
LANGUAGES = ("glsl", "hlsl", "godot")


def compile_all(style, folder):
    glslang(style.export("glsl"), folder, "-l")
    compile_hlsl(style.export("hlsl"), folder)
    compile_godot_as_glsl(style.export("godot"), folder)


def of_op(op, narrow):
    """The op on vectors, but for the operands that `narrow` marks."""
    return lambda s: native.apply(
        op,
        [getattr(s, VECTORS[k]).x if n else getattr(s, VECTORS[k]) for k, n in enumerate(narrow)],
    )


@pytest.mark.parametrize("op", ARITY)
def test_each_op_on_the_gpu(op):
    rng = np.random.default_rng(0)
    values = rng.uniform(-2, 2, (3, 2, 200, 3)).astype(np.float32)
    values[:, 1] = rng.choice([-2, -1, 0, 0.5, 1, 2], (3, 200, 3))
    count = ARITY[op]
    for narrow in {
        (False,) * count,
        (True,) * count,
        (True, False, False)[:count],
        (False, True, True)[:count],
    }:
        got = run_glsl(
            ink.shader(of_op(op, narrow))().export("glsl"), dict(zip(VECTORS, values, strict=True))
        )
        operands = [v[..., [0, 0, 0]] if n else v for v, n in zip(values, narrow, strict=False)]
        wanted = expected(OPS[op], *operands)
        finite = np.isfinite(wanted)
        np.testing.assert_allclose(got[finite], wanted[finite], rtol=1e-3, atol=5e-4)


def test_each_op_compiles_in_each_language(tmp_path):
    def every(s):
        return sum(
            of_op(op, narrow)(s)
            for op, count in ARITY.items()
            for narrow in itertools.product([False, True], repeat=count)
        )

    compile_all(ink.shader(every)(), tmp_path)


def test_each_input_compiles_in_each_language(tmp_path):
    def every(s):
        groups = (s, s.light, s.camera, s.object, s.scene)
        values = [getattr(g, name) for g in groups for name in dir(type(g)) if name[0] != "_"]
        total = sum(sl.length(each) for each in values if isinstance(each, sl.Expr))
        return total + s.attribute("wear") + s.map("ilm").g + sl.fwidth(s.depth)

    compile_all(ink.shader(every)(), tmp_path)


def random_shader(seed):
    def shader(s):
        rng = np.random.default_rng(seed)
        pool = [s.normal, s.view, s.position, sl.vec3(0, 1, 0.5), sl.vec3(s.view.x, 0, 0)]
        steps = [
            lambda a, b: a + b,
            lambda a, b: a - (b - a.y),
            lambda a, b: sl.sin(a * b),
            lambda a, b: -a / (2 + abs(b)),
            lambda a, b: sl.vec3(sl.cos(sl.dot(a, b))),
            lambda a, b: sl.vec3(a.zx, sl.length(b.xy)),
            lambda a, b: sl.vec3(a.x, a.x * b.y, a.x * b.y + b.z),
            lambda a, b: sl.normalize(sl.cross(a, b) * 0.1 + (0, 0, 3)),
            lambda a, b: sl.mix(a, b, sl.saturate(a.z)),
            lambda a, b: sl.max(a.y, b),
        ]
        for _ in range(20):
            pool.append(rng.choice(steps)(pool[-rng.integers(1, 4)], pool[rng.integers(len(pool))]))
        return pool[-1] + pool[-2] + s.normal

    return shader


@pytest.mark.parametrize("seed", range(25))
def test_regrouping_keeps_the_value_of_a_random_graph(seed):
    values = dict(zip(VECTORS, np.random.default_rng(0).uniform(-1, 1, (3, 64, 3)), strict=True))
    source = ink.shader(random_shader(seed))().export("glsl")
    got = run_glsl(source, {key: each[None] for key, each in values.items()})[0]
    wanted = native.evaluate(random_shader(seed)(INPUTS), 64, values)
    np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-3)


def test_a_sum_over_lights_may_use_another():
    @ink.shader
    def shares(s):
        total = s.sum_lights(lambda light: light.attenuation * light.shadow)
        return s.light.color + s.sum_lights(
            lambda light: light.color * (light.attenuation * light.shadow) / total
        )

    rng = np.random.default_rng(0)
    sizes = {"direction": 3, "color": 3, "attenuation": 1, "shadow": 1}
    lights = [{key: rng.uniform(0.1, 1, (2, 2, n)) for key, n in sizes.items()} for _ in range(3)]
    weights = [light["attenuation"] * light["shadow"] for light in lights]
    mean = sum(w * light["color"] for w, light in zip(weights, lights, strict=True)) / sum(weights)
    got = run_glsl(shares().export("glsl"), {}, lights)
    np.testing.assert_allclose(got, lights[0]["color"] + mean, rtol=1e-5)


@ink.shader
def tone(s, *, edge=ink.param(0.3, (-1, 1), "Where light begins."), shade="#445577"):
    facing = sl.dot(s.normal, sl.normalize(s.view + s.position))
    return s.albedo * sl.mix(shade, 1.0, sl.step(edge, facing)) + facing


def test_source_is_vector_valued_with_shared_terms_named_once():
    source = tone().export("glsl")
    assert "// Where light begins.\nuniform float u_edge = 0.3;" in source
    assert source.count("dot(normal, unit3(view + position))") == 1
    assert "albedo * mix(u_shade, vec3(1.0), step(u_edge, dot_1))" in source
    assert not re.search(r"\.[xyz]\b", source)


def test_a_component_that_is_one_does_not_split_its_vector():
    style = ink.shader(lambda s: s.depth * s.occlusion * sl.vec3(0.25, 0.5, 1))()
    assert "return depth * occlusion * vec3(0.25, 0.5, 1.0);" in style.export("glsl")


def test_uniforms_can_be_set():
    inputs = {key: np.ones((1, 1, 3)) * (0, 0, 1) for key in VECTORS} | {
        "albedo": np.ones((1, 1, 3))
    }
    got = run_glsl(tone().export("glsl"), inputs, uniforms={"u_edge": 2, "u_shade": (1, 2, 3)})
    np.testing.assert_allclose(got[0, 0], (2, 3, 4), rtol=1e-5)


def test_users_text_stays_text(tmp_path):
    doc = "one\n#error two\r#error three\u2028*/ /* naïve ??/\n\\"

    def shader(s, *, float=ink.param(0.25, doc=doc), größe=0.5, gr__e=1.0, _=2.0):  # fmt: skip
        named = s.attribute("a b") + s.attribute("a-b") + s.attribute(doc)
        return s.normal * float + größe + gr__e + _ + named

    shader.__doc__ = doc
    style = ink.shader(shader)(name="void main() {}\n#error")
    compile_all(style, tmp_path)
    for language in LANGUAGES:
        source = style.export(language)
        assert source.isascii()
        assert all(
            line.strip().startswith("//") for line in source.splitlines() if "#error" in line
        )
    source = style.export("glsl")
    inputs = {each.key: np.ones((1, 1, each.size)) for each in source.inputs}
    np.testing.assert_allclose(run_glsl(source, inputs), 6.75)


@pytest.mark.parametrize("language", LANGUAGES)
def test_textures_and_long_ramps_are_saved_beside_the_source(language, tmp_path):
    paint = np.random.default_rng(0).integers(0, 256, (4, 8, 4), np.uint8)
    style = ink.styles.ramp(ramp="viridis", color=ink.Texture(paint))
    source = style.export(language)
    written = source.save(tmp_path / f"style{source.suffix}")
    assert {path.name for path in written[1:]} == {"style_t_ramp.exr", "style_t_color.png"}
    assert written[0].read_text() == source
    np.testing.assert_array_equal(read_image(tmp_path / "style_t_color.png"), paint)
    table = style.params["ramp"].table.pixels
    np.testing.assert_array_equal(read_image(tmp_path / "style_t_ramp.exr"), table)
    compile_all(style, tmp_path)


def test_a_scene_gives_the_size_of_an_attribute():
    style = ink.shader(lambda s: s.attribute("tint").bgr)()
    mesh = ink.shapes.cube()
    mesh.attach("tint", np.ones((len(mesh.vertices), 3)))
    assert "vec3 attribute_tint" in style.export("glsl", scene=mesh)


def test_what_has_no_counterpart_is_refused_by_name():
    style = ink.styles.toon() + ink.outlines.hull() + ink.effects.bloom()
    with pytest.raises(ValueError, match=r"hull .*bloom .*omit=\['hull', 'bloom'\]"):
        style.export("glsl")
    assert "Layers left out: hull, bloom." in style.export("glsl", omit=["hull", "bloom"])
    mirrored = ink.Texture(np.ones((2, 2)), wrap="mirror")
    for call, message in [
        (lambda: style.export("glsl", omit="hul"), "did you mean 'hull'"),
        (lambda: style.export("gsls"), "did you mean 'glsl'"),
        (lambda: ink.outlines.view().export("glsl"), "no surface"),
        (lambda: ink.styles.per_material({"hair": tone()}).export("glsl"), "'hair'"),
        (lambda: ink.styles.blinn_phong(highlight="per_vertex").export("hlsl"), "per_vertex"),
        (lambda: ink.styles.toon(color=mirrored).export("godot"), "t_color has wrap"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_occlusion_becomes_a_documented_input():
    style = ink.shader(lambda s: s.albedo * s.occlusion)()
    for language in LANGUAGES:
        assert "Ray-traced ambient occlusion" in style.export(language)
    assert "uniform float input_occlusion = 1.0;" in style.export("godot")
