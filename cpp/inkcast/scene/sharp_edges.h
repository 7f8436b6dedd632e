#pragma once

#include <cstdint>
#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// A regular edge, and the cosine of the angle between its faces' normals.
struct Bend {
  HalfEdge edge;
  float cosine;
};

/// The cosine below which an edge bends by more than `degrees`. One that bends by just that is
/// left out, however it is rounded.
float bend_cosine(float degrees);

/// The regular edges that bend by more than `degrees`.
std::vector<Bend> find_bends(const Mesh& mesh, float degrees);

/// Where a mesh is not meant to be smooth: at its `crease_angle`, or else as its shape suggests.
///
/// No one angle suits all meshes: a chamfer and a coarse torus both bend by 45 degrees, and the
/// noise of a scan by more. So each connected shell is judged. One whose bends are largely hard or
/// square is *machined*, and sharp from 30 degrees. Any other is sharp only along long, hard
/// ridges.
struct SharpEdges {
  explicit SharpEdges(const Mesh& mesh);

  std::vector<HalfEdge> edges;  ///< Regular edges, ascending.
  /// By face, 1 where a corner may be the tip of a cone. Empty if none may.
  std::vector<std::uint8_t> machined;
  /// The cosine of the most by which a face's normal may differ from that of such a corner.
  float tip_cosine;
};

}  // namespace inkcast
