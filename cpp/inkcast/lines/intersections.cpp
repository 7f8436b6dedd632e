#include "inkcast/lines/intersections.h"

#include <algorithm>
#include <optional>
#include <unsupported/Eigen/BVH>

#include "inkcast/core/error.h"
#include "inkcast/lines/shape.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// In unit space. A corner nearer than this to a plane lies in it.
constexpr double kFlush = 3e-7;

struct Triangle {
  std::array<Vec3f, 3> corners;
  std::uint32_t object;
  std::uint32_t face;

  Vec3d corner(int i) const { return corners[i].cast<double>(); }
  Vec3d normal() const { return (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalized(); }
};

/// Where a triangle crosses the plane of another. A corner in the plane counts as above it.
std::optional<std::array<Vec3d, 2>> cross_plane(const Triangle& triangle, const Triangle& plane) {
  const Vec3d normal = plane.normal();
  std::array<double, 3> heights{};
  for (int i = 0; i < 3; ++i) {
    heights[i] = normal.dot(triangle.corner(i) - plane.corner(0));
    if (std::abs(heights[i]) < kFlush) heights[i] = 0;
  }
  std::array<Vec3d, 2> ends;
  int found = 0;
  for (int i = 0; i < 3; ++i) {
    // Always from above to below, so that both faces of an edge get the very same point.
    const int above = heights[i] >= 0 ? i : (i + 1) % 3;
    const int below = heights[i] >= 0 ? (i + 1) % 3 : i;
    if (heights[above] < 0 || heights[below] >= 0) continue;
    const double share = heights[above] / (heights[above] - heights[below]);
    ends[found++] =
        triangle.corner(above) + share * (triangle.corner(below) - triangle.corner(above));
  }
  return found == 2 ? std::optional(ends) : std::nullopt;
}

void intersect(const Triangle& a, const Triangle& b, std::vector<Intersections::Cut>& out) {
  const auto in_b = [&](const Vec3f& corner) { return std::ranges::count(b.corners, corner) > 0; };
  if (std::ranges::count_if(a.corners, in_b) > 1) return;
  auto first = cross_plane(a, b);
  auto second = first ? cross_plane(b, a) : std::nullopt;
  if (!second) return;
  const Vec3d line = a.normal().cross(b.normal()).normalized();
  const auto along = [&line](const Vec3d& point) { return point.dot(line); };
  std::ranges::sort(*first, {}, along);
  std::ranges::sort(*second, {}, along);
  const Vec3d& from = std::ranges::max((*first)[0], (*second)[0], {}, along);
  const Vec3d& to = std::ranges::min((*first)[1], (*second)[1], {}, along);
  if (along(to) - along(from) <= kFlush) return;
  out.push_back({{from.cast<float>(), to.cast<float>()}, {a.object, b.object}, {a.face, b.face}});
}

/// What Eigen's tree asks of a search: here, the later triangles that one triangle may cut.
struct Search {
  bool intersectVolume(const Box3f& volume) const {
    return volume.intersects(boxes[index]);
  }  // NOLINT(*-naming)
  bool intersectObject(int other) const {  // NOLINT(*-naming)
    if (other > index && intersectVolume(boxes[other]))
      intersect(triangles[index], triangles[other], found);
    return false;
  }

  const std::vector<Triangle>& triangles;
  const std::vector<Box3f>& boxes;
  std::vector<Intersections::Cut>& found;
  int index;
};

}  // namespace

Intersections::Intersections(const World& world) {
  std::size_t total = 0;
  for (const Object& object : world.objects()) total += object.mesh->faces.size();
  if (total > kMaxTriangles) {
    fail("the scene has ", total, " triangles; intersection lines are limited to ", kMaxTriangles);
  }
  std::vector<Triangle> triangles;
  std::vector<Box3f> boxes;
  std::vector<int> indices;
  for (std::uint32_t id = 0; id < world.objects().size(); ++id) {
    const Shape shape(world, id, Vec4f::UnitW());
    for (std::uint32_t face = 0; face < shape.mesh->faces.size(); ++face) {
      if (!shape.topology->sound(face)) continue;
      Triangle triangle{{}, id, face};
      Box3f box;
      for (std::uint32_t i = 0; i < 3; ++i) {
        triangle.corners[i] = shape.unit(shape.topology->tail(3 * face + i));
        box.extend(triangle.corners[i]);
      }
      indices.push_back(static_cast<int>(triangles.size()));
      triangles.push_back(triangle);
      boxes.push_back(box);
    }
  }
  if (triangles.size() < 2) return;
  const Eigen::KdBVH<float, 3, int> tree(indices.begin(), indices.end(), boxes.begin(),
                                         boxes.end());
  collect(triangles.size(), 1024, cuts, [&](std::size_t begin, std::size_t end, auto& found) {
    for (std::size_t i = begin; i < end; ++i) {
      Search search{triangles, boxes, found, static_cast<int>(i)};
      Eigen::BVIntersect(tree, search);
    }
  });
}

}  // namespace inkcast
