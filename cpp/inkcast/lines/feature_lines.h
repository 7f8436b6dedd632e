#pragma once

// The lines that curvature defines. Each is cut where its test falls to the threshold, and its
// strength rises from 0 there towards 1. Their shapes have been made `smooth()`.

#include "inkcast/lines/shape.h"
#include "inkcast/scene/curvature.h"

namespace inkcast {

/// Zeros of radial curvature where it grows towards the eye (DeCarlo et al. 2003).
void find_suggestive_contours(const Shape& shape, const Curvature& curvature, float threshold,
                              Segments& out);

/// Extrema of k1 along its own direction: `kind` is Ridge or Valley.
void find_ridges(const Shape& shape, const Curvature& curvature, LineKind kind, float threshold,
                 Segments& out);

/// Maxima of view-dependent curvature along its own direction (Judd et al. 2007), but for the
/// contours, where it is infinite.
void find_apparent_ridges(const Shape& shape, const Curvature& curvature, float threshold,
                          Segments& out);

}  // namespace inkcast
