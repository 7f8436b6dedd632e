#pragma once

#include <span>

#include "inkcast/lines/shape.h"

namespace inkcast {

/// Appends the zeros of N.V across the faces of a smooth shape (Hertzmann and Zorin 2000).
void find_contours(const Shape& shape, Segments& out);

/// A stretch of an edge, and whether the smooth surface turns from front to back across it.
struct EdgeStretch {
  Segment segment;
  bool contour;
};

/// Cuts one of `SmoothSurface::cuts` where the contours on either side meet it, into at most three.
std::vector<EdgeStretch> contour_stretches(const Shape& shape, HalfEdge edge);

/// Cuts a border where a contour ends on it. Here `contour` says that the smooth surface is drawn
/// from this side, as it may be on a face that is culled.
std::vector<EdgeStretch> border_stretches(const Shape& shape, HalfEdge edge);

/// Appends the curves on which the shading normal's dot product with `light`, a direction in unit
/// space, is one of `levels`.
void find_isophotes(const Shape& shape, const Vec3f& light, std::span<const float> levels,
                    Segments& out);

}  // namespace inkcast
