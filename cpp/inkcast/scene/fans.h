#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// The corners round each welded vertex, in groups that no sharp edge divides. A smooth field has
/// one value on each such *fan*.
struct Fans {
  /// `sharp` are regular edges. The welded vertices in `suspect` are also searched for fans that
  /// only touch there.
  Fans(const Mesh& mesh, std::span<const HalfEdge> sharp, std::span<const std::uint32_t> suspect);

  std::uint32_t& at(HalfEdge corner) { return of_corner[corner / 3][corner % 3]; }

  /// A fan that is a whole vertex has that welded vertex's number. The others follow.
  Buffer<Face> of_corner;
  std::uint32_t count;
};

}  // namespace inkcast
