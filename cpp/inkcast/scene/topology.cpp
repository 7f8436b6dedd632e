#include "inkcast/scene/topology.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "inkcast/core/parallel.h"
#include "inkcast/scene/collect.h"
#include "inkcast/scene/weld.h"

namespace inkcast {
namespace {

constexpr HalfEdge kNone = ~0U;
constexpr std::size_t kGrain = 4096;

/// A half-edge as seen from the lower of its ends: the higher end, then the half-edge itself.
using Spoke = std::uint64_t;
HalfEdge edge_of(Spoke spoke) { return static_cast<HalfEdge>(spoke); }

void sort_spokes(std::vector<Spoke>& spokes) {
  constexpr std::size_t kFew = 16;
  if (spokes.size() > kFew) {
    std::ranges::sort(spokes);
    return;
  }
  // An insertion sort that takes no branch on the data: several times faster for a usual vertex.
  for (std::size_t i = 1; i < spokes.size(); ++i) {
    Spoke carried = spokes[i];
    for (std::size_t j = 0; j < i; ++j) {
      const Spoke held = spokes[j];
      spokes[j] = held < carried ? held : carried;
      carried = held < carried ? carried : held;
    }
    spokes[i] = carried;
  }
}

/// Links the half-edges of one edge into a cycle that leaves out duplicate faces.
void link_edge(Topology& topology, std::span<Spoke> spokes) {
  const auto apex = [&](Spoke spoke) { return topology.tail(previous_in_face(edge_of(spoke))); };
  if (spokes.size() > 2) std::ranges::stable_sort(spokes, {}, apex);
  const HalfEdge first = edge_of(spokes[0]);
  HalfEdge last = first;
  for (std::size_t i = 1; i < spokes.size(); ++i) {
    const HalfEdge edge = edge_of(spokes[i]);
    if (apex(spokes[i]) == apex(spokes[i - 1])) {
      topology.ring[edge] = last;
      if (edge % 3 == 0) topology.flags[edge / 3] = Topology::kDuplicate;
    } else {
      topology.ring[last] = edge;
      last = edge;
    }
  }
  topology.ring[last] = first;
}

void link_faces(Topology& topology) {
  // `ring` first serves as the links of a list of half-edges for each lower end.
  Buffer<HalfEdge> lists(topology.weld.size(), kNone);
  Buffer<std::uint32_t> higher(topology.ring.size());
  for (std::uint32_t face = 0; face < topology.flags.size(); ++face) {
    const Face v{topology.tail(3 * face), topology.tail(3 * face + 1), topology.tail(3 * face + 2)};
    const bool collapsed = v[0] == v[1] || v[1] == v[2] || v[2] == v[0];
    topology.flags[face] = collapsed ? Topology::kCollapsed : 0;
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
      const HalfEdge edge = 3 * face + corner;
      const std::uint32_t lower = std::min(v[corner], v[(corner + 1) % 3]);
      higher[edge] = std::max(v[corner], v[(corner + 1) % 3]);
      topology.ring[edge] = collapsed ? edge : std::exchange(lists[lower], edge);
    }
  }
  parallel_ranges(lists.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    std::vector<Spoke> spokes;
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      spokes.clear();
      for (HalfEdge edge = lists[vertex]; edge != kNone; edge = topology.ring[edge]) {
        spokes.push_back(Spoke{higher[edge]} << 32U | edge);
      }
      sort_spokes(spokes);
      for (std::size_t from = 0, to = 0; from < spokes.size(); from = to) {
        while (to < spokes.size() && spokes[to] >> 32U == spokes[from] >> 32U) ++to;
        link_edge(topology, std::span(spokes).subspan(from, to - from));
      }
    }
  });
}

/// Fills `regular`, `borders` and `irregular`.
void classify_edges(Topology& topology) {
  std::vector<HalfEdge> others;
  collect(topology.flags.size(), kGrain, others, [&](auto begin, auto end, auto& found) {
    for (auto face = static_cast<std::uint32_t>(begin); face < end; ++face) {
      unsigned bits = 0;
      for (std::uint32_t corner = 0; corner < 3 && topology.live(face); ++corner) {
        const HalfEdge edge = 3 * face + corner;
        const HalfEdge other = topology.ring[edge];
        if (topology.manifold(edge) && topology.agree(edge, other)) {
          bits |= static_cast<unsigned>(edge < other) << corner;
        } else if (topology.tail(previous_in_face(other)) <=
                   topology.tail(previous_in_face(edge))) {
          found.push_back(edge);  // Round a cycle, the apex fails to ascend exactly once.
        }
      }
      topology.regular[face] = static_cast<std::uint8_t>(bits);
    }
  });
  topology.borders.clear();
  topology.irregular.clear();
  for (const HalfEdge edge : others) {
    (topology.ring[edge] == edge ? topology.borders : topology.irregular).push_back(edge);
  }
}

/// Whether a connected surface, whose faces now agree, would do better turned inside out. Most of
/// its area decides; where that is no clear guide, its volume should be positive.
bool inside_out(const Mesh& mesh, const Topology& topology, std::span<const std::uint32_t> faces) {
  const float scale = unit_scale(mesh);
  Vec3d centre = Vec3d::Zero();
  for (const std::uint32_t face : faces) centre += mesh.corner(face, 0).cast<double>();
  centre /= static_cast<double>(faces.size());
  double area = 0;
  double vote = 0;
  double volume = 0;
  for (const std::uint32_t face : faces) {
    const double sign = topology.flipped(face) ? -1 : 1;
    const Vec3d normal = area_vector(mesh, face, scale).cast<double>();
    area += normal.norm();
    vote += sign * normal.norm();
    volume += sign * normal.dot(mesh.corner(face, 0).cast<double>() - centre);
  }
  return std::abs(vote) > area / 2 ? vote < 0 : volume < 0;
}

void orient_faces(const Mesh& mesh, Topology& topology) {
  std::vector<bool> seen(mesh.faces.size());
  std::vector<std::uint32_t> surface;
  for (const HalfEdge seed : topology.irregular) {
    if (!topology.manifold(seed) || seen[seed / 3]) continue;
    seen[seed / 3] = true;
    surface.assign(1, seed / 3);
    for (std::size_t i = 0; i < surface.size(); ++i) {
      const HalfEdge first = 3 * surface[i];
      for (HalfEdge edge = first; edge < first + 3; ++edge) {
        const HalfEdge other = topology.ring[edge];
        if (!topology.manifold(edge) || seen[other / 3]) continue;
        seen[other / 3] = true;
        if (!topology.agree(edge, other)) topology.flags[other / 3] ^= Topology::kFlipped;
        surface.push_back(other / 3);
      }
    }
    if (!inside_out(mesh, topology, surface)) continue;
    for (const std::uint32_t face : surface) topology.flags[face] ^= Topology::kFlipped;
  }
}

HalfEdge longest_edge(const Mesh& mesh, std::uint32_t face, float scale) {
  return std::ranges::max({3 * face, 3 * face + 1, 3 * face + 2}, {}, [&](HalfEdge edge) {
    const Vec3f side = tail_position(mesh, next_in_face(edge)) - tail_position(mesh, edge);
    return (side * scale).squaredNorm();
  });
}

void find_normals(const Mesh& mesh, Topology& topology) {
  constexpr float kThinnest = 1e-6F;  // Height over length, below which rounding decides a normal.
  const float scale = unit_scale(mesh);
  std::vector<std::uint32_t> slivers;
  collect(mesh.faces.size(), kGrain, slivers, [&](auto begin, auto end, auto& found) {
    for (auto face = static_cast<std::uint32_t>(begin); face < end; ++face) {
      const Vec3f a = (mesh.corner(face, 1) - mesh.corner(face, 0)) * scale;
      const Vec3f b = (mesh.corner(face, 2) - mesh.corner(face, 0)) * scale;
      const Vec3f normal = a.cross(b);
      const float length = normal.norm();
      if (length > kThinnest * std::max(a.squaredNorm(), b.squaredNorm())) {
        topology.normals[face] = normal * ((topology.flipped(face) ? -1.0F : 1.0F) / length);
      } else {
        topology.normals[face] = Vec3f::UnitZ();
        topology.flags[face] |= Topology::kSliver;
        found.push_back(face);
      }
    }
  });
  // A sliver lies along its longest edge, and so in the plane of the face beyond that.
  constexpr int kMostSteps = 8;
  for (const std::uint32_t sliver : slivers) {
    std::uint32_t face = sliver;
    HalfEdge entry = kNone;
    for (int step = 0; step < kMostSteps && (topology.flags[face] & Topology::kSliver) != 0;
         ++step) {
      HalfEdge exit = longest_edge(mesh, face, scale);
      if (exit == entry || topology.ring[exit] == exit) exit = next_in_face(exit);
      entry = topology.ring[exit];
      face = entry / 3;
    }
    topology.normals[sliver] = topology.normals[face];
  }
}

}  // namespace

float unit_scale(const Mesh& mesh) {
  const float size = mesh.bounds().sizes().maxCoeff();
  return size > 0 ? std::ldexp(1.0F, -std::clamp(std::ilogb(size), -126, 126)) : 1.0F;
}

Topology::Topology(const Mesh& mesh)
    : corners(reinterpret_cast<const std::uint32_t*>(mesh.faces.data())),
      weld(weld_equal(mesh.positions)),
      ring(3 * mesh.faces.size()),
      regular(mesh.faces.size()),
      flags(mesh.faces.size()),
      normals(mesh.faces.size()) {
  link_faces(*this);
  classify_edges(*this);
  if (weld_borders(mesh, borders, weld)) {
    link_faces(*this);
    classify_edges(*this);
  }
  if (std::ranges::any_of(irregular, [this](HalfEdge edge) { return manifold(edge); })) {
    orient_faces(mesh, *this);
    classify_edges(*this);
  }
  find_normals(mesh, *this);
}

}  // namespace inkcast
