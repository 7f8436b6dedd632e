#pragma once

// What the lines that cross faces have in common. Their shapes have been made `smooth()`.

#include <array>
#include <optional>

#include "inkcast/lines/shape.h"
#include "inkcast/scene/collect.h"

namespace inkcast {

/// A place in a face, with the weight of each corner there.
struct FacePoint {
  Vec3f unit;
  Vec3f weights;
};
using Chord = std::array<FacePoint, 2>;

inline Vec3f at_corners(const Buffer<float>& field, const Face& nodes) {
  return {field[nodes[0]], field[nodes[1]], field[nodes[2]]};
}

/// Where a field with these values at a face's corners is zero on the edge from `corner`.
inline FacePoint zero_from(const Shape& shape, std::uint32_t face, int corner, float here,
                           float next) {
  FacePoint point{shape.unit(zero_on(*shape.topology, 3 * face + corner, here, next)),
                  Vec3f::Zero()};
  point.weights[corner] = next / (next - here);
  point.weights[(corner + 1) % 3] = here / (here - next);
  return point;
}

/// Where a field with these values at a face's corners is zero. An exact zero counts as positive.
inline std::optional<Chord> zero_chord(const Shape& shape, std::uint32_t face,
                                       const Vec3f& values) {
  const unsigned signs = static_cast<unsigned>(values[0] < 0) +
                         2U * static_cast<unsigned>(values[1] < 0) +
                         4U * static_cast<unsigned>(values[2] < 0);
  if ((signs + 1) % 8 < 2 || !shape.topology->live(face)) return std::nullopt;
  const int alone = static_cast<int>(signs < 3 || signs == 4 ? signs : 7 - signs) / 2;
  const int before = (alone + 2) % 3;
  return Chord{zero_from(shape, face, before, values[before], values[alone]),
               zero_from(shape, face, alone, values[alone], values[(alone + 1) % 3])};
}

/// The segment of a chord that is no contour.
inline Segment chord_segment(const Shape& shape, std::uint32_t face, LineKind kind,
                             const Chord& chord) {
  Segment segment{{chord[0].unit, chord[1].unit}, shape.normal_to_eye(face), shape.id, face, kind};
  float frontness = 0;
  for (int i = 0; i < 3; ++i) {
    frontness += (chord[0].weights[i] + chord[1].weights[i]) *
                 shape.frontness(shape.surface->triangles[face][i]);
  }
  segment.tucked = frontness >= 0 && shape.facing(face) != (shape.surface->outward > 0);
  segment.stance = stance_of(frontness >= 0, shape.facing(face) == (shape.surface->outward > 0));
  return segment;
}

/// Calls `visit(face, nodes, found)` for each face, on all cores, and appends what is found.
template <class Visit>
void search_faces(const Shape& shape, Segments& out, const Visit& visit) {
  collect(shape.mesh->faces.size(), 8192, out, [&](auto begin, auto end, Segments& found) {
    for (auto face = static_cast<std::uint32_t>(begin); face < end; ++face) {
      visit(face, shape.surface->triangles[face], found);
    }
  });
}

}  // namespace inkcast
