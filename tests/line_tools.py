"""Meshes and independent measures for the tests of lines and outlines."""

import numpy as np

import inkcast as ink

EYE = np.array([3.1, 2.3, 5.2])
CAMERA = ink.Camera.look_at(EYE, (0, 0, 0), fov=35)


def project(points, eye=EYE, size=512, fov=35):
    """Pixels of world points, for a camera that looks at the origin."""
    back = eye / np.linalg.norm(eye)
    right = np.cross((0, 1, 0), back)
    right /= np.linalg.norm(right)
    local = (np.asarray(points, float) - eye) @ np.array([right, np.cross(right, back), -back]).T
    return size / 2 * (1 + local[..., :2] / local[..., 2:] / np.tan(np.radians(fov / 2)))


def segments(drawing, kind=None, hidden=False, field="points"):
    """(n, 2, dimensions): the straight pieces of some of a drawing's strokes."""
    lines = [
        getattr(stroke, field)
        for stroke in drawing.strokes
        if kind in (None, stroke.kind) and stroke.hidden == hidden
    ]
    pieces = [np.stack([line[:-1], line[1:]], axis=1) for line in lines]
    return np.concatenate(pieces).astype(float) if pieces else np.zeros((0, 2, 2))


def length(pieces):
    return np.linalg.norm(pieces[:, 1] - pieces[:, 0], axis=1).sum()


def distances(points, pieces):
    """From each point to the nearest piece."""
    start, along = pieces[:, 0], pieces[:, 1] - pieces[:, 0]
    offsets = points[:, None] - start
    shares = ((offsets * along).sum(2) / np.maximum((along**2).sum(1), 1e-20)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * along, axis=2).min(1)


def apart(first, second):
    """The farthest that the ends or middles of either set of pieces lie from the other set."""
    return max(
        distances(np.concatenate([a[:, 0], a[:, 1], a.mean(1)]), b).max()
        for a, b in ((first, second), (second, first))
    )


def blocked(points, triangles, eye=EYE, slack=1e-5):
    """Whether any triangle lies between each point and the eye, by Möller and Trumbore's test."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    offsets = eye - triangles[:, 0]
    rays = points - eye
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 / (rays @ np.cross(b, a).T)
        u, v = rays @ np.cross(b, offsets).T * scale, rays @ np.cross(offsets, a).T * scale
        t = (b * np.cross(offsets, a)).sum(1) * scale
        return ((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < 1 - slack)).any(1)


def outside(walls):
    """The pixels that a flood from the top left corner reaches without crossing a wall."""
    from scipy import ndimage

    labels, _ = ndimage.label(~walls)
    return labels == labels[0, 0]


def soup(mesh):
    corners = mesh.vertices[mesh.faces].reshape(-1, 3)
    return ink.Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def welded(mesh):
    rounded = np.round(mesh.vertices.astype(float), 5) + 0.0
    _, first, which = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    return ink.Mesh(mesh.vertices[first], which.ravel()[mesh.faces])


def placed(scale=1.0, offset=(0, 0, 0)):
    transform = np.eye(4)
    transform[:3, :3] *= scale
    transform[:3, 3] = offset
    return transform


def grid(height, steps=120):
    """The surface z = height(x, y) over [-1, 1]²."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, steps + 1)] * 2)
    corner = (np.arange(steps)[:, None] * (steps + 1) + np.arange(steps)).ravel()[:, None]
    faces = np.concatenate(
        [corner + np.array(o) for o in ((0, 1, steps + 2), (0, steps + 2, steps + 1))]
    )
    return ink.Mesh(np.stack([x, y, height(x, y)], axis=-1).reshape(-1, 3), faces)


def quad(**options):
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    return ink.Mesh(
        corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 0), (1, 0), (1, 1), (0, 1)], **options
    )


def disc_quad():
    """A quad that its texture cuts to a disc of radius 0.8."""
    x, y = np.meshgrid(*[(np.arange(128) + 0.5) / 64 - 1] * 2)
    alpha = (0.5 + 16 * (0.8 - np.hypot(x, y))).clip(0, 1)
    texture = np.rint(255 * np.dstack([np.ones((128, 128, 3)), alpha])).astype(np.uint8)
    return quad(material=ink.Material(texture=texture, alpha_mode="mask"))


def l_solid():
    plan = np.array([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]) - 1.0
    vertices = [(x, y, z) for z in (0.5, -0.5) for x, y in plan]
    caps = [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)]
    faces = caps + [(c + 6, b + 6, a + 6) for a, b, c in caps]
    for i in range(6):
        j = (i + 1) % 6
        faces += [(i, i + 6, j + 6), (i, j + 6, j)]
    return ink.Mesh(vertices, faces)


def bumpy_sphere(segments=48):
    mesh = welded(ink.shapes.sphere(segments))
    x, y, z = mesh.vertices.T
    radii = 1 + 0.15 * np.sin(5 * x + 1) * np.sin(4 * y + 2) * np.sin(5 * z + 0.5)
    return ink.Mesh(mesh.vertices * radii[:, None], mesh.faces)
