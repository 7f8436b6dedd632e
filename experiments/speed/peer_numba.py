"""The Numba peer: Open3D's Embree casts the rays, and kernels made for this one look shade them.

The look has only 14 colours. So a sample is reduced to the number of its colour, and a pixel is
looked up in a table of every mix of four.
"""

import numba
import numpy as np
import open3d as o3d
import work
from work import LOOKS, SIZE
from worker import serve

f32 = np.float32
# Numbers below 12 are band + 3·highlight + 6·rim.
SURFACE, OUTLINE, BACKGROUND, COLORS = 0, 12, 13, 14
REACH = 3  # Samples on each side of a break that are outline.
FAR = f32(10)
LIGHT = work.TO_LIGHT[0]  # Its three components are equal.
STEPS = 4095

linear = np.linspace(0, 1, STEPS + 1)
encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
TO_SRGB = np.rint(255 * encoded).astype(np.uint32)

kernel = numba.njit(parallel=True, fastmath=True, error_model="numpy", cache=True)
tensor = o3d.core.Tensor.from_numpy


@kernel
def primary_rays(eye, axes, across, upward):
    rays = np.empty((len(upward), len(across), 6), f32)
    for y in numba.prange(len(upward)):
        for x in range(len(across)):
            for k in range(3):
                rays[y, x, k] = eye[k]
                rays[y, x, 3 + k] = across[x] * axes[0, k] + upward[y] * axes[1, k] - axes[2, k]
    return rays


@kernel
def interpolate(rays, depth, hit_faces, weights, faces, vertex_normals):
    """Each sample's N·L, N·H and N·V as three planes, and its normal."""
    height, width = depth.shape
    cosines, normals = np.zeros((3, height, width), f32), np.zeros((height, width, 3), f32)
    for y in numba.prange(height):
        for x in range(width):
            if depth[y, x] == FAR:
                continue
            face, u, v = hit_faces[y, x], weights[y, x, 0], weights[y, x, 1]
            nn = nl = nv = vv = vl = f32(0)
            for k in range(3):
                n = (f32(1) - u - v) * vertex_normals[faces[face, 0], k]
                n += u * vertex_normals[faces[face, 1], k] + v * vertex_normals[faces[face, 2], k]
                to_eye = -rays[y, x, 3 + k]
                normals[y, x, k] = n
                nn, nl, nv = nn + n * n, nl + n * LIGHT, nv + n * to_eye
                vv, vl = vv + to_eye * to_eye, vl + to_eye * LIGHT
            per_n, per_v = f32(1) / np.sqrt(nn), f32(1) / np.sqrt(vv)
            nl, nv, vl = nl * per_n, nv * per_n * per_v, vl * per_v
            cosines[0, y, x], cosines[2, y, x] = nl, nv
            cosines[1, y, x] = (nl + nv) / np.sqrt(f32(2) * (f32(1) + vl))
    return cosines, normals


@kernel
def shadow_rays(chosen, rays, depth, normals):
    result = np.empty((len(chosen), 6), f32)
    for i in numba.prange(len(chosen)):
        at = chosen[i]
        for k in range(3):
            result[i, k] = rays[at, k] + depth[at] * rays[at, 3 + k] + f32(0.003) * normals[at, k]
            result[i, 3 + k] = LIGHT
    return result


@kernel
def find_outline(depth, normals):
    """Each sample's kind. The outline is where depth or the normal breaks."""
    height, width = depth.shape
    kinds = np.full((height, width), BACKGROUND, np.uint8)
    for row in numba.prange(REACH, height - REACH):
        y = np.int64(row)
        for x in range(REACH, width - REACH):
            hit, broken = depth[y, x] < FAR, False
            for j, i in (y - REACH, x), (y + REACH, x), (y, x - REACH), (y, x + REACH):
                broken |= abs(depth[y, x] - depth[j, i]) > f32(0.05)
                if hit:
                    cosine = f32(0)
                    for k in range(3):
                        cosine += normals[y, x, k] * normals[j, i, k]
                    broken |= cosine < f32(0.5)
            kinds[y, x] = OUTLINE if broken else SURFACE if hit else BACKGROUND
    return kinds


@kernel
def paint(cosines, kinds, edges, mixes, top, left, pixels):
    low, high, highlight, rim = edges[0], edges[1], edges[2], edges[3]
    height, width = kinds.shape
    for y in numba.prange(SIZE):
        pixels[y] = 0xFFFFFFFF
        row = 2 * (np.int64(y) - top)
        if row < 0 or row >= height:
            continue
        pairs = np.zeros(width, np.uint8)
        for j in range(row, row + 2):
            nl, nh, nv, kind = cosines[0, j], cosines[1, j], cosines[2, j], kinds[j]
            for x in range(width):
                lit = nl[x] > low
                color = lit + (nl[x] > high) + 3 * (lit & (nh[x] > highlight)) + 6 * (nv[x] < rim)
                pairs[x] = pairs[x] * COLORS + max(np.uint8(color), kind[x])
        line = pixels[y, left:]
        for x in range(width // 2):
            line[x] = mixes[np.uint32(pairs[2 * x] * COLORS**2 + pairs[2 * x + 1])]


def mix_table(look):
    """Packed sRGB for each choice of four colours."""
    extras = np.array([0, work.SPECULAR, work.RIM, work.SPECULAR + work.RIM])
    surface = extras[:, None, None] + np.outer(work.TONES, look.color)
    palette = np.vstack([surface.reshape(-1, 3).clip(0, 1), np.zeros(3), np.ones(3)])
    table = np.full(COLORS**4, 0xFF000000, np.uint32)
    for shift, channel in zip((0, 8, 16), palette.T, strict=True):
        pairs = np.add.outer(channel, channel).ravel().astype(f32) * f32(STEPS / 4)
        table |= (TO_SRGB << shift).take(np.add.outer(pairs + f32(0.5), pairs).ravel().astype(int))
    return table


class Renderer:
    def __init__(self, mesh):
        self.vertices, self.faces, self.normals = work.load_mesh(mesh)
        self.scene = o3d.t.geometry.RaycastingScene()
        self.scene.add_triangles(tensor(self.vertices), tensor(self.faces.astype(np.uint32)))
        self.pixels = np.empty((SIZE, SIZE), np.uint32)

    def trace(self, step):
        """Four samples a pixel, within the mesh's rectangle on the screen."""
        eye = work.eye_position(step)
        (self.left, right), (self.top, bottom) = (
            np.clip([along.min() - REACH - 1, along.max() + REACH + 2], 0, SIZE).astype(int)
            for along in work.to_pixels(self.vertices, eye).T
        )
        slopes = (((np.arange(2 * SIZE) + 0.5) / SIZE - 1) / work.FOCAL).astype(f32)
        across, upward = slopes[2 * self.left : 2 * right], -slopes[2 * self.top : 2 * bottom]
        rays = primary_rays(eye, work.camera_axes(eye), across, upward)
        hits = self.scene.cast_rays(tensor(rays))
        depth = np.minimum(hits["t_hit"].numpy(), FAR)
        hit_faces, weights = hits["primitive_ids"].numpy(), hits["primitive_uvs"].numpy()
        self.cosines, normals = interpolate(
            rays, depth, hit_faces, weights, self.faces, self.normals
        )
        facing = self.cosines[0].ravel()
        lit = np.flatnonzero(facing > 0)
        to_light = shadow_rays(lit, rays.reshape(-1, 6), depth.ravel(), normals.reshape(-1, 3))
        facing[lit[self.scene.test_occlusions(tensor(to_light)).numpy()]] = 0
        self.kinds = find_outline(depth, normals)
        return self

    def shade(self, look):
        edges = f32([*look.thresholds, look.highlight_cosine, 1 - look.rim_edge])
        paint(self.cosines, self.kinds, edges, mix_table(look), self.top, self.left, self.pixels)
        return self.pixels.view(np.uint8).reshape(SIZE, SIZE, 4)


def frame(mesh):
    renderer = Renderer(mesh)
    return {"2×2": lambda step: renderer.trace(step).shade(LOOKS[0])}


def sweep(mesh):
    renderer = Renderer(mesh).trace(0)
    return {"palette": lambda step: [renderer.shade(look) for look in LOOKS][-1]}


if __name__ == "__main__":
    serve([frame, sweep], f"Numba {numba.__version__}, Open3D {o3d.__version__}")
