#pragma once

#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

struct SilhouetteTree;
struct Topology;

/// Appends, in a fixed order, one half-edge of each edge whose faces all lie on one side of it in
/// the picture: borders, then edges between a front and a back face, however those are wound. Of
/// two faces it gives the one nearer the eye. `eye` is homogeneous and in the mesh's space; with
/// w = 0 it is the direction to the eye.
void find_silhouettes(const Mesh& mesh, const Vec4f& eye, std::vector<HalfEdge>& out);

/// The same search in parts, for a caller that goes on to work on each while it is in the cache.
class SilhouetteSearch {
 public:
  SilhouetteSearch(const Mesh& mesh, const Vec4f& eye);

  std::size_t parts() const;
  /// What `find_silhouettes` gives is these, end to end.
  std::vector<HalfEdge> find(std::size_t part) const;

 private:
  const Mesh& mesh_;
  const Topology& topology_;
  const SilhouetteTree& tree_;
  Vec4f eye_;
};

/// The inner edges across which the shading normal, the material, its maps' UVs or any other
/// attribute jumps, one half-edge of each. Get them from `mesh.derived`.
struct ShadingSeams {
  explicit ShadingSeams(const Mesh& mesh);
  std::vector<HalfEdge> edges;
};

}  // namespace inkcast
