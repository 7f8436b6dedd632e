import math

from inkcast import kernels, sl
from inkcast.scene.texture import Texture
from inkcast.shading.inputs import Inputs, LightInputs
from inkcast.shading.layer import shader
from inkcast.shading.params import param
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo, arriving, object_position


def _strand_offsets(s: Inputs) -> Expr:
    """A stand-in for a shift map: two zigzags round the object's upright axis."""
    p = object_position(s)
    turns = sl.atan2(p.x, p.z) * sl.vec2(23, 37) / math.tau
    return 0.42 + 0.16 * sl.dot(abs(turns - sl.cell(turns) - 0.5), 1)


@shader
def anime(
    s: Inputs,
    *,
    shade1: Expr = param("#cfa9bd", doc="Multiplies k_d in the first shade."),
    shade2: Expr = param("#9486b8", doc="Multiplies k_d in the second."),
    step1: Expr = param(0.6, (0, 1), "The h below which the first shade begins."),
    feather1: Expr = param(0.015, (0, 0.5), "The width of its blend.", limits=(0, None)),
    step2: Expr = param(0.36, (0, 1), "The h below which the second begins."),
    feather2: Expr = param(0.1, (0, 0.5), "The width of its blend.", limits=(0, None)),
    rim: Expr = param(0.22, (0, 1), "The brightness of the rim, which shows in shade."),
    rim_edge: Expr = param(0.68, (0, 1), "The 1 − N·V at which it begins."),
    rim_color: Expr = param("#d6e6ff", doc="Its colour."),
    hair: Expr | None = param(None, (0, 1), "The brightness of a hair highlight.", kind="number"),
    hair_exponent: Expr = param(240.0, (8, 600), "Higher is a thinner band.", limits=(0, None)),
    hair_shift: Expr = param(0.0, (-1, 1), "Moves it along the strands."),
    hair_map: Expr | None = param(
        None, (0, 1), "A shift map, with 0.5 for none. The default is a zigzag.", kind="number"
    ),
    strands: str = param(
        "upright",
        doc="Strands follow the object's +Y, or a UV axis.",
        choices=("upright", "u", "v"),
    ),
    face_map: Texture | None = param(
        None, doc="A face-shadow map, drawn for light from the head's own left.", kind="texture"
    ),
    fill: Expr | None = param(
        None, (0, 1), "The brightness of a face's fill light.", kind="number"
    ),
    forward: Expr = param(
        (0, 0, 1), doc="The way the face looks, in the object's axes.", kind="vector"
    ),
    color: Expr | None = COLOR,
) -> Expr:
    """Television anime: a base colour and two shades, with parts for hair and faces.

        h   = (N·L + 1) / 2, and m_k = sat((step_k − h) / feather_k)
        out = k_d·ambient + Σ E·(k_d·mix(1, mix(shade1, shade2, m₂), m₁)
                                 + rim·rim_color·m₁·[1 − N·V > rim_edge])

    A cast shadow counts as h = 0.5, which is the first shade. `hair` adds two Kajiya-Kay lobes: a
    hard white one, and a broad one of the hair's colour. `face_map` decides m₁ in place of normals
    and shadows. `fill` adds k_d·fill·sat(N·V) where the surface faces forward. Give these to single
    materials with `per_material`.

    Source: after Unity-chan Toon Shader. The formula is from ports.
    """
    k_d = albedo(s, color)
    up = s.object.up
    ahead = sl.normalize(forward.x * s.object.right + forward.y * up + forward.z * s.object.forward)

    def shades(light: LightInputs) -> tuple[Expr, Expr]:
        if face_map is not None:
            at = kernels.face_coordinates(s.uv, light.direction, sl.cross(up, ahead))
            limit = sl.texture(face_map, at, use="data")[0]
            return 1 - kernels.face_shadow(limit, light.direction, ahead, up), Expr(0)
        facing = sl.dot(s.normal, light.direction)
        first = kernels.anime_shade(facing, light.shadow, step1, feather1)
        return first, kernels.anime_shade(facing, light.shadow, step2, feather2)

    def sheen(light: LightInputs) -> Expr:
        upright = sl.normalize(up - sl.dot(up, s.normal) * s.normal)
        along = {"upright": upright, "u": s.tangent, "v": s.bitangent}[strands]
        offsets = _strand_offsets(s) if hair_map is None else hair_map
        frame = along, s.normal, kernels.halfway(light.direction, s.view)
        sharp = kernels.hair_lobe(*frame, hair_exponent, hair_shift, offsets)
        broad = kernels.hair_lobe(*frame, hair_exponent / 8, hair_shift + 0.15, offsets)
        return sl.step(0.5, sharp) + k_d * broad

    def lit(light: LightInputs) -> Expr:
        first, second = shades(light)
        result = k_d * sl.mix(1, sl.mix(shade1, shade2, second), first)
        result += rim * rim_color * (first * kernels.rim(s.normal, s.view, rim_edge))
        if hair is not None:
            result += hair * (1 - first) * sheen(light)
        return arriving(light) * result

    lift = 0 if fill is None else fill * kernels.face_fill(s.normal, s.view, ahead)
    return s.sum_lights(lit) + k_d * (s.ambient + lift) + s.emission
