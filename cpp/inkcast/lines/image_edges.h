#pragma once

#include <functional>
#include <vector>

#include "inkcast/trace/view.h"

namespace inkcast {

/// The shading normal, then the face's, at the centres of one tile. Both are on the side seen.
using NormalPlanes = std::array<Plane<float>, 6>;
/// One entry for each tile of a pass; null where it has no hits.
using PassNormals = std::vector<Pool<NormalPlanes>::Handle>;

/// What counts as an edge between two neighbouring pixels. A surface's outer limit always does.
struct Jumps {
  float depth = kFar;  ///< Distance from each other's tangent plane, in pixel widths.
  float angle = kFar;  ///< Between shading normals, in degrees.
  bool objects = false;
  bool materials = false;
};

/// Lines between the pixels that differ, placed to a fraction of a pixel by a few more
/// rays. Each lies on the nearer surface, and only those on `wanted` draws are given.
Buffer<PictureEdge> find_image_edges(const View& view, const Pass& pass, const PassNormals& normals,
                                     const Jumps& jumps,
                                     const std::function<bool(std::uint32_t)>& wanted);

}  // namespace inkcast
