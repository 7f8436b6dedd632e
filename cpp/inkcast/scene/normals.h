#pragma once

#include <cstdint>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// The normals that a mesh is shaded with. Get them from `mesh.derived`.
struct ShadingNormals {
  explicit ShadingNormals(const Mesh& mesh);
  ShadingNormals(const ShadingNormals&) = delete;
  ShadingNormals& operator=(const ShadingNormals&) = delete;
  ~ShadingNormals() = default;

  /// Three wide: the stored "normal", with any zero or NaN rows mended, or else unit normals that
  /// are smooth except at SharpEdges. Those lie on vertices where they can, else on corners.
  const Attribute* normals;
  /// By face, 1 where its corners' normals oppose its winding. Empty if none do.
  Buffer<std::uint8_t> reversed;

 private:
  Attribute made_;
};

/// An attribute with a row of `values` for each corner's entry in `rows`: on vertices if each has
/// just one row, else on corners.
Attribute attribute_from_rows(const Mesh& mesh, int width, Buffer<float> values, Buffer<Face> rows);

}  // namespace inkcast
