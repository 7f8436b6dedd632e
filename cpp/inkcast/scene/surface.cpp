#include "inkcast/scene/surface.h"

#include <numeric>
#include <utility>

#include "inkcast/scene/collect.h"
#include "inkcast/scene/disjoint_sets.h"
#include "inkcast/scene/normals.h"
#include "inkcast/scene/topology.h"

namespace inkcast {

SmoothSurface::SmoothSurface(const Mesh& mesh)
    : centre(mesh.bounds().center()), scale(unit_scale(mesh)) {
  const auto& topology = mesh.derived<Topology>();
  // Spherical weights suit a mesh that samples a smooth surface. Where the two disagree it does
  // not, as at a narrow bevel, and the others keep the large faces flat.
  constexpr float kAlike = 0.99F;
  const SmoothNormals spherical(mesh, Weighting::Spherical);
  SmoothNormals smooth(mesh, Weighting::Shading);
  triangles = std::move(smooth.rows);

  // Number the nodes as faces first use them, which drops the unused and keeps neighbours near.
  constexpr std::uint32_t kUnset = ~0U;
  Buffer<std::uint32_t> numbers(smooth.values.size() / 3, kUnset);
  double volume = 0;
  for (std::uint32_t face = 0; face < triangles.size(); ++face) {
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
      const std::size_t row = triangles[face][corner];
      if (numbers[row] == kUnset) {
        numbers[row] = static_cast<std::uint32_t>(positions.size());
        positions.emplace_back((mesh.positions[topology.tail(3 * face + corner)] - centre) * scale);
        const Vec3f shading(&smooth.values[3 * row]);
        const Vec3f exact(&spherical.values[3 * std::size_t{spherical.rows[face][corner]}]);
        normals.push_back(exact.dot(shading) > kAlike ? exact : shading);
      }
      triangles[face][corner] = numbers[row];
    }
    if (!topology.borders.empty() || !topology.live(face)) continue;
    const auto [a, b, c] = triangles[face];
    const float six_times = positions[a].dot(positions[b].cross(positions[c]));
    volume += topology.flipped(face) ? -six_times : six_times;
  }
  if (volume < 0) {
    outward = -1;
    for (Vec3f& normal : normals) normal = -normal;
  }

  DisjointSets connected(mesh.positions.size());
  for (HalfEdge first = 0; first < topology.ring.size(); first += 3) {
    connected.join(topology.tail(first), topology.tail(first + 1));
    connected.join(topology.tail(first), topology.tail(first + 2));
  }
  shells.resize(triangles.size());
  for (std::uint32_t face = 0; face < shells.size(); ++face)
    shells[face] = connected.find(topology.tail(3 * face));

  collect(triangles.size(), 8192, cuts, [&](auto begin, auto end, auto& found) {
    for_regular_edges(topology, begin, end, [&](HalfEdge edge, HalfEdge other) {
      if (std::minmax({node_at(edge), node_at(next_in_face(edge))}) !=
          std::minmax({node_at(other), node_at(next_in_face(other))})) {
        found.push_back(edge);
      }
    });
  });
}

Vec4f SmoothSurface::to_local(const Vec4f& point) const {
  if (point.w() == 0) return point.stableNormalized();
  const Vec3f local = (point.head<3>() / point.w() - centre) * scale;
  return {local.x(), local.y(), local.z(), 1};
}

NodeCorners::NodeCorners(const Mesh& mesh) {
  const auto& topology = mesh.derived<Topology>();
  const auto& surface = mesh.derived<SmoothSurface>();
  const auto for_sound_corners = [&](const auto& visit) {
    for (HalfEdge corner = 0; corner < topology.ring.size(); ++corner) {
      if (topology.sound(corner / 3)) visit(corner, surface.node_at(corner));
    }
  };
  starts_.assign(surface.positions.size() + 2, 0);
  for_sound_corners([&](HalfEdge /*corner*/, std::uint32_t node) { ++starts_[node + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  corners_.resize(starts_.back());
  for_sound_corners(
      [&](HalfEdge corner, std::uint32_t node) { corners_[starts_[node + 1]++] = corner; });
}

}  // namespace inkcast
