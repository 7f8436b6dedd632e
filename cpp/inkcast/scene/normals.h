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

/// How much a face's normal counts at one of its corners.
enum class Weighting : std::uint8_t {
  /// By angle, which ignores how a polygon was triangulated, and by area, which keeps a large flat
  /// face flat beside a fillet.
  Shading,
  /// Exact wherever the vertices lie on a sphere (Max 1999), as estimates of curvature need.
  Spherical,
};

/// Unit normals made from the faces, on the side of Topology::normals.
struct SmoothNormals {
  SmoothNormals(const Mesh& mesh, Weighting weighting);
  Buffer<float> values;  ///< Three a row.
  Buffer<Face> rows;     ///< By corner. Corners share a row unless SharpEdges part them.
};

/// An attribute with a row of `values` for each corner's entry in `rows`: on vertices if each has
/// just one row, else on corners.
Attribute attribute_from_rows(const Mesh& mesh, int width, Buffer<float> values, Buffer<Face> rows);

}  // namespace inkcast
