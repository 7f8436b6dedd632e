"""What the renderer's tests share."""

import numpy as np

import inkcast as ink

FRONT = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=2.5)


def rgb(image):
    return np.asarray(image)[..., :3].astype(np.float64)


def mean_error(image, reference):
    return np.abs(rgb(image) - rgb(reference)).mean()


def moved(x=0.0, y=0.0, z=0.0, scale=1.0):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[:3, 3] = x, y, z
    return matrix


def quad(left=-1.0, right=1.0, bottom=-1.0, top=1.0, z=0.0, **options):
    """A rectangle that faces +Z."""
    corners = [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]
    return ink.Mesh(
        corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 0), (1, 0), (1, 1), (0, 1)], **options
    )


def centres(size, height=2.5):
    """World x and y of the pixel centres under FRONT."""
    along = ((np.arange(size) + 0.5) / size - 0.5) * height
    return np.meshgrid(along, -along)


def ball_on_floor():
    scene = ink.Scene().add(ink.shapes.sphere(), moved(z=0.6, scale=0.4), name="ball")
    return scene.add(quad(-2, 2, -2, 2), name="floor")


@ink.shader
def shadow_only(s):
    return s.light.shadow
