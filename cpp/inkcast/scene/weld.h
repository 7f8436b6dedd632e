#pragma once

#include <cstdint>
#include <span>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// For each position, the lowest index that holds exactly the same one.
Buffer<std::uint32_t> weld_equal(std::span<const Vec3f> positions);

/// Also joins the ends of `borders` that differ only by rounding, as along a doubled seam. Says
/// whether it joined any. Vertices inside a surface are left alone, however fine it is.
bool weld_borders(const Mesh& mesh, std::span<const HalfEdge> borders, Buffer<std::uint32_t>& weld);

}  // namespace inkcast
