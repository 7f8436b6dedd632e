"""A fragment shader in GLSL 3.30."""

from __future__ import annotations

from inkcast.exporting import parts
from inkcast.exporting.body import Body
from inkcast.exporting.interface import Interface
from inkcast.exporting.language import Language, literal, type_of
from inkcast.shading.inputs import LightInputs

LANGUAGE = Language(
    ".frag",
    loops=True,
    calls={
        "ddy": "(-dFdy({0}))",  # OpenGL's y runs up the picture.
    },
)
_DIRECTIONS = ("normal", "face_normal", "view", "tangent", "bitangent", "principal_direction")


def _light_type() -> list[str]:
    lines = ["#ifndef MAX_LIGHTS", "#define MAX_LIGHTS 4", "#endif", "", "struct Light {"]
    for name in ("direction", "color", "attenuation", "shadow"):
        member = vars(LightInputs)[name]
        lines += [*parts.comment(member.__doc__, "    "), f"    {type_of(member.size)} {name};"]
    return [*lines, "};", ""]


def _main(name: str, interface: Interface, is_lit: bool) -> list[str]:
    lines, arguments, start = [], [], []
    for key, given in interface.inputs.items():
        kind = type_of(given.size)
        if key == "pixel":
            lines.append("uniform float viewport_height;")
            arguments.append("vec2(gl_FragCoord.x, viewport_height - gl_FragCoord.y)")
        elif parts.is_uniform(given):
            lines.append(f"uniform {kind} {given.name} = {parts.default_of(given)};")
            arguments.append(given.name)
        elif not key.startswith("light."):
            lines.append(f"in {kind} v_{given.name};")
            arguments.append(f"normalize(v_{key})" if key in _DIRECTIONS else f"v_{given.name}")
    if is_lit:
        lines += ["in vec3 v_normal;"] * ("normal" not in interface.inputs)
        lines += ["uniform Light suns[MAX_LIGHTS];", "uniform int sun_count = 1;"]
        arguments += ["lights", "sun_count"]
        start = [
            "    Light lights[MAX_LIGHTS] = suns;",
            "    for (int i = 0; i < sun_count; i++) {",
            "        // A shadow map's value would be multiplied in here.",
            "        lights[i].shadow *= float(dot(v_normal, lights[i].direction) > 0.0);",
            "    }",
        ]
    return [
        "// Define INKCAST_NO_MAIN to call the function from a main of your own.",
        "#ifndef INKCAST_NO_MAIN",
        *lines,
        "out vec4 fragment_color;",
        "",
        "void main() {",
        *start,
        f"    fragment_color = vec4({parts.call(name, arguments)}, 1.0);",
        "}",
        "#endif",
    ]


def write(name: str, heading: list[str], interface: Interface, body: Body) -> list[str]:
    lines = ["#version 330 core", *heading, ""]
    for each in interface.uniforms.values():
        declaration = f"uniform {type_of(len(each.value))} {each.name} = {literal(each.value)};"
        lines += [*parts.comment(each.doc), declaration]
    for sampler in interface.textures.values():
        lines += parts.comment(f"{parts.sampling(sampler)} Upload its bottom row first.")
        lines.append(f"uniform sampler2D {sampler.name};")
    lines.append("")
    surface = [each for key, each in interface.inputs.items() if not key.startswith("light.")]
    arguments = parts.declared(surface)
    is_lit = len(surface) < len(interface.inputs) or any("lights[" in line for line in body.lines)
    if is_lit:
        lines += _light_type()
        arguments += [("Light lights[MAX_LIGHTS]", ""), ("int light_count", "")]
    return [*lines, *parts.function(name, arguments, body), "", *_main(name, interface, is_lit)]
