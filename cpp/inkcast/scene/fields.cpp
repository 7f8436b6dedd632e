#include "inkcast/scene/fields.h"

#include <cmath>
#include <utility>

#include "inkcast/scene/curvature.h"
#include "inkcast/scene/disjoint_sets.h"
#include "inkcast/scene/normals.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

/// Corners share a tangent where they are joined and have one normal, one uv and one handedness.
struct Tangents {
  explicit Tangents(const Mesh& mesh);
  Attribute attribute;
};

Tangents::Tangents(const Mesh& mesh) {
  const auto& topology = mesh.derived<Topology>();
  const Attribute& normals = *mesh.derived<ShadingNormals>().normals;
  const Attribute& uvs = *mesh.attribute("uv");
  const auto normal_at = [&](HalfEdge corner) {
    return Vec3f(mesh.at(normals, corner / 3, static_cast<int>(corner % 3)));
  };
  const auto uv_at = [&](HalfEdge corner) {
    return Vec2f(mesh.at(uvs, corner / 3, static_cast<int>(corner % 3)));
  };

  const float scale = unit_scale(mesh);
  Buffer<Vec4f> of_face(mesh.faces.size());
  for (std::uint32_t face = 0; face < of_face.size(); ++face) {
    const Vec3f a = (mesh.corner(face, 1) - mesh.corner(face, 0)) * scale;
    const Vec3f b = (mesh.corner(face, 2) - mesh.corner(face, 0)) * scale;
    const Vec2f s = uv_at(3 * face + 1) - uv_at(3 * face);
    const Vec2f t = uv_at(3 * face + 2) - uv_at(3 * face);
    const float sign = s.x() * t.y() < s.y() * t.x() ? -1 : 1;
    const Vec3f along_u = sign * (a * t.y() - b * s.y());
    const Vec3f along_v = sign * (b * s.x() - a * t.x());
    const Vec3f normal = normal_at(3 * face) + normal_at(3 * face + 1) + normal_at(3 * face + 2);
    of_face[face].head<3>() = along_u.normalized();
    of_face[face].w() = normal.cross(along_u).dot(along_v) < 0 ? -1 : 1;
    if (!of_face[face].allFinite()) of_face[face] = Vec4f::UnitW();
  }

  DisjointSets groups(topology.ring.size());
  for_regular_edges(topology, 0, mesh.faces.size(), [&](HalfEdge edge, HalfEdge other) {
    if (of_face[edge / 3].w() != of_face[other / 3].w()) return;
    for (const HalfEdge a : {edge, next_in_face(edge)}) {
      const HalfEdge b = topology.corner_at(other, topology.tail(a));
      if (uv_at(a) == uv_at(b) && normal_at(a).isApprox(normal_at(b), 1e-3F)) groups.join(a, b);
    }
  });

  Buffer<Face> rows(mesh.faces.size());
  std::vector<HalfEdge> leaders;
  Buffer<float> values;
  for (HalfEdge corner = 0; corner < topology.ring.size(); ++corner) {
    const HalfEdge leader = groups.find(corner);
    if (leader == corner) {
      rows[corner / 3][corner % 3] = static_cast<std::uint32_t>(leaders.size());
      leaders.push_back(corner);
      values.insert(values.end(), {0, 0, 0, of_face[corner / 3].w()});
    }
    const std::size_t row = rows[corner / 3][corner % 3] = rows[leader / 3][leader % 3];
    const Vec3f& here = tail_position(mesh, corner);
    const Vec3f a = (tail_position(mesh, next_in_face(corner)) - here) * scale;
    const Vec3f b = (tail_position(mesh, previous_in_face(corner)) - here) * scale;
    const float angle = std::atan2(a.cross(b).norm(), a.dot(b));
    Eigen::Map<Vec3f>(values.data() + 4 * row) += angle * of_face[corner / 3].head<3>();
  }
  for (std::size_t row = 0; row < leaders.size(); ++row) {
    Eigen::Map<Vec3f> tangent(&values[4 * row]);
    const Vec3f normal = normal_at(leaders[row]).normalized();
    tangent -= normal * normal.dot(tangent);
    tangent =
        tangent.squaredNorm() > 1e-12F ? Vec3f(tangent.normalized()) : normal.unitOrthogonal();
  }
  attribute = attribute_from_rows(mesh, 4, std::move(values), std::move(rows));
}

struct PrincipalCurvatures {
  explicit PrincipalCurvatures(const Mesh& mesh) {
    const auto& surface = mesh.derived<SmoothSurface>();
    const auto curvature = curvature_of(mesh);
    Buffer<float> values;
    values.reserve(2 * curvature->points.size());
    for (const CurvaturePoint& point : curvature->points) {
      values.insert(values.end(), {point.k1 * surface.scale, point.k2 * surface.scale});
    }
    attribute = attribute_from_rows(mesh, 2, std::move(values), surface.triangles);
  }
  Attribute attribute;
};

/// No choice of signs suits every face, so each direction is stored with both.
struct PrincipalDirections {
  explicit PrincipalDirections(const Mesh& mesh)
      : attribute{Domain::Corner, 3, {}, mesh.derived<SmoothSurface>().triangles} {
    const auto curvature = curvature_of(mesh);
    for (const CurvaturePoint& point : curvature->points) {
      const Vec3f& e = point.e1;
      attribute.values.insert(attribute.values.end(),
                              {e.x(), e.y(), e.z(), -e.x(), -e.y(), -e.z()});
    }
    for (Face& rows : attribute.indices) {
      // Leaning towards one fixed direction makes most neighbouring faces agree too.
      Vec3f first = curvature->points[rows[0]].e1;
      if (first.dot(Vec3f(0.48F, 0.64F, 0.6F)) < 0) first = -first;
      for (std::uint32_t& row : rows) {
        row = 2 * row + (curvature->points[row].e1.dot(first) < 0 ? 1 : 0);
      }
    }
  }
  Attribute attribute;
};

}  // namespace

const Attribute* find_attribute(const Mesh& mesh, const std::string& name) {
  if (name == "normal") return mesh.derived<ShadingNormals>().normals;
  if (const Attribute* stored = mesh.attribute(name)) return stored;
  if (name == "tangent") {
    const Attribute* uvs = mesh.attribute("uv");
    return uvs != nullptr && uvs->width >= 2 ? &mesh.derived<Tangents>().attribute : nullptr;
  }
  if (name == "principal_curvatures") return &mesh.derived<PrincipalCurvatures>().attribute;
  if (name == "principal_direction") return &mesh.derived<PrincipalDirections>().attribute;
  return nullptr;
}

}  // namespace inkcast
