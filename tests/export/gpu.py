"""Runs exported GLSL on Mesa's llvmpipe, and compiles the other languages with glslang."""

import functools
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from inkcast.color import to_linear

LIGHT_MEMBERS = ("direction", "color", "attenuation", "shadow")


@functools.cache
def context():
    moderngl = pytest.importorskip("moderngl")
    try:
        return moderngl.create_context(standalone=True, backend="egl", require=330)
    except Exception as error:  # moderngl raises nothing narrower.
        if os.environ.get("CI"):
            raise
        pytest.skip(f"there is no OpenGL through EGL: {error}")


def _upload(sampler):
    gl, texture = context(), sampler.texture
    pixels = texture.pixels[::-1] / (255 if texture.pixels.dtype == np.uint8 else 1)
    if sampler.srgb:
        pixels[..., :3] = to_linear(pixels[..., :3])
    made = gl.texture(pixels.shape[1::-1], 4, pixels.astype("f4").tobytes(), dtype="f4")
    made.build_mipmaps()
    made.filter = (
        gl.LINEAR_MIPMAP_LINEAR,
        gl.NEAREST if texture.filter == "nearest" else gl.LINEAR,
    )
    made.repeat_x, made.repeat_y = (mode == "repeat" for mode in texture.wrap)
    return made


def run_glsl(source, inputs, lights=(), uniforms=None, prelude=""):
    """The source's function at each pixel of (H, W, size) arrays, which go by their keys.

    `lights` has a dict of such arrays for each light.
    """
    gl, planes = context(), []

    def fetched(array):
        planes.append(np.pad(array, ((0, 0), (0, 0), (0, 4 - array.shape[2])))[::-1])
        at = f"ivec3(gl_FragCoord.xy, {len(planes) - 1})"
        return f"texelFetch(planes, {at}, 0).{'xyzw'[: array.shape[2]]}"

    arguments = [fetched(inputs[i.key]) for i in source.inputs if not i.key.startswith("light.")]
    main = ""
    if "struct Light" in source:
        main = "Light lights[MAX_LIGHTS];"
        for k, light in enumerate(lights):
            main += f"lights[{k}] = Light({', '.join(fetched(light[m]) for m in LIGHT_MEMBERS)});"
        arguments += ["lights", str(len(lights))]
    program = gl.program(
        vertex_shader="#version 330\nvoid main() {"
        " gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }",
        fragment_shader=source.replace("\n", f"\n#define INKCAST_NO_MAIN\n{prelude}", 1)
        + "uniform sampler2DArray planes; out vec4 result;\n"
        + f"void main() {{ {main} result = vec4({source.function}({', '.join(arguments)}), 1); }}",
    )
    height, width, _ = planes[0].shape
    stacked = np.array(planes, "f4").tobytes()
    held = [gl.texture_array((width, height, len(planes)), 4, stacked, dtype="f4")]
    held += map(_upload, source.textures)
    for unit, name in enumerate(["planes", *(each.name for each in source.textures)]):
        held[unit].use(unit)
        program[name] = unit
    for name, value in (uniforms or {}).items():
        program[name] = value
    target = gl.simple_framebuffer((width, height), 4, dtype="f4")
    target.use()
    gl.vertex_array(program, []).render(vertices=3)
    result = np.frombuffer(target.read(components=3, dtype="f4"), "f4")
    for each in (*held, target, program):
        each.release()
    return result.reshape(height, width, 3)[::-1]


def glslang(text, folder, *options):
    """Compiles a fragment shader, and returns glslang's report."""
    if not shutil.which("glslangValidator"):
        pytest.skip("glslangValidator is not installed")
    (folder / "shader.frag").write_text(text)
    command = ["glslangValidator", *options, "shader.frag"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "WARNING" not in done.stdout, f"{done.stdout}\n{text}"
    return done.stdout


def compile_hlsl(source, folder):
    """Compiles a call of the node's function, as Shader Graph would make it."""
    values = [(each.name, each.size) for each in source.inputs]
    values += [(each.name, len(each.value)) for each in source.uniforms]
    arguments = [f"(float{size if size > 1 else ''})at.x" for _, size in values]
    textures = "".join(
        f"UnityTexture2D t{k} = {{image, state, at}};" for k in range(len(source.textures))
    )
    arguments += [f"t{k}" for k in range(len(source.textures))]
    text = f"""
struct UnityTexture2D {{ Texture2D tex; SamplerState samplerstate; float4 texelSize; }};
{source}
Texture2D image; SamplerState state;
float4 main(float4 at : SV_Position) : SV_Target {{
    float3 color; {textures}
    {source.function}_float({", ".join([*arguments, "color"])});
    return float4(color, 1);
}}"""
    glslang(text, folder, "-D", "-V", "-e", "main", "--auto-map-bindings")


GODOT_BUILT_INS = """#version 330
const float PI = 3.14159265;
uniform mat4 INV_VIEW_MATRIX, MODEL_MATRIX, PROJECTION_MATRIX;
uniform vec4 COLOR, FRAGCOORD;
uniform vec3 NORMAL, VIEW, VERTEX, TANGENT, BINORMAL, LIGHT, LIGHT_COLOR;
uniform vec2 UV, UV2, VIEWPORT_SIZE;
uniform float ATTENUATION;
uniform bool FRONT_FACING, LIGHT_IS_DIRECTIONAL;
vec3 ALBEDO, DIFFUSE_LIGHT;
"""


def compile_godot_as_glsl(source, folder):
    """Checks names and types. Godot's own keywords are removed, so this is no check of those."""
    lines = [
        re.sub(r"^varying | : [^=;]+", "", line)
        if line.startswith(("uniform", "varying"))
        else line
        for line in source.splitlines()
        if not line.startswith(("shader_type", "render_mode"))
    ]
    glslang(GODOT_BUILT_INS + "\n".join(lines) + "\nvoid main() { fragment(); light(); }", folder)
