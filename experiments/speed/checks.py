"""Evidence that the contestants did the same work."""

import numpy as np

SPACING = 0.1  # Pixels between the points that stand for a stroke.


def pixels_alike(ours, theirs):
    """The share of pixels within 8 levels, of those that are not white in both pictures."""
    ours, theirs = (picture[..., :3].astype(int) for picture in (ours, theirs))
    drawn = (ours < 255).any(axis=-1) | (theirs < 255).any(axis=-1)
    return float((abs(ours - theirs).max(axis=-1) <= 8)[drawn].mean())


def rms_error(picture, reference):
    return float(np.sqrt(np.mean((picture[..., :3] - reference[..., :3].astype(float)) ** 2)))


def points_along(strokes):
    """Evenly spaced points, and the length that each stands for."""
    points, lengths = [], []
    for stroke in strokes:
        travelled = np.r_[0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum()]
        count = max(1, round(travelled[-1] / SPACING))
        stops = (np.arange(count) + 0.5) * travelled[-1] / count
        points.append(np.stack([np.interp(stops, travelled, axis) for axis in stroke.T], axis=1))
        lengths.append(np.full(count, travelled[-1] / count))
    return np.concatenate(points), np.concatenate(lengths)


def length_within_a_pixel(strokes, others):
    """The share of the length of `strokes` that lies within a pixel of `others`."""
    from scipy.spatial import KDTree

    points, lengths = points_along(strokes)
    distances, _ = KDTree(points_along(others)[0]).query(points)
    return float(lengths[distances <= 1].sum() / lengths.sum())
