#pragma once

#include <cstdint>
#include <span>

#include "inkcast/core/buffer.h"

namespace inkcast::io {

/// Cuts each polygon of n corners, convex or not, into n - 2 triangles of the same winding.
/// `positions` has three numbers a vertex, `sizes` each polygon's n, and `corners` their vertices
/// one after another. The result has three indices into `corners` for each triangle, in order.
Buffer<std::uint32_t> triangulate(std::span<const double> positions,
                                  std::span<const std::uint32_t> sizes,
                                  std::span<const std::uint32_t> corners);

}  // namespace inkcast::io
