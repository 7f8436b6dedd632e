#pragma once

#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// Appends, in a fixed order, one half-edge of each edge whose faces all lie on one side of it in
/// the picture: borders, then edges between a front and a back face, however those are wound. Of
/// two faces it gives the one nearer the eye. `eye` is homogeneous and in the mesh's space; with
/// w = 0 it is the direction to the eye.
void find_silhouettes(const Mesh& mesh, const Vec4f& eye, std::vector<HalfEdge>& out);

/// The inner edges across which the shading normal, the material, the colour or a per-face
/// attribute jumps, one half-edge of each. Get them from `mesh.derived`.
struct ShadingSeams {
  explicit ShadingSeams(const Mesh& mesh);
  std::vector<HalfEdge> edges;
};

}  // namespace inkcast
