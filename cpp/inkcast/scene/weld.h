#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// Its high bits are the good ones.
inline std::uint64_t hash_position(const Vec3f& position) {
  std::uint64_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // Adding zero turns -0 into 0.
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint32_t>(position[axis] + 0.0F)) *
           0x9E3779B97F4A7C15ULL;
  }
  return hash;
}

/// For each position, the lowest index that holds exactly the same one.
Buffer<std::uint32_t> weld_equal(std::span<const Vec3f> positions);

/// Also joins the ends of `borders` that differ only by rounding, as along a doubled seam. Says
/// whether it joined any. Vertices inside a surface are left alone, however fine it is.
bool weld_borders(const Mesh& mesh, std::span<const HalfEdge> borders, Buffer<std::uint32_t>& weld);

}  // namespace inkcast
