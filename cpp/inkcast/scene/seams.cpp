#include <algorithm>
#include <cmath>

#include "inkcast/scene/collect.h"
#include "inkcast/scene/normals.h"
#include "inkcast/scene/silhouettes.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

bool places_a_map(const Mesh& mesh, const std::string& attribute) {
  return std::ranges::any_of(mesh.materials, [&](const Material& material) {
    return std::ranges::any_of(material.maps,
                               [&](const auto& entry) { return entry.second.uv == attribute; });
  });
}

}  // namespace

ShadingSeams::ShadingSeams(const Mesh& mesh) {
  constexpr float kSameNormal = 0.9986F;  // The cosine of three degrees.
  const auto& topology = mesh.derived<Topology>();
  const auto& shading = mesh.derived<ShadingNormals>();
  std::vector<const Attribute*> others;
  for (const auto& [name, attribute] : mesh.attributes) {
    const bool unread = name.starts_with("uv") && !places_a_map(mesh, name);
    if (name != "normal" && name != "tangent" && !unread) others.push_back(&attribute);
  }
  const auto row = [&](const Attribute& attribute, HalfEdge corner) {
    return mesh.at(attribute, corner / 3, static_cast<int>(corner % 3));
  };
  const auto turned = [&](std::uint32_t face) {
    return topology.flipped(face) != (!shading.reversed.empty() && shading.reversed[face] != 0);
  };
  const auto jumps = [&](HalfEdge a, HalfEdge b) {
    const Eigen::Map<const Vec3f> m(row(*shading.normals, a));
    const Eigen::Map<const Vec3f> n(row(*shading.normals, b));
    const float sign = turned(a / 3) == turned(b / 3) ? 1 : -1;
    if (sign * m.dot(n) < kSameNormal * std::sqrt(m.squaredNorm() * n.squaredNorm())) return true;
    return std::ranges::any_of(others, [&](const Attribute* attribute) {
      const float* first = row(*attribute, a);
      return !std::equal(first, first + attribute->width, row(*attribute, b));
    });
  };

  // Most meshes keep everything on vertices that their faces share, and need no edge looked at.
  const auto on_vertices = [](const Attribute* each) { return each->domain == Domain::Vertex; };
  bool continuous = on_vertices(shading.normals) && std::ranges::all_of(others, on_vertices) &&
                    mesh.face_materials.empty();
  for (std::uint32_t v = 0; continuous && v < topology.weld.size(); ++v) {
    const auto same = [&](const Attribute* attribute) {
      const auto width = static_cast<std::size_t>(attribute->width);
      const float* first = &attribute->values[v * width];
      return std::equal(first, first + width, &attribute->values[topology.weld[v] * width]);
    };
    continuous =
        topology.weld[v] == v || (same(shading.normals) && std::ranges::all_of(others, same));
  }

  edges = topology.irregular;
  if (continuous) return;
  collect(mesh.faces.size(), 4096, edges, [&](auto begin, auto end, auto& found) {
    for_regular_edges(topology, begin, end, [&](HalfEdge edge, HalfEdge other) {
      if (mesh.material_of(edge / 3) != mesh.material_of(other / 3) ||
          jumps(edge, topology.corner_at(other, topology.tail(edge))) ||
          jumps(next_in_face(edge), topology.corner_at(other, topology.head(edge)))) {
        found.push_back(edge);
      }
    });
  });
}

}  // namespace inkcast
