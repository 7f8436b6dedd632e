"""The OpenGL peer: hand-written GLSL on Mesa's llvmpipe, forward and deferred.

With a mesh's name and a path as arguments, it writes one draft picture there and ends.
"""

import sys

import moderngl
import numpy as np
import work
from work import LOOKS, SIZE

GL_SRGB8_ALPHA8 = 0x8C43
GL_FRAMEBUFFER_SRGB = 0x8DB9
SHADOW_MAP_SIZE = 2048
NEAR, FAR = work.DISTANCE - 1.1, work.DISTANCE + 1.1
HULL_OFFSET = work.OUTLINE_PIXELS * work.DISTANCE / (work.FOCAL * SIZE / 2)

SURFACE = """
uniform mat4 to_clip, to_shadow_map;
in vec3 position, normal;
out vec3 world, smooth_normal, shadow_point;
void main() {
  world = position;
  smooth_normal = normal;
  shadow_point = (to_shadow_map * vec4(position + 0.006 * normal, 1)).xyz * 0.5 + 0.5;
  gl_Position = to_clip * vec4(position, 1);
}"""

HULL = f"""
uniform mat4 to_clip;
in vec3 position, normal;
void main() {{ gl_Position = to_clip * vec4(position + {HULL_OFFSET} * normal, 1); }}"""

WHOLE_FRAME = """
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1); }"""

# N·L, N·H and N·V are all that the look needs, so they are also the G-buffer.
COSINES = """
uniform vec3 eye;
uniform sampler2DShadow shadow_map;
in vec3 world, smooth_normal, shadow_point;
vec3 cosines(bool shadows) {
  const vec3 l = normalize(vec3(1));
  vec3 n = normalize(smooth_normal), v = normalize(eye - world);
  float lit = shadows ? texture(shadow_map, shadow_point - vec3(0, 0, 0.001)) : 1.0;
  return vec3(dot(n, l) * lit, dot(n, normalize(l + v)), dot(n, v));
}"""

TOON = f"""
uniform vec3 color;
uniform vec4 edges;
vec3 toon(vec3 c) {{
  const vec3 tones = vec3{work.TONES};
  float tone = c.x > edges.y ? tones.z : c.x > edges.x ? tones.y : tones.x;
  float highlight = c.x > edges.x && c.y > edges.z ? {work.SPECULAR} : 0.0;
  float rim = c.z < edges.w ? {work.RIM} : 0.0;
  return min(color * tone + (highlight + rim), 1.0);
}}"""

# The G-buffer's alpha is 0 on the background, 1/2 on the outline and 1 on the surface.
RESHADE = """
uniform sampler2D source;
vec3 shade(ivec2 at) {
  vec4 g = texelFetch(source, at, 0);
  return g.a > 0.75 ? toon(g.xyz) : vec3(g.a < 0.25);
}
vec3 shade_four(ivec2 at) {
  return 0.25 * (shade(at) + shade(at + ivec2(1, 0)) + shade(at + ivec2(0, 1)) + shade(at + 1));
}"""


def in_cache_order(vertices, faces, normals):
    """Faces along a Morton curve and vertices by first use: llvmpipe's vertex cache is small."""
    cells = ((vertices[faces[:, 0]] + 1) * 511).astype(np.uint32)
    numbers = np.arange(1024, dtype=np.uint32)
    spread = sum((numbers >> bit & 1) << 3 * bit for bit in range(10))
    faces = faces[np.argsort(spread[cells] @ np.uint32([1, 2, 4]), kind="stable")]
    first_use = np.empty(len(vertices), np.int64)
    first_use[faces.ravel()[::-1]] = np.arange(faces.size)[::-1]
    order = np.argsort(first_use)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return np.hstack([vertices, normals])[order], rank[faces]


def world_to_clip(eye):
    """Upside down, so that the rows are read back top first."""
    view = np.eye(4)
    view[:3, :3], view[2, 3] = work.camera_axes(eye), -work.DISTANCE
    projection = np.diag([work.FOCAL, -work.FOCAL, (NEAR + FAR) / (NEAR - FAR), 0])
    projection[2, 3], projection[3, 2] = 2 * NEAR * FAR / (NEAR - FAR), -1
    return projection @ view


WORLD_TO_SHADOW_MAP = np.eye(4)
WORLD_TO_SHADOW_MAP[:3, :3] = work.camera_axes(work.TO_LIGHT) * [[1], [-1], [-1]]

gl = moderngl.create_context(standalone=True, backend="egl", require=330)
gl.gc_mode = "auto"
gl.enable_direct(GL_FRAMEBUFFER_SRGB)
gl.front_face = "cw"


def program(vertex, library, pixel):
    fragment = f"{library}\nout vec4 pixel;\nvoid main() {{ pixel = {pixel}; }}"
    return gl.program("#version 330\n" + vertex, "#version 330\n" + fragment)


def set_uniforms(target, **values):
    for name, value in values.items():
        if name in target:
            target[name].write(np.asarray(value, np.float32).tobytes("F"))


def look_uniforms(look):
    edges = (*look.thresholds, look.highlight_cosine, 1 - look.rim_edge)
    return {"color": look.color, "edges": edges}


def srgb_texture(size, samples=0):
    return gl.texture((size, size), 4, samples=samples, internal_format=GL_SRGB8_ALPHA8)


def with_depth(texture):
    return gl.framebuffer(texture, gl.depth_renderbuffer(texture.size, samples=texture.samples))


class Renderer:
    def __init__(self, mesh, finished):
        self.finished = finished
        self.cosines = f"cosines({str(finished).lower()})"
        self.vertices, self.faces = map(gl.buffer, in_cache_order(*work.load_mesh(mesh)))
        self.picture = gl.framebuffer(srgb_texture(SIZE))
        self.pixels = np.empty((SIZE, SIZE, 4), np.uint8)
        if finished:
            self.draw_shadow_map()

    def geometry(self, vertex, library, pixel):
        layout = (self.vertices, "3f 3f", "position", "normal")
        return gl.vertex_array(
            program(vertex, library, pixel), [layout], self.faces, skip_errors=True
        )

    def draw_shadow_map(self):
        """Once and untimed, since the light never moves."""
        self.shadow_map = gl.depth_texture((SHADOW_MAP_SIZE, SHADOW_MAP_SIZE))
        self.shadow_map.filter = moderngl.NEAREST, moderngl.NEAREST
        target = gl.framebuffer(depth_attachment=self.shadow_map)
        target.use()
        target.clear()
        self.draw(self.geometry(SURFACE, "", "vec4(0)"), "back", to_clip=WORLD_TO_SHADOW_MAP)
        self.shadow_map.use(0)

    def draw(self, geometry, cull, **uniforms):
        gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.cull_face = cull
        set_uniforms(geometry.program, **uniforms)
        geometry.render()

    def geometry_pass(self, target, background, surface_pixel, outline_pixel):
        surface = self.geometry(SURFACE, COSINES + TOON, surface_pixel)
        set_uniforms(surface.program, to_shadow_map=WORLD_TO_SHADOW_MAP, **look_uniforms(LOOKS[0]))
        hull = self.geometry(HULL, "", outline_pixel) if self.finished else None

        def run(step):
            eye = work.eye_position(step)
            to_clip = world_to_clip(eye)
            target.use()
            target.clear(*[background] * 4)
            self.draw(surface, "back", to_clip=to_clip, eye=eye)
            if hull:
                self.draw(hull, "front", to_clip=to_clip)

        return run

    def image_pass(self, source, library, pixel):
        triangle = gl.vertex_array(program(WHOLE_FRAME, library, pixel), [])
        triangle.program["source"] = 1

        def run(**uniforms):
            self.picture.use()
            source.use(1)
            gl.enable_only(moderngl.NOTHING)
            set_uniforms(triangle.program, **uniforms)
            triangle.render(vertices=3)
            return self.read(self.picture)

        return run

    def read(self, target):
        target.read_into(self.pixels, components=4)
        return self.pixels

    def forward(self, scale=1, samples=0):
        """A function from a step to a frame, supersampled by `scale` or multisampled."""
        texture = srgb_texture(scale * SIZE, samples)
        target = with_depth(texture)
        draw = self.geometry_pass(target, 1, f"vec4(toon({self.cosines}), 1)", "vec4(0, 0, 0, 1)")
        if scale > 1:
            bilinear = f"texture(source, gl_FragCoord.xy / {SIZE}.0)"
            shrink = self.image_pass(texture, "uniform sampler2D source;", bilinear)

        def frame(step):
            draw(step)
            if scale > 1:
                return shrink()
            if samples:
                gl.copy_framebuffer(self.picture, target)
            return self.read(self.picture if samples else target)

        return frame

    def deferred(self, dtype):
        """A function that fills the G-buffer for a step, and one that shades it with a look."""
        scale, shade = (2, "shade_four") if self.finished else (1, "shade")
        texture = gl.texture((scale * SIZE, scale * SIZE), 4, dtype=dtype)
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        fill = self.geometry_pass(
            with_depth(texture), 0, f"vec4({self.cosines}, 1)", "vec4(0, 0, 0, 0.5)"
        )
        pixel = f"vec4({shade}({scale} * ivec2(gl_FragCoord.xy)), 1)"
        run = self.image_pass(texture, TOON + RESHADE, pixel)
        return fill, lambda look: run(**look_uniforms(look))

    def deferred_frame(self, dtype, looks=LOOKS[:1]):
        fill, shade = self.deferred(dtype)

        def frame(step):
            fill(step)
            return [shade(look) for look in looks][-1]

        return frame


def draft(mesh):
    renderer = Renderer(mesh, finished=False)
    return {"forward": renderer.forward(), "deferred": renderer.deferred_frame("f1")}


def frame(mesh):
    renderer = Renderer(mesh, finished=True)
    return {
        "forward, 4× MSAA": renderer.forward(samples=4),
        "forward, 2×2": renderer.forward(scale=2),
        "deferred, 2×2": renderer.deferred_frame("f1"),
    }


def sweep(mesh):
    """16 bits, since 8 cannot tell the variants' highlights and rims apart."""
    fill, shade = Renderer(mesh, finished=True).deferred("nu2")
    fill(0)
    return {"16-bit G-buffer": lambda step: [shade(look) for look in LOOKS][-1]}


def whole_sweep(mesh):
    return {"16-bit G-buffer": Renderer(mesh, finished=True).deferred_frame("nu2", LOOKS)}


if __name__ == "__main__":
    if len(sys.argv) == 3:
        from PIL import Image

        pixels = Renderer(sys.argv[1], finished=False).forward()(0)
        Image.fromarray(pixels).save(sys.argv[2], compress_level=1)
    else:
        from worker import first_picture_job, serve

        version = f"Mesa{gl.info['GL_VERSION'].partition('Mesa')[2]}, {gl.info['GL_RENDERER']}"
        serve([draft, frame, sweep, whole_sweep, first_picture_job(__file__)], version)
