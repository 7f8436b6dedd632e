"""A spatial shader for Godot 4."""

from __future__ import annotations

from inkcast.exporting import parts
from inkcast.exporting.body import Body
from inkcast.exporting.interface import Interface, Sampler, Uniform
from inkcast.exporting.language import Language, literal, type_of

# Godot's v runs down an image.
LANGUAGE = Language(
    ".gdshader", calls={"read": "textureLod({name}, vec2(0.0, 1.0) + vec2(1.0, -1.0) * ({0}), {1})"}
)


def _world(direction: str) -> str:
    return f"normalize((INV_VIEW_MATRIX * vec4({direction}, 0.0)).xyz)"


# What fragment() knows. Every other input becomes a uniform.
_FRAGMENT = {
    "normal": _world("NORMAL"),
    "face_normal": _world("faceforward(facet, -VIEW, facet)"),
    "front_facing": "FRONT_FACING ? 1.0 : 0.0",
    "view": _world("VIEW"),
    "position": "(INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz",
    "depth": "-VERTEX.z",
    "uv": "vec2(UV.x, 1.0 - UV.y)",
    "attribute.uv1": "vec2(UV2.x, 1.0 - UV2.y)",
    "tangent": _world("TANGENT"),
    "bitangent": _world("BINORMAL"),
    "albedo": "albedo_color * texture(albedo_texture, UV).rgb * COLOR.rgb",
    "color": "COLOR",
    "pixel": "FRAGCOORD.xy",
    "pixel_size": "2.0 * (PROJECTION_MATRIX * vec4(VERTEX, 1.0)).w\n"
    "        / abs(PROJECTION_MATRIX[1].y * VIEWPORT_SIZE.y)",
}
# What light() knows.
_LIGHT = {
    "resolution": "VIEWPORT_SIZE",
    "light.direction": _world("LIGHT"),
    "light.color": "LIGHT_COLOR / PI",
    "light.attenuation": "1.0",
    "light.shadow": "dot(NORMAL, LIGHT) > 0.0 ? ATTENUATION : 0.0",
    "camera.position": "INV_VIEW_MATRIX[3].xyz",
    "camera.right": "INV_VIEW_MATRIX[0].xyz",
    "camera.up": "INV_VIEW_MATRIX[1].xyz",
    "camera.forward": "-INV_VIEW_MATRIX[2].xyz",
    "object.right": "normalize(MODEL_MATRIX[0].xyz)",
    "object.up": "normalize(MODEL_MATRIX[1].xyz)",
    "object.forward": "normalize(MODEL_MATRIX[2].xyz)",
}


def _uniform(each: Uniform) -> list[str]:
    hint = ""
    if each.range and len(each.value) == 1 and each.range[0] <= each.value[0] <= each.range[1]:
        hint = f" : hint_range({literal(each.range[:1])}, {literal(each.range[1:])})"
    declaration = f"uniform {type_of(len(each.value))} {each.name}{hint} = {literal(each.value)};"
    return [*parts.comment(each.doc), declaration]


def _sampler(each: Sampler) -> list[str]:
    texture = each.texture
    if texture.wrap not in (("repeat", "repeat"), ("clamp", "clamp")):
        raise ValueError(
            f"the texture {each.name} has wrap={texture.wrap}, which cannot be exported: "
            "Godot's shaders either repeat or clamp, in both directions"
        )
    hints = ["source_color"] * (each.srgb and texture.pixels.dtype == "uint8")
    hints += [f"filter_{texture.filter}_mipmap"]
    hints += ["repeat_enable" if texture.wrap[0] == "repeat" else "repeat_disable"]
    declaration = f"uniform sampler2D {each.name} : {', '.join(hints)};"
    return [*parts.comment(parts.sampling(each)), declaration]


def write(name: str, heading: list[str], interface: Interface, body: Body) -> list[str]:
    lines = [
        *heading,
        *parts.comment("It needs exactly one DirectionalLight3D. Colours are in linear light."),
        "shader_type spatial;",
        "render_mode ambient_light_disabled, specular_disabled;",
        "",
        *(line for each in interface.uniforms.values() for line in _uniform(each)),
        *(line for each in interface.textures.values() for line in _sampler(each)),
    ]
    fragment, arguments = ["ALBEDO = vec3(1.0);"], []
    if "albedo" in interface.inputs:
        lines.append("uniform vec3 albedo_color : source_color = vec3(1.0);")
        lines.append("uniform sampler2D albedo_texture : source_color, hint_default_white;")
    if "face_normal" in interface.inputs:
        fragment.append("vec3 facet = cross(dFdx(VERTEX), dFdy(VERTEX));")
    for key, given in interface.inputs.items():
        if key in _LIGHT:
            arguments.append(_LIGHT[key])
        elif key in _FRAGMENT:
            lines.append(f"varying {type_of(given.size)} v_{given.name};")
            fragment.append(f"v_{given.name} = {_FRAGMENT[key]};")
            arguments.append(f"v_{given.name}")
        else:
            lines += parts.comment(f"Godot does not supply this. {given.doc}")
            default = parts.default_of(given)
            lines.append(f"uniform {type_of(given.size)} input_{given.name} = {default};")
            arguments.append(f"input_{given.name}")
    return [
        *lines,
        "",
        *parts.function(name, parts.declared(interface.inputs.values()), body),
        "",
        "void fragment() {",
        *(f"    {line}" for line in fragment),
        "}",
        "",
        "void light() {",
        "    if (LIGHT_IS_DIRECTIONAL) {",
        "        DIFFUSE_LIGHT += " + parts.call(name, arguments).replace("\n", "\n    ") + ";",
        "    }",
        "}",
    ]
