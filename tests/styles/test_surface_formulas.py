"""Each surface style against a float64 statement of its formula, on a sphere."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

import inkcast as ink
from inkcast import styles

K_D = np.array([0.6, 0.35, 0.15])
EMISSION = np.array([0.02, 0.0, 0.03])
EYE = np.array([0.0, 0.0, 4.0])
UP = np.array([0.0, 1.0, 0.0])
# (direction, colour) of each sun, and the ambient colour.
RIGS = {
    "one": ([((1, 1, 1), (1, 1, 1))], (0, 0, 0)),
    "coloured": (
        [((-1, 0.5, 0.3), (0.7, 0.4, 0.2)), ((1, 0, -2), (0.1, 0.3, 0.5))],
        (0.1, 0.05, 0.2),
    ),
}
SHADE, TINT = np.array([0.2, 0.1, 0.4]), np.array([0.9, 0.7, 0.5])
STOPS, STOP_COLORS = [0.1, 0.55, 0.9], np.array([[0.1, 0, 0.2], [0.5, 0.3, 0.3], [0.6, 0.6, 0.5]])
RAMP = ink.Ramp(zip(STOPS, STOP_COLORS, strict=True))
# Red rises to the right and green upwards, so a lookup returns its own coordinates.
_CENTRES = (np.arange(256) + 0.5) / 256
COORDINATES = np.stack([*np.meshgrid(_CENTRES, _CENTRES[::-1]), np.full((256, 256), 0.5)], -1)


def dot(a, b):
    return np.sum(a * b, axis=-1, keepdims=True)


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def sat(x):
    return np.clip(x, 0, 1)


def mix(a, b, t):
    return a + (b - a) * t


def smoothstep(a, b, x):
    t = sat((x - a) / (b - a))
    return t * t * (3 - 2 * t)


def blend(x, stops=STOPS, colors=STOP_COLORS):
    return np.concatenate([np.interp(x, stops, channel) for channel in colors.T], -1)


def looked_up(u, v):
    inside = np.clip(np.concatenate([u, v], -1), _CENTRES[0], _CENTRES[-1])
    return np.concatenate([inside, np.full_like(u, 0.5)], -1)


def from_srgb(value):
    return ((np.asarray(value) + 0.055) / 1.055) ** 2.4


def matte(g, term):
    """k_d (ambient + the sum of each light's colour times `term`)."""
    return K_D * (g.ambient + g.sum(term))


def wrapped(light):
    return sat((light.nl + 0.5) / 1.5)


def shiny(g, lobe, k_s=0.5):
    return matte(g, lambda i: sat(i.nl)) + k_s * g.sum(lambda i: lobe(i) * (i.nl > 0))


def gooch(g, blue=0.4, yellow=0.4, alpha=0.2, beta=0.6, specular=0):
    cool, warm = (0, 0, blue) + alpha * K_D, (yellow, yellow, 0) + beta * K_D
    shine = g.sum(lambda i: specular * sat(i.vr) ** 32 * (i.nl > 0))
    return np.maximum(cool + g.sum(lambda i: (warm - cool) * (1 + i.nl) / 2) + shine, 0)


def toon(g, thresholds, tones, specular, exponent, rim):
    def term(i):
        band = np.searchsorted(thresholds, i.nl)
        highlight = (band > 0) & (sat(i.nh) ** exponent > 0.5)
        return K_D * np.asarray(tones)[band[:, 0]] + specular * highlight + rim * (1 - g.nv > 0.72)

    return K_D * g.ambient + g.sum(term)


def xtoon(g, detail):
    return matte(g, lambda i: looked_up(sat(i.nl), detail(i)))


def in_focus(z, focus=3.3, near=0.05, ratio=4):
    front = 1 - np.log(z / (focus - near)) / np.log((focus - ratio * near) / (focus - near))
    back = np.log(z / (focus + ratio * near)) / np.log((focus + near) / (focus + ratio * near))
    return sat(np.where(z < focus, front, back))


def rim_toon(g, ramp, signed=False):
    def term(i):
        f = 1 - sat(g.nv)
        side = f**8 >= np.clip(1.7 - 4 * i.nl + dot(i.l, g.v), 0.2, 1.1)
        back = f**3 >= 1.01 - 2.3 * sat(-i.l[2] - 0.6)
        tone = ramp(((i.nl if signed else sat(i.nl)) + 1) / 2)
        return (K_D + side + back) * (tone + sat(i.nl) + 0.25 * sat(i.nh) ** 64 * (i.nl > 0))

    return K_D * g.ambient + g.sum(term)


def hard_ramp(x):
    return from_srgb([0.3679, 0.7075, 1])[np.searchsorted([0.0882, 0.6529], x)]


def soft_ramp(x):
    greys = from_srgb([0.3679, 0.6722, 0.7075, 0.9430, 1])
    return np.interp(x, [0.0882, 0.1235, 0.6529, 0.6882, 1], greys)


CUBE = np.random.default_rng(0).uniform(0.2, 2, (3, 2, 3))
CUBE_NAMES = [f"cube_{side}" for side in ("right", "left", "up", "down", "front", "back")]


def tf2(g):
    def cube(n):
        sides = (CUBE[axis][(n[:, axis] < 0).astype(int)] for axis in range(3))
        return g.ambient * sum(n[:, [axis]] ** 2 * side for axis, side in enumerate(sides))

    def shine(i):
        return np.maximum(0.5 * sat(i.vr) ** 20, f_r * 3 * sat(i.vr) ** 2) * (i.nl > 0)

    f_r = (1 - sat(g.nv)) ** 4
    diffuse = cube(g.n) + g.sum(lambda i: 2 * blend((i.nl + 1) / 2))
    return K_D * diffuse + 0.3 * g.sum(shine) + sat(dot(g.n, UP)) * f_r * 3 * cube(g.v)


def xrd(g, r, green, b, a):
    def term(i):
        return mix(SHADE, 1, (i.nl + 1) * green > 0.5) + 2 * r * (i.vr >= 1 - b) * (i.nl > 0)

    return a * matte(g, term)


ANIME = {"shade1": TINT, "shade2": SHADE, "step1": 0.7, "feather1": 0.1, "step2": 0.4}
ANIME |= {"feather2": 0.2, "rim": 0.3, "rim_edge": 0.6, "rim_color": TINT}


def anime(g, hair=0, fill=0):
    def lobe(i, exponent, shift):
        c = dot(unit(unit(UP - dot(UP, g.n) * g.n) + (shift + 0.6 - 0.5) * g.n), i.h)
        return smoothstep(-1, 0, c) * (1 - c * c) ** (exponent / 2)

    def term(i):
        h = (i.nl + 1) / 2
        m1, m2 = sat(1 - (h - 0.7 + 0.1) / 0.1), sat(1 - (h - 0.4 + 0.2) / 0.2)
        sheen = (lobe(i, 80, -0.2) > 0.5) + K_D * lobe(i, 10, -0.05)
        rim = 0.3 * TINT * m1 * (1 - g.nv > 0.6)
        return mix(K_D, mix(K_D * TINT, K_D * SHADE, m2), m1) + rim + hair * (1 - m1) * sheen

    return g.sum(term) + K_D * (g.ambient + fill * sat(g.nv) * smoothstep(0, 0.5, g.n[:, 2:]))


def sphere_map(g):
    x = unit(g.v[:, [2, 1, 0]] * (1, 0, -1))
    return looked_up(0.495 * dot(x, g.n) + 0.5, 0.495 * dot(np.cross(g.v, x), g.n) + 0.5)


MTOON = {"shade_color": SHADE, "shade_map": TINT, "shift": 0.2, "shift_map": 0.5, "rim_map": TINT}
MTOON |= {"shift_scale": -0.2, "rim_color": SHADE, "rim_power": 3, "rim_lift": 0.1}
MTOON |= {"matcap": COORDINATES, "matcap_color": 0.2, "rim_lighting": 0.7}


def mtoon(g, lit):
    rim = (0.2 * sphere_map(g) + SHADE * sat(1 - g.nv + 0.1) ** 3) * TINT
    direct = g.sum(lambda i: mix(SHADE * TINT, K_D, lit(i.nl + 0.1)))
    return direct + K_D * g.ambient + rim * mix(1, g.ambient + g.sum(lambda i: 1), 0.7)


def flat(*values):
    return ink.Texture(np.full((2, 2, len(values)), values))


CASES = {
    "lambert": (styles.lambert(), lambda g: matte(g, lambda i: sat(i.nl))),
    "wrap": (styles.lambert(mode="wrap", wrap=0.5), lambda g: matte(g, wrapped)),
    "half": (styles.lambert(mode="half"), lambda g: matte(g, lambda i: ((i.nl + 1) / 2) ** 2)),
    "wrap, clamped first": (
        styles.lambert(mode="wrap", clamp_first=True),
        lambda g: matte(g, lambda i: (sat(i.nl) + 1) / 2),
    ),
    "half, clamped first": (
        styles.lambert(mode="half", clamp_first=True),
        lambda g: matte(g, lambda i: ((sat(i.nl) + 1) / 2) ** 2),
    ),
    "blinn": (styles.blinn_phong(), lambda g: shiny(g, lambda i: sat(i.nh) ** 48)),
    "blinn, wrapped": (
        styles.blinn_phong(mode="wrap", wrap=0.5, exponent=2),
        lambda g: matte(g, wrapped) + g.sum(lambda i: 0.5 * sat(i.nh) ** 2 * (i.nl > 0)),
    ),
    "phong": (
        styles.blinn_phong(highlight="phong", exponent=9, tint_specular=True),
        lambda g: shiny(g, lambda i: sat(i.vr) ** 9, 0.5 * K_D),
    ),
    "smoothness": (
        styles.blinn_phong(smoothness=0.3),
        lambda g: shiny(g, lambda i: sat(i.nh) ** 16),
    ),
    "an atlas of maps": (
        styles.blinn_phong(
            gloss=flat(0.1, 0.25, 0.8).channel("g"),
            strength=flat(0.1, 0.25, 0.8).channel("b"),
            specular=flat(*TINT),
        ),
        lambda g: shiny(g, lambda i: sat(i.nh) ** 32, 0.8 * TINT),
    ),
    "gooch": (styles.gooch(), gooch),
    "gooch's second set": (
        styles.gooch(blue=0.55, yellow=0.3, alpha=0.25, beta=0.5, specular=0.4),
        lambda g: gooch(g, 0.55, 0.3, 0.25, 0.5, 0.4),
    ),
    "two_tone": (
        styles.two_tone(edge=-0.3, softness=0.5, shade_color=SHADE, light_color=TINT),
        lambda g: matte(g, lambda i: mix(SHADE, TINT, smoothstep(-0.3, 0.2, i.nl))),
    ),
    "palette": (
        styles.ramp(ramp=RAMP),
        lambda g: K_D * (0.1 * g.ambient + g.sum(lambda i: blend((i.nl + 1) / 2))),
    ),
    "plain step": (
        styles.ramp(ramp=ink.Ramp({0: 0.2, 0.3: 1}, "constant"), input="clamped", gi_power=1),
        lambda g: matte(g, lambda i: np.where(i.nl > 0.3, 1, 0.2)),
    ),
    "bright on the left": (
        styles.ramp(ramp=RAMP.reversed(), input="clamped", gi_power=1),
        lambda g: matte(g, lambda i: blend(1 - sat(i.nl))),
    ),
    "toon": (
        styles.toon(
            thresholds=(0.15, 0.6),
            tones=(0.2, 0.55, 1),
            exponent=60,
            specular=0.6,
            rim=0.25,
            rim_edge=0.72,
        ),
        lambda g: toon(g, (0.15, 0.6), [[0.2], [0.55], [1]], 0.6, 60, 0.25),
    ),
    "toon's bands": (
        styles.toon(bands=5, edge=0.2, shade_color=SHADE, specular=0, rim=0),
        lambda g: toon(g, (0.2, 0.4, 0.6, 0.8), np.linspace(SHADE, 1, 5), 0, 1, 0),
    ),
    "xtoon's orientation": (
        styles.xtoon(table=COORDINATES, power=2),
        lambda g: xtoon(g, lambda i: g.nv**2),
    ),
    "xtoon's depth": (
        styles.xtoon(detail="depth", table=COORDINATES, near=3.1, ratio=1.15),
        lambda g: xtoon(g, lambda i: 1 - np.log(g.depth / 3.1) / np.log(1.15)),
    ),
    "xtoon's focus": (
        styles.xtoon(detail="focus", table=COORDINATES, focus=3.3, near=0.05, ratio=4),
        lambda g: xtoon(g, lambda i: in_focus(g.depth)),
    ),
    "xtoon's highlight": (
        styles.xtoon(detail="highlight", table=COORDINATES, shininess=3),
        lambda g: xtoon(g, lambda i: sat(i.vr) ** 3 * (i.nl > 0)),
    ),
    "rim_toon": (styles.rim_toon(dabs=flat(0.25)), lambda g: rim_toon(g, hard_ramp)),
    "rim_toon, soft and signed": (
        styles.rim_toon(dabs=flat(0.25), soft=True, signed=True),
        lambda g: rim_toon(g, soft_ramp, signed=True),
    ),
    "tf2": (
        styles.tf2(
            ramp=RAMP,
            specular=0.3,
            exponent=20,
            specular_fresnel=0.5,
            rim=3,
            rim_exponent=2,
            **dict(zip(CUBE_NAMES, CUBE.reshape(6, 3), strict=True)),
        ),
        tf2,
    ),
    "xrd": (
        styles.xrd(tint=SHADE, highlight=0.2, highlight_size=0.1, strength=2),
        lambda g: xrd(g, 0.2, 0.5, 0.1, 1),
    ),
    "xrd's map": (
        styles.xrd(tint=SHADE, ilm=flat(0.25, 0.375, 0.125, 0.75), strength=2),
        lambda g: xrd(g, 0.25, 0.375, 0.125, 0.75),
    ),
    "anime": (styles.anime(**ANIME), anime),
    "anime's hair and fill": (
        styles.anime(**ANIME, hair=0.3, hair_exponent=80, hair_shift=-0.2, hair_map=0.6, fill=0.2),
        lambda g: anime(g, 0.3, 0.2),
    ),
    "mtoon": (styles.mtoon(**MTOON, toony=0.6), lambda g: mtoon(g, lambda x: sat((x + 0.4) / 0.8))),
    "mtoon's step": (styles.mtoon(**MTOON, toony=1), lambda g: mtoon(g, lambda x: x > 0)),
    "matcap": (
        styles.matcap(image=COORDINATES),
        lambda g: sphere_map(g) * matte(g, lambda i: 1),
    ),
}


def geometry(normal, position, rig):
    suns, ambient = rig
    g = SimpleNamespace(n=normal, v=unit(EYE - position), ambient=np.array(ambient, float))
    g.nv, g.depth = dot(g.n, g.v), EYE[2] - position[:, 2:]

    def light(direction):
        i = SimpleNamespace(l=unit(np.array(direction, float)))
        i.h, i.nl = unit(i.l + g.v), dot(g.n, i.l)
        i.nh, i.vr = dot(g.n, i.h), dot(g.v, 2 * i.nl * g.n - i.l)
        return i

    g.sum = lambda term: sum(np.array(color) * term(light(to)) for to, color in suns)
    return g


@functools.cache
def sphere_view():
    ball = ink.shapes.sphere(material=ink.Material(K_D, emission=EMISSION))
    return ink.trace(ball, camera=ink.Camera.look_at(EYE, (0, 0, 0)), size=96, samples=1)


def as_bytes(linear):
    x = sat(linear)
    return 255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize("case", CASES)
def test_a_style_follows_its_formula(case, rig):
    (style, formula), (suns, ambient), view = CASES[case], RIGS[rig], sphere_view()
    mask = view["mask"] > 0
    normal, position = (view[name][mask].astype(float) for name in ("normal", "position"))
    lights = [*(ink.Sun(to, color) for to, color in suns), ink.Ambient(ambient)]

    def expected(nudge):
        return as_bytes(formula(geometry(unit(normal + nudge), position, RIGS[rig])) + EMISSION)

    wanted = expected(0)
    # A sample on a hard edge may fall on either side, as textures hold about four digits.
    nudges = 2e-4 * np.vstack([np.eye(3), -np.eye(3)])
    steady = np.all([np.abs(expected(nudge) - wanted).max(-1) < 0.5 for nudge in nudges], axis=0)
    assert steady.mean() > 0.99
    drawn = np.asarray(view.shade(style, lights=lights))[mask][:, :3]
    assert np.abs(drawn - wanted)[steady].max() <= 1


def test_unlit_ignores_lights_and_emission():
    view = sphere_view()
    drawn = np.asarray(view.shade(styles.unlit(), lights=ink.Sun((0, 0, -1), "red")))
    assert np.abs(drawn[view["mask"] > 0][:, :3] - as_bytes(K_D)).max() <= 1


def test_a_halfway_vector_from_the_corners_errs_only_on_a_coarse_mesh():
    def error(mesh):
        view = ink.trace(mesh, camera=ink.Camera.look_at((0, 2, 2), (0, 0, 0)), size=48, samples=1)
        exact, rough = (
            view.shade(styles.blinn_phong(highlight=kind), lights=ink.Sun((0, 1, -1))).linear
            for kind in ("blinn", "per_vertex")
        )
        return np.abs(exact - rough).max()

    assert error(ink.shapes.sphere()) < 0.01
    assert error(ink.shapes.cube()) > 0.3
