#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/core/derived.h"
#include "inkcast/core/math.h"
#include "inkcast/scene/material.h"

namespace inkcast {

using Face = std::array<std::uint32_t, 3>;

/// 3 * face + corner: the edge from that corner of the face to the next.
using HalfEdge = std::uint32_t;

enum class Domain : std::uint8_t { Vertex, Face, Corner };

/// Rows of one to four numbers that lie on a mesh.
struct Attribute {
  Domain domain = Domain::Vertex;
  int width = 1;
  Buffer<float> values;
  /// For Domain::Corner, each corner's row. Where empty, the row is 3 * face + corner.
  Buffer<Face> indices;
};

struct MeshData {
  Buffer<Vec3f> positions;
  Buffer<Face> faces;
  /// "normal", "uv", "color" and "tangent" have their usual meanings.
  std::map<std::string, Attribute> attributes;
  std::vector<Material> materials{1};
  Buffer<std::uint32_t> face_materials;  ///< Empty where every face has material 0.
  std::optional<float> crease_angle;     ///< Degrees; for making normals where none are given.
};

/// Triangles and what lies on them. It is checked when made and shared as const from then on.
class Mesh : public MeshData {
 public:
  static constexpr std::size_t kMaxTriangles = std::size_t{1} << 28U;

  explicit Mesh(MeshData data);

  /// The box around the vertices that faces use.
  const Box3f& bounds() const { return bounds_; }
  const Vec3f& corner(std::uint32_t face, int corner) const {
    return positions[faces[face][corner]];
  }
  std::uint32_t material_of(std::uint32_t face) const {
    return face_materials.empty() ? 0 : face_materials[face];
  }
  /// The stored attribute of that name, or null.
  const Attribute* attribute(const std::string& name) const;
  /// The `attribute.width` numbers at one corner.
  const float* at(const Attribute& attribute, std::uint32_t face, int corner) const {
    std::size_t row = face;
    if (attribute.domain == Domain::Vertex) row = faces[face][corner];
    if (attribute.domain == Domain::Corner) {
      row = attribute.indices.empty() ? 3 * row + corner : attribute.indices[face][corner];
    }
    return &attribute.values[row * attribute.width];
  }

  /// `T(*this)`, computed when first asked for. It takes a lock: call it outside inner loops.
  template <class T>
  const T& derived() const {
    return cache_.get<T>(*this);
  }

 private:
  Box3f bounds_;
  DerivedCache cache_;
};

}  // namespace inkcast
