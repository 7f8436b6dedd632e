#include "inkcast/scene/fans.h"

#include "inkcast/core/parallel.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

constexpr std::uint32_t kUnset = ~0U;

/// The half-edge that continues a face smoothly over an edge where many meet, or `edge` itself.
HalfEdge smooth_partner(const Topology& topology, HalfEdge edge) {
  constexpr int kMostFaces = 8;
  constexpr float kSmooth = 0.85F;
  HalfEdge other = topology.ring[edge];
  for (int i = 0; i < kMostFaces && other != edge; ++i, other = topology.ring[other]) {
    const float cosine = topology.normals[edge / 3].dot(topology.normals[other / 3]);
    if (topology.agree(edge, other) && cosine > kSmooth) return other;
  }
  return edge;
}

}  // namespace

Fans::Fans(const Mesh& mesh, std::span<const HalfEdge> sharp,
           std::span<const std::uint32_t> suspect)
    : of_corner(mesh.faces.size()), count(static_cast<std::uint32_t>(mesh.positions.size())) {
  const auto& topology = mesh.derived<Topology>();
  std::vector<std::uint8_t> divided(mesh.positions.size());
  std::vector<bool> cut(topology.ring.size());
  for (const std::uint32_t vertex : suspect) divided[vertex] = 1;
  for (const auto edges : {sharp, std::span<const HalfEdge>(topology.irregular)}) {
    for (const HalfEdge edge : edges)
      divided[topology.tail(edge)] = divided[topology.head(edge)] = 1;
  }
  for (const HalfEdge edge : sharp) cut[edge] = cut[topology.ring[edge]] = true;
  parallel_for(of_corner.size(), 16384, [&](std::size_t face) {
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t vertex = topology.weld[mesh.faces[face][corner]];
      of_corner[face][corner] = divided[vertex] != 0 ? kUnset : vertex;
    }
  });
  if (sharp.empty() && suspect.empty() && topology.irregular.empty()) return;

  std::vector<HalfEdge> pending;
  for (HalfEdge seed = 0; seed < topology.ring.size(); ++seed) {
    if (at(seed) != kUnset) continue;
    const std::uint32_t vertex = topology.tail(seed);
    if (!topology.live(seed / 3)) {
      // A duplicate comes after its original, whose fans it shares.
      const bool duplicate = (topology.flags[seed / 3] & Topology::kDuplicate) != 0;
      at(seed) = duplicate ? at(topology.corner_at(topology.ring[seed], vertex)) : vertex;
      continue;
    }
    // The first fan of a vertex keeps its number.
    const std::uint32_t fan = divided[vertex] == 1 ? vertex : count++;
    divided[vertex] = 2;
    at(seed) = fan;
    for (pending.assign(1, seed); !pending.empty();) {
      const HalfEdge corner = pending.back();
      pending.pop_back();
      for (const HalfEdge edge : {corner, previous_in_face(corner)}) {
        if (cut[edge]) continue;
        const bool regular = topology.manifold(edge) && topology.agree(edge, topology.ring[edge]);
        const HalfEdge other = regular ? topology.ring[edge] : smooth_partner(topology, edge);
        const HalfEdge beyond = topology.corner_at(other, vertex);
        if (at(beyond) != kUnset) continue;
        at(beyond) = fan;
        pending.push_back(beyond);
      }
    }
  }
}

}  // namespace inkcast
