"""An include file for a Custom Function node of Unity's Shader Graph."""

from __future__ import annotations

from inkcast.exporting import parts
from inkcast.exporting.body import Body
from inkcast.exporting.interface import Interface
from inkcast.exporting.language import Language, literal, type_of

LANGUAGE = Language(
    ".hlsl",
    splat="((vec{size})({0}))",
    calls={
        "saturate": "saturate({0})",
        "read": "{name}.tex.SampleLevel({name}.samplerstate, {0}, {1})",
        "texels": "{name}.texelSize.zw",
    },
    words={
        **{f"vec{size}": f"float{size}" for size in (2, 3, 4)},
        "mix": "lerp",
        "fract": "frac",
        "inversesqrt": "rsqrt",
        "atan": "atan2",
        "dFdx": "ddx",
        "dFdy": "ddy",
        "floatBitsToUint": "asuint",
    },
)


def write(name: str, heading: list[str], interface: Interface, body: Body) -> list[str]:
    # A graph's properties reach a node through its ports, so the uniforms are arguments.
    arguments = parts.declared(interface.inputs.values())
    for each in interface.uniforms.values():
        value = literal(each.value).removeprefix(type_of(len(each.value)))
        arguments.append((f"{type_of(len(each.value))} {each.name}", f"Set to {value}. {each.doc}"))
    for sampler in interface.textures.values():
        arguments.append((f"UnityTexture2D {sampler.name}", parts.sampling(sampler)))
    ports = [(declaration, "") for declaration, _ in arguments]
    guard = f"INKCAST_{name.upper()}_INCLUDED"
    # Two exported files may meet in one graph, so each helper has a guard of its own.
    for key, code in body.helpers.items():
        body.helpers[key] = f"#ifndef INKCAST_{key}\n#define INKCAST_{key}\n{code}\n#endif"
    return [
        *heading,
        *parts.comment(
            f"In a Custom Function node, set Type to File, Name to {name} and Precision to Single, "
            f"and add the ports of {name}_float in order. It shades with one light."
        ),
        f"#ifndef {guard}",
        f"#define {guard}",
        "",
        *parts.function(name, arguments, body),
        "",
        *parts.signature(f"void {name}_float", [*ports, ("out vec3 Out", "")]),
        f"    Out = {parts.call(name, [port.split()[1] for port, _ in ports])};",
        "}",
        "",
        "#endif",
    ]
