#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "inkcast/trace/world.h"

namespace inkcast {

/// Where faces pass through each other, within one object or between two. Get them from
/// `world.derived`.
struct Intersections {
  static constexpr std::size_t kMaxTriangles = std::size_t{1} << 24U;

  struct Cut {
    std::array<Vec3f, 2> ends;  ///< In unit space.
    std::array<std::uint32_t, 2> objects;
    std::array<std::uint32_t, 2> faces;
  };

  explicit Intersections(const World& world);

  std::vector<Cut> cuts;
};

}  // namespace inkcast
