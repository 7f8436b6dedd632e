#pragma once

#include <array>

#include "inkcast/lines/find_lines.h"
#include "inkcast/lines/projected.h"
#include "inkcast/lines/shape.h"

namespace inkcast {

/// What is to be found, and how it is to be hidden.
struct LinePlan : LineOptions {
  explicit LinePlan(const LineOptions& options);

  bool curvature;
  bool contours;  ///< A contour is also an apparent ridge, of infinite strength.
  bool surface;
  bool smooth;  ///< Whether lines end on contours, and not on silhouettes.
};

/// The outlines that may hide plain segments, then those for smooth ones.
using Outlines = std::array<std::vector<Projected>, 2>;

/// Clips a segment to the picture. Says whether anything is left.
bool clip(const Lens& lens, float margin, Segment& segment, Projected& picture);

/// Appends a shape's outlines, and its lines but for intersections, clipped to the picture.
void find_shape_lines(const World& world, const Lens& lens, const LinePlan& plan,
                      const Shape& shape, Segments& lines, Outlines& outlines);

}  // namespace inkcast
