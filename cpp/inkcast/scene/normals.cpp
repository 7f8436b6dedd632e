#include "inkcast/scene/normals.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <utility>

#include "inkcast/core/parallel.h"
#include "inkcast/scene/fans.h"
#include "inkcast/scene/sharp_edges.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

constexpr std::size_t kGrain = 8192;
using Row = Eigen::Map<Vec3f>;
using ConstRow = Eigen::Map<const Vec3f>;

/// The angle with this cosine and sine, both times one length, to a quarter of a degree.
float angle_of(float cosine, float sine) {
  constexpr float kEighthTurn = std::numbers::pi_v<float> / 4;
  const float tangent = (std::abs(cosine) - sine) / (std::abs(cosine) + sine);
  const float from_upright =
      kEighthTurn + tangent * (kEighthTurn + 0.273F * (1 - std::abs(tangent)));
  return 2 * kEighthTurn - std::copysign(from_upright, cosine);
}

Vec3f corner_weights(const Mesh& mesh, std::uint32_t face, float scale, Weighting weighting) {
  const Vec3f a = (mesh.corner(face, 1) - mesh.corner(face, 0)) * scale;
  const Vec3f b = (mesh.corner(face, 2) - mesh.corner(face, 1)) * scale;
  const Vec3f c = (mesh.corner(face, 0) - mesh.corner(face, 2)) * scale;
  const float area = a.cross(c).norm();
  if (weighting == Weighting::Spherical) {
    const Eigen::Array3f sides(a.squaredNorm(), b.squaredNorm(), c.squaredNorm());
    return (area / sides) / Eigen::Array3f(sides[2], sides[0], sides[1]);
  }
  return area *
         Vec3f(angle_of(-c.dot(a), area), angle_of(-a.dot(b), area), angle_of(-b.dot(c), area));
}

/// Each fan's weighted sum of face normals, and of the weights.
Buffer<Vec4f> sum_normals(const Mesh& mesh, const Fans& fans, Weighting weighting) {
  const auto& topology = mesh.derived<Topology>();
  const float scale = unit_scale(mesh);
  Buffer<Vec3f> weights(mesh.faces.size());
  parallel_for(weights.size(), kGrain, [&](std::size_t face) {
    weights[face] =
        topology.sound(face) ? corner_weights(mesh, face, scale, weighting) : Vec3f::Zero();
  });
  // One thread adds, so that the order of the sums is fixed.
  Buffer<Vec4f> sums(fans.count, Vec4f::Zero());
  for (std::size_t face = 0; face < weights.size(); ++face) {
    const Vec3f& n = topology.normals[face];
    const Vec4f normal(n.x(), n.y(), n.z(), 1);
    for (int corner = 0; corner < 3; ++corner) {
      sums[fans.of_corner[face][corner]] += weights[face][corner] * normal;
    }
  }
  return sums;
}

Attribute make_normals(const Mesh& mesh) {
  SmoothNormals smooth(mesh, Weighting::Shading);
  return attribute_from_rows(mesh, 3, std::move(smooth.values), std::move(smooth.rows));
}

bool usable(const float* row) {
  const float length = ConstRow(row).squaredNorm();
  return length > 0 && std::isfinite(length);
}

/// A copy in which each unusable row is the mean normal of the faces that use it.
Attribute mend_normals(const Mesh& mesh, const Attribute& stored) {
  Attribute mended = stored;
  for (std::size_t at = 0; at < stored.values.size(); at += 3) {
    if (!usable(&stored.values[at])) Row(&mended.values[at]).setZero();
  }
  const float scale = unit_scale(mesh);
  for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
    for (int corner = 0; corner < 3; ++corner) {
      const float* row = mesh.at(stored, face, corner);
      if (usable(row)) continue;
      Row(mended.values.data() + (row - stored.values.data())) += area_vector(mesh, face, scale);
    }
  }
  for (std::size_t at = 0; at < stored.values.size(); at += 3) {
    if (usable(&stored.values[at])) continue;
    Row row(&mended.values[at]);
    row = usable(row.data()) ? Vec3f(row.normalized()) : Vec3f::UnitZ();
  }
  return mended;
}

}  // namespace

SmoothNormals::SmoothNormals(const Mesh& mesh, Weighting weighting) {
  const auto& topology = mesh.derived<Topology>();
  const auto& sharp = mesh.derived<SharpEdges>();
  Fans fans(mesh, sharp.edges, {});
  Buffer<Vec4f> sums = sum_normals(mesh, fans, weighting);

  // Normals cancel where two surfaces touch at a point.
  std::vector<std::uint32_t> cancelled;
  for (std::uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    const Vec4f& sum = sums[vertex];
    if (sum.head<3>().squaredNorm() < 0.01F * sum.w() * sum.w()) cancelled.push_back(vertex);
  }
  if (!cancelled.empty()) {
    fans = Fans(mesh, sharp.edges, cancelled);
    sums = sum_normals(mesh, fans, weighting);
  }

  values.resize(3 * sums.size());
  std::atomic<bool> any_missing = false;
  parallel_for(sums.size(), kGrain, [&](std::size_t fan) {
    const Vec3f mean = sums[fan].head<3>() / sums[fan].w();
    const bool found = mean.squaredNorm() > 1e-8F;
    if (!found) sums[fan].w() = 0;
    if (!found) any_missing.store(true, std::memory_order_relaxed);
    Row(values.data() + 3 * fan) = found ? mean.normalized() : Vec3f::UnitZ();
  });

  // The tip of a cone has no one normal: there each face keeps its own.
  for (HalfEdge corner = 0;
       (any_missing || !sharp.machined.empty()) && corner < topology.ring.size(); ++corner) {
    if ((topology.flags[corner / 3] & (Topology::kCollapsed | Topology::kSliver)) != 0) continue;
    const std::size_t fan = fans.at(corner);
    const std::uint32_t original = (topology.live(corner / 3) ? corner : topology.ring[corner]) / 3;
    const Vec3f& own = topology.normals[original];
    const bool tip = !sharp.machined.empty() && sharp.machined[original] != 0 &&
                     own.dot(ConstRow(&values[3 * fan])) < sharp.tip_cosine;
    if (!tip && sums[fan].w() > 0) continue;
    fans.at(corner) = static_cast<std::uint32_t>(values.size() / 3);
    values.insert(values.end(), own.data(), own.data() + 3);
  }
  rows = std::move(fans.of_corner);
}

Attribute attribute_from_rows(const Mesh& mesh, int width, Buffer<float> values,
                              Buffer<Face> rows) {
  constexpr std::uint32_t kUnset = ~0U;
  Buffer<std::uint32_t> of_vertex(mesh.positions.size(), kUnset);
  for (std::size_t face = 0; face < rows.size(); ++face) {
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t row = rows[face][corner];
      const std::uint32_t before = std::exchange(of_vertex[mesh.faces[face][corner]], row);
      // As kUnset + 1 is 0, this is one test, and one that is predicted well.
      if (std::min(before + 1, before ^ row) != 0) {
        return {Domain::Corner, width, std::move(values), std::move(rows)};
      }
    }
  }
  Attribute result{Domain::Vertex, width, Buffer<float>(width * of_vertex.size()), {}};
  for (std::size_t vertex = 0; vertex < of_vertex.size(); ++vertex) {
    const std::size_t row = of_vertex[vertex] == kUnset ? 0 : of_vertex[vertex];
    for (int i = 0; i < width; ++i) result.values[vertex * width + i] = values[row * width + i];
  }
  return result;
}

ShadingNormals::ShadingNormals(const Mesh& mesh) : normals(mesh.attribute("normal")) {
  std::size_t good = 0;
  if (normals != nullptr && normals->width == 3) {
    for (std::size_t at = 0; at < normals->values.size(); at += 3) {
      good += usable(&normals->values[at]) ? 1 : 0;
    }
  }
  if (good == 0 || 3 * good < normals->values.size()) {
    made_ = good == 0 ? make_normals(mesh) : mend_normals(mesh, *normals);
    normals = &made_;
  }

  const float scale = unit_scale(mesh);
  std::atomic<bool> any = false;
  reversed.resize(mesh.faces.size());
  parallel_for(reversed.size(), kGrain, [&](std::size_t index) {
    const auto face = static_cast<std::uint32_t>(index);
    const Vec3f sum = ConstRow(mesh.at(*normals, face, 0)) + ConstRow(mesh.at(*normals, face, 1)) +
                      ConstRow(mesh.at(*normals, face, 2));
    reversed[face] = sum.dot(area_vector(mesh, face, scale)) < 0 ? 1 : 0;
    if (reversed[face] != 0) any.store(true, std::memory_order_relaxed);
  });
  if (!any) reversed = Buffer<std::uint8_t>();
}

}  // namespace inkcast
