// Curvature after Rusinkiewicz (2004): fit a tensor to the differences along each face's edges,
// and average those round each node. The same step takes normals to the second fundamental form,
// and that to its derivative.

#include "inkcast/scene/curvature.h"

#include <algorithm>
#include <cmath>

#include <utility>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/scene/recent.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

constexpr std::size_t kGrain = 2048;

/// Symmetric tensors on a plane, by their entries (uu, uv, vv) and (uuu, uuv, uvv, vvv).
using Quadric = Eigen::Array3f;
using Cubic = Eigen::Array4f;

/// The same tensor on axes turned so that the first is `axis`, which is unit.
Quadric turned(const Quadric& t, const Vec2f& axis) {
  const float cc = axis.x() * axis.x();
  const float cs = axis.x() * axis.y();
  const float ss = axis.y() * axis.y();
  return {t[0] * cc + 2 * t[1] * cs + t[2] * ss, (t[2] - t[0]) * cs + t[1] * (cc - ss),
          t[0] * ss - 2 * t[1] * cs + t[2] * cc};
}

Cubic turned(const Cubic& t, const Vec2f& axis) {
  const Quadric on_u = turned(Quadric(t[0], t[1], t[2]), axis);
  const Quadric on_v = turned(Quadric(t[1], t[2], t[3]), axis);
  const Quadric first = axis.x() * on_u + axis.y() * on_v;
  return {first[0], first[1], first[2], axis.x() * on_v[2] - axis.y() * on_u[2]};
}

/// A face in axes of its own, and how those relate to the axes of its nodes.
struct Facet {
  Vec3f u = Vec3f::Zero();
  Vec3f v = Vec3f::Zero();
  std::array<Vec2f, 3> gradients;  ///< Of each corner's barycentric coordinate.
  std::array<Vec2f, 3> node_axes;  ///< Each node's first axis, laid into the face.
  float area = 0;                  ///< 0 for a face that is left out.

  template <class Tensor>
  Tensor from_node(const Tensor& tensor, int corner) const {
    return turned(tensor, Vec2f(node_axes[corner].x(), -node_axes[corner].y()));
  }
};

class Estimator {
 public:
  explicit Estimator(const Mesh& mesh)
      : topology_(mesh.derived<Topology>()),
        surface_(mesh.derived<SmoothSurface>()),
        corners_(mesh.derived<NodeCorners>()),
        facets_(mesh.faces.size()) {
    parallel_for(facets_.size(), kGrain, [&](std::size_t face) { measure(face, facets_[face]); });
  }

  float node_area(std::size_t node) const {
    float area = 0;
    for (const HalfEdge corner : corners_.at(node)) area += facets_[corner / 3].area / 3;
    return area;
  }

  Buffer<Quadric> second_form() const {
    return average<Quadric>([&](const Facet& facet, const Face& nodes) {
      Vec3f along_u = Vec3f::Zero();
      Vec3f along_v = Vec3f::Zero();
      for (int i = 1; i < 3; ++i) {
        const Vec3f change = surface_.normals[nodes[i]] - surface_.normals[nodes[0]];
        along_u += facet.gradients[i].x() * change;
        along_v += facet.gradients[i].y() * change;
      }
      return Quadric(along_u.dot(facet.u), (along_u.dot(facet.v) + along_v.dot(facet.u)) / 2,
                     along_v.dot(facet.v));
    });
  }

  Buffer<Cubic> derivative(const Buffer<Quadric>& form) const {
    return average<Cubic>([&](const Facet& facet, const Face& nodes) {
      const Quadric first = facet.from_node(form[nodes[0]], 0);
      Quadric along_u = Quadric::Zero();
      Quadric along_v = Quadric::Zero();
      for (int i = 1; i < 3; ++i) {
        const Quadric change = facet.from_node(form[nodes[i]], i) - first;
        along_u += facet.gradients[i].x() * change;
        along_v += facet.gradients[i].y() * change;
      }
      return Cubic(along_u[0], (2 * along_u[1] + along_v[0]) / 3, (along_u[2] + 2 * along_v[1]) / 3,
                   along_v[2]);
    });
  }

  template <class Tensor>
  Buffer<Tensor> smoothed(const Buffer<Tensor>& field) const {
    return average<Tensor>([&](const Facet& facet, const Face& nodes) {
      Tensor sum = Tensor::Zero();
      for (int i = 0; i < 3; ++i) sum += facet.from_node(field[nodes[i]], i);
      return Tensor(sum / 3);
    });
  }

 private:
  void measure(std::size_t face, Facet& facet) const {
    if (!topology_.sound(face)) return;
    const Face& nodes = surface_.triangles[face];
    const Vec3f normal = surface_.outward * topology_.normals[face];
    facet.u = normal.unitOrthogonal();
    facet.v = normal.cross(facet.u);
    std::array<Vec2f, 3> sides;
    for (int i = 0; i < 3; ++i) {
      const Vec3f side =
          surface_.positions[nodes[(i + 2) % 3]] - surface_.positions[nodes[(i + 1) % 3]];
      sides[i] = Vec2f(side.dot(facet.u), side.dot(facet.v));
    }
    const float twice_area = sides[0].x() * sides[1].y() - sides[0].y() * sides[1].x();
    if (std::abs(twice_area) < 1e-18F) return;
    for (int i = 0; i < 3; ++i) {
      facet.gradients[i] = Vec2f(-sides[i].y(), sides[i].x()) / twice_area;
      // The least rotation that takes the node's normal to the face's.
      const Vec3f& upright = surface_.normals[nodes[i]];
      const Vec3f axis = upright.unitOrthogonal();
      const float closeness = 1 + upright.dot(normal);
      if (closeness < 1) return;  // Folded over: it says nothing of the surface.
      const Vec3f laid = axis - (upright + normal) * (axis.dot(normal) / closeness);
      facet.node_axes[i] = Vec2f(laid.dot(facet.u), laid.dot(facet.v));
    }
    facet.area = std::abs(twice_area) / 2;
  }

  /// For each node, in its axes, the mean of what `on_face` gives for the faces round it.
  template <class Tensor, class OnFace>
  Buffer<Tensor> average(const OnFace& on_face) const {
    Buffer<Tensor> of_face(facets_.size());
    parallel_for(facets_.size(), kGrain, [&](std::size_t face) {
      if (facets_[face].area > 0) of_face[face] = on_face(facets_[face], surface_.triangles[face]);
    });
    Buffer<Tensor> of_node(surface_.positions.size());
    parallel_for(of_node.size(), kGrain, [&](std::size_t node) {
      Tensor sum = Tensor::Zero();
      float total = 0;
      for (const HalfEdge corner : corners_.at(node)) {
        const Facet& facet = facets_[corner / 3];
        if (facet.area == 0) continue;
        sum += facet.area * turned(of_face[corner / 3], facet.node_axes[corner % 3]);
        total += facet.area;
      }
      of_node[node] = total > 0 ? Tensor(sum / total) : sum;
    });
    return of_node;
  }

  const Topology& topology_;
  const SmoothSurface& surface_;
  const NodeCorners& corners_;
  Buffer<Facet> facets_;
};

/// The eigenvector of the eigenvalue that is larger in magnitude.
Vec2f major_axis(const Quadric& form) {
  const float half_gap = (form[0] - form[2]) / 2;
  const float spread =
      std::copysign(std::sqrt(half_gap * half_gap + form[1] * form[1]), form[0] + form[2]);
  const Vec2f axis = half_gap * spread >= 0 ? Vec2f(half_gap + spread, form[1])
                                            : Vec2f(form[1], spread - half_gap);
  const float length = axis.norm();
  return length > 1e-18F ? Vec2f(axis / length) : Vec2f::UnitX();
}

/// min(0.01 / k, 0.05 * radius), k being the 10th percentile of |curvature| by area.
float measure_features(const SmoothSurface& surface, const Estimator& estimator,
                       const Buffer<CurvaturePoint>& points) {
  std::vector<std::pair<float, float>> bends;
  bends.reserve(2 * points.size());
  Vec3d moment = Vec3d::Zero();
  double total = 0;
  for (std::size_t node = 0; node < points.size(); ++node) {
    const float area = estimator.node_area(node);
    bends.emplace_back(std::abs(points[node].k1), area / 2);
    bends.emplace_back(std::abs(points[node].k2), area / 2);
    moment += area * surface.positions[node].cast<double>();
    total += area;
  }
  if (total == 0) return 0;
  const Vec3f centroid = (moment / total).cast<float>();
  float radius = 0;
  for (const Vec3f& position : surface.positions)
    radius = std::max(radius, (position - centroid).norm());

  auto low = bends.begin();
  double wanted = total / 10;
  for (auto high = bends.end(); high - low > 1;) {
    const auto middle = low + (high - low) / 2;
    std::nth_element(low, middle, high);
    double below = 0;
    for (auto each = low; each != middle; ++each) below += each->second;
    if (below >= wanted) {
      high = middle;
    } else {
      wanted -= below;
      low = middle;
    }
  }
  return std::min(0.01F / std::max(low->first, 1e-9F), 0.05F * radius);
}

/// The view's direction in the tangent plane, on (e1, e2), and its length there.
std::pair<Vec2f, float> tangent_part(const CurvaturePoint& point, const Vec3f& normal,
                                     const Vec3f& view) {
  const Vec2f part(view.dot(point.e1), view.dot(normal.cross(point.e1)));
  const float sine = part.norm();
  return {sine > 1e-12F ? Vec2f(part / sine) : Vec2f::UnitX(), sine};
}

}  // namespace

Curvature::Curvature(const Mesh& mesh, int smoothing) {
  if (smoothing < 0 || smoothing > kMostSmoothing) {
    fail("smoothing must be from 0 to ", kMostSmoothing, ", got ", smoothing);
  }
  const auto& surface = mesh.derived<SmoothSurface>();
  const Estimator estimator(mesh);
  Buffer<Quadric> form = estimator.second_form();
  for (int pass = 0; pass < smoothing; ++pass) form = estimator.smoothed(form);
  const Buffer<Cubic> derivative = estimator.derivative(form);

  points.resize(form.size());
  parallel_for(points.size(), kGrain, [&](std::size_t node) {
    const Vec2f axis = major_axis(form[node]);
    const Quadric principal = turned(form[node], axis);
    const Cubic change = turned(derivative[node], axis);
    const Vec3f u = surface.normals[node].unitOrthogonal();
    points[node] = {principal[0],
                    principal[2],
                    axis.x() * u + axis.y() * surface.normals[node].cross(u),
                    {change[0], change[1], change[2], change[3]}};
  });
  feature_size = measure_features(surface, estimator, points);
}

std::shared_ptr<const Curvature> curvature_of(const Mesh& mesh, int smoothing) {
  return mesh.derived<Recent<int, Curvature>>().get(smoothing,
                                                    [&] { return Curvature(mesh, smoothing); });
}

RadialCurvature::RadialCurvature(const CurvaturePoint& point, const Vec3f& normal,
                                 const Vec3f& view)
    : cosine(normal.dot(view)) {
  const auto [w, length] = tangent_part(point, normal, view);
  const float a = w.x();
  const float b = w.y();
  const auto& c = point.derivative;
  const float along = a * a * (a * c[0] + 3 * b * c[1]) + b * b * (3 * a * c[2] + b * c[3]);
  const float torsion = (point.k2 - point.k1) * a * b;
  sine = length;
  value = point.k1 * a * a + point.k2 * b * b;
  derivative_times_sine = along * sine - 2 * cosine * torsion * torsion;
}

ViewCurvature::ViewCurvature(const CurvaturePoint& point, const Vec3f& normal, const Vec3f& view) {
  constexpr float kMostGrazing = 1e-3F;
  const Vec2f w = tangent_part(point, normal, view).first;
  const float stretch = 1 / std::max(std::abs(normal.dot(view)), kMostGrazing) - 1;
  const Eigen::Matrix2f unproject = Eigen::Matrix2f::Identity() + stretch * w * w.transpose();
  const Eigen::Matrix2f q = Vec2f(point.k1, point.k2).asDiagonal() * unproject;
  const Eigen::Matrix2f square = q.transpose() * q;
  const Vec2f fastest = major_axis({square(0, 0), square(0, 1), square(1, 1)});
  const Vec2f tangent = (unproject * fastest).normalized();
  value = (q * fastest).norm();
  direction = tangent.x() * point.e1 + tangent.y() * normal.cross(point.e1);
}

}  // namespace inkcast
