"""Writes gallery.md and its pictures from the styles' own declarations.

    python docs/make_gallery.py ASSETS    the page and its pictures
    python docs/make_gallery.py           the page alone

ASSETS is the folder of real models. Each picture is drawn by running the code printed under it.
"""

import inspect
import re
import sys
from pathlib import Path

import numpy as np

import inkcast as ink

DOCS = Path(__file__).parent
PANEL = 400

SETUP = """\
import numpy as np

import inkcast as ink
from inkcast import effects, kernels, outlines, sl, styles

spot = ink.load(f"{ASSETS}/classic/spot/spot_triangulated.obj").meshes[0]
spot.material = ink.Material(texture=f"{ASSETS}/classic/spot/spot_texture.png")
knight = ink.load(f"{ASSETS}/characters/kaykit/Knight.glb").without("*Shield", "*Sword*")
godette = ink.load(f"{ASSETS}/vrm/Godette_vrm_v4.vrm")
models = [
    (spot, ink.Camera.orbit(212, 12, tight=True)),
    (knight, ink.Camera.orbit(20, 10, tight=True)),
    (godette, ink.Camera.orbit(15, 5, tight=True)),
]
line = outlines.hull(width=1.5, color="#241f31")
pale = lambda s: s.albedo**0.45  # leaves more paper showing on a dark model
side = ink.Sun((-1, 0.6, 0.25), follow_camera=True)


def queue(model, turn):
    # Five copies, two units tall, one behind another. A turn of -1 faces them the other way.
    low, high = model.bounds
    scale = 2 / (high - low)[1] * np.array([turn, 1, turn])
    scene = ink.Scene()
    for k in range(5):
        place = np.diag([*scale, 1])
        place[:3, 3] = (0.4 - 0.95 * k, 0, -2.2 * k) - scale * (low + high) / 2
        scene.add(model, place)
    return scene
"""

NIGHT = 'options = {"background": "#1d2130"}'
QUEUES = """
along = ink.Camera.look_at((-0.1, 1.1, 5.8), (-0.35, 0.1, 0))
models = [(queue(model, turn), along) for model, turn in ((spot, -1), (knight, 1), (godette, 1))]"""
# Each picture's code, by layer. It sets `style`, and may set `options` or other `models`.
EXAMPLES = {
    "unlit": ["style = styles.unlit() + line"],
    "lambert": ["style = styles.lambert()", 'style = styles.lambert(mode="half")'],
    "blinn_phong": ["style = styles.blinn_phong()"],
    "gooch": [
        'style = styles.gooch(specular=0.6) + line\noptions = {"lights": side, "shadows": False}'
    ],
    "xtoon": [
        "style = styles.xtoon() + line",
        'style = styles.xtoon(detail="highlight") + line',
        f'style = styles.xtoon(detail="depth", near=4.5, ratio=2.6){QUEUES}',
        f'style = styles.xtoon(detail="focus", focus=7.7, near=0.8, ratio=3){QUEUES}',
    ],
    "rim_toon": [
        "style = styles.rim_toon() + effects.bloom(threshold=1.6) + effects.tone_map(stops=-0.6)\n"
        'options = {"background": "#1d2130", "lights": [side, ink.Ambient("#55699c")]}',
        "style = styles.rim_toon(soft=True) + effects.bloom() + effects.tone_map()\n"
        "sunset = ink.Sun((0.4, 0.3, -1), '#ffd9a8', follow_camera=True)\n"
        'options = {"background": "#1d2130", "lights": [sunset, ink.Ambient("#39456b")]}',
    ],
    "tf2": [
        f"style = styles.tf2()\n{NIGHT}",
        f'style = styles.tf2()\n{NIGHT} | {{"lights": [side, ink.Ambient(0.2)]}}',
    ],
    "mtoon": [
        "style = styles.mtoon() + line",
        "style = None  # the file's own materials and outlines\n"
        "close = ink.Camera.look_at((0.6, 1.3, 1.2), (0, 1.15, 0))\n"
        "models = [(godette, close), models[2], (godette, ink.Camera.orbit(140, 5, tight=True))]\n"
        + NIGHT,
    ],
    "matcap": ["style = styles.matcap()"],
    "hatching": [
        "style = styles.hatching() + line",
        'style = styles.hatching(direction="screen", color=pale) + line',
        'style = styles.hatching(direction="curvature", color=pale) + line',
    ],
    "halftone": [
        "style = styles.halftone(color=pale) + line",
        "style = styles.halftone(cmyk=True, spacing=4) + line",
    ],
    "stipple": ["style = styles.stipple(color=pale) + line"],
    "exposure": ["style = styles.toon() + line + effects.exposure(stops=-1)"],
    "tone_map": ['style = styles.blinn_phong() + effects.tone_map(curve="aces", stops=1.5)'],
    "grade": [
        "style = styles.toon() + line\n"
        'style += effects.grade(saturation=0.3, temperature=0.9, lift="#2a1c14")'
    ],
    "bloom": [f"style = styles.toon(specular=1, rim=1) + effects.bloom()\n{NIGHT}"],
    "kuwahara": [
        "mottled = lambda s: s.albedo * (0.6 + 0.8 * kernels.value_noise(s.pixel / 4))\n"
        "style = styles.blinn_phong(color=mottled) + effects.kuwahara(radius=6)"
    ],
}

PARTS = {
    "Shaped highlights": """
def ball(**shape):
    @ink.shader
    def shaped(s):
        halfway = kernels.halfway(s.light.direction, s.view)
        spot = kernels.shaped_highlight(halfway, s.normal, s.tangent, epsilon=0.01, **shape)
        return sl.mix(kernels.half_lambert(s.normal @ s.light.direction) * "#3f7fd9", 1, spot)

    return ink.shapes.sphere(material=ink.Material(style=shaped()))


shapes = [
    {"scale": 0.6, "rotate": 30},
    {"translate": (-0.3, 0.2), "square": 0.2},
    {"split": (0.17, 0.17), "square": 0.2},
]
models = [(ball(**shape), ink.Camera.orbit(tight=True)) for shape in shapes]
style = line
""",
    "Hair and fill light": """
is_hair = lambda s: (s.albedo.b > 2 * s.albedo.r) & (s.position.y > 1.05)
style = styles.anime(hair=lambda s: 0.3 * is_hair(s), fill=0.12) + line
eyes = [(-0.7, 1.4, 1), (0.2, 1.3, 1.2), (0.9, 1.5, -0.8)]
models = [(godette, ink.Camera.look_at(eye, (0, 1.2, 0))) for eye in eyes]
""",
    "A style for each object": """
parts = {
    "*Helmet": styles.matcap(color="#f2c879"),
    "*Head": styles.anime(fill=0.3),
    "*Cape": styles.halftone(paper="gold", ink="crimson", color=0.6),
}
style = styles.per_object(parts, default=styles.toon()) + line
models = [(knight, ink.Camera.orbit(turn, 10, tight=True)) for turn in (-20, 60, 150)]
""",
    "A face shadow as the light turns": """
u, v = np.meshgrid(np.linspace(0, 1, 512), np.linspace(1, 0, 512))
nose = np.clip(1 - abs(v - 0.45) / 0.08 - abs(u - 0.48) / 0.04, 0, 1)
face = styles.anime(face_map=np.clip(1.6 * u - 0.3 - 0.6 * nose, 0, 1), color="#ffe0c8")
head = ink.shapes.sphere()
head.uvs = 0.5 + 0.5 * head.vertices[:, :2]
suns = [[ink.Sun((x, 1, z), 0.85), ink.Ambient()] for x, z in ((-1, 0.6), (1, 2), (1, 0.3))]
heads = [head.replace(material=ink.Material(style=face + styles.lit_by(sun))) for sun in suns]
models = [(each, ink.Camera.orbit(tight=True)) for each in heads]
style = line
""",
}

PARTS_INTRO = """## Parts

Shaped highlights are after Anjyo and Hiramitsu 2003, and hair after Kajiya and Kay 1989. Both
formulas are from ports, not from the papers."""

INTRO = f"""\
# Gallery

<!-- Written by docs/make_gallery.py. Edit the styles' declarations or that script. -->

Every surface style and effect, with its formula, its parameters and the code that drew it.
[Styles](styles.md) explains how to stack and vary them.

N is the normal, L points to a light and V to the eye; H = unit(L + V) and R = 2(N·L)N − L. `sat`
clamps to [0, 1], and [p] is 1 where p holds. k_d is the albedo, Σ sums over the lights, and E is a
light's colour times its attenuation. Every style but `unlit` adds the material's emission.

Where a formula does not name `shadow`, a highlight is multiplied by it and N·L becomes
mix(min(N·L, 0), N·L, shadow). A cast shadow then looks like the terminator, and a model that lights
the far side still does.

A source credits a model's origin. Only `mtoon` was checked against its source's own text.

The models are Spot, by Keenan Crane (public domain); the Knight, by Kay Lousberg (CC0); and
Godette, by SirRichard94, adapted to VRM by Lyuma (CC BY 3.0). Each panel is
`ink.render(model, style, camera=camera, size={PANEL}, **options)`, after this:

```py
{SETUP}```
"""


def families():
    """(heading, {name: layer}) for the surfaces, the default first, and for the effects."""
    for heading, module, role in (
        ("Surfaces", ink.styles, "surface"),
        ("Effects", ink.effects, "effect"),
    ):
        found = {k: v for k, v in vars(module).items() if getattr(v, "role", "") == role}
        yield heading, dict(sorted(found.items(), key=lambda item: (item[0] != "toon", item[0])))


def examples(name, factory):
    """(file name, code) of each of a layer's pictures."""
    plain = (
        f"styles.{name}() + line"
        if factory.role == "surface"
        else f"styles.toon() + line + effects.{name}()"
    )
    for k, code in enumerate(EXAMPLES.get(name, [f"style = {plain}"])):
        yield f"images/gallery/{name}{k + 1 if k else ''}.webp", code


def part_examples():
    for title, code in PARTS.items():
        yield title, f"images/gallery/{title.lower().replace(' ', '_')}.webp", code


def cell(text):
    return str(text).replace("|", r"\|")


def parameter_row(name, declared):
    default = declared.default
    shown = "a Ramp" if isinstance(default, ink.Ramp) else f"`{default!r}`"
    span = ", ".join(f"`{choice!r}`" for choice in declared.choices)
    if declared.range:
        span = "{:g} to {:g}".format(*declared.range)
    return f"| `{name}` | {shown} | {span} | {cell(declared.doc)} |"


def figure(title, path, code):
    return f"![{title}]({path})\n\n```py\n{code.strip()}\n```"


def section(name, factory):
    summary, _, rest = inspect.getdoc(factory.function).partition("\n")
    # The formula is the first paragraph after the summary.
    formula, _, notes = rest.strip("\n").partition("\n\n")
    yield f"### {name}\n\n{summary}"
    yield from (figure(name, *example) for example in examples(name, factory))
    yield f"```text\n{inspect.cleandoc(chr(10) + formula)}\n```"
    if notes:
        yield notes
    rows = (parameter_row(*item) for item in factory.declared.items())
    yield "| Parameter | Default | Range | Meaning |\n|---|---|---|---|\n" + "\n".join(rows)


def kernel_row(name, kernel):
    signature, _, meaning = kernel.__doc__.strip().partition("\n\n")
    arguments = re.findall(r"(\w+): [^=,]+?(?: = ([^,)]+))?(?:,|\) ->)", signature)
    listed = ", ".join(f"{key}={value}" if value else key for key, value in arguments)
    return f"| `{name}({listed})` | {cell(meaning)} |"


def page():
    blocks = [INTRO.strip()]
    for heading, layers in families():
        blocks += [f"## {heading}", " · ".join(f"[{name}](#{name})" for name in layers)]
        blocks += [block for item in layers.items() for block in section(*item)]
    blocks.append(PARTS_INTRO)
    blocks += [f"### {example[0]}\n\n{figure(*example)}" for example in part_examples()]
    rows = (kernel_row(k, v) for k, v in vars(ink.kernels).items() if not k.startswith("_"))
    blocks.append("## Kernels\n\nThese are in `ink.kernels`; see [Kernels](kernels.md).")
    blocks.append("| Kernel | Gives |\n|---|---|\n" + "\n".join(rows))
    return "\n\n".join(blocks) + "\n"


def draw(setting, path, code):
    import OpenImageIO as oiio

    names = {**setting, "options": {}}
    exec(code, names)
    panels = [
        ink.render(model, names["style"], camera=camera, size=PANEL, **names["options"])
        for model, camera in names["models"]
    ]
    # inkcast saves WebP without loss, which would make the repository several times larger.
    picture = oiio.ImageBuf(np.ascontiguousarray(np.hstack(panels)[..., :3]))
    picture.specmod().attribute("compression", "webp:90")
    (DOCS / path).parent.mkdir(parents=True, exist_ok=True)
    if not picture.write(str(DOCS / path)):
        raise OSError(picture.geterror())


def main(assets=None):
    (DOCS / "gallery.md").write_text(page(), "utf-8")
    if assets is None:
        return
    setting = {"ASSETS": assets}
    exec(SETUP, setting)
    for _, layers in families():
        for item in layers.items():
            for example in examples(*item):
                draw(setting, *example)
    for _, *example in part_examples():
        draw(setting, *example)


if __name__ == "__main__":
    main(*sys.argv[1:])
