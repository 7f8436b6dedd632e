#include "inkcast/trace/shadow_bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "inkcast/core/parallel.h"
#include "inkcast/scene/silhouettes.h"

namespace inkcast {
namespace {

constexpr float kMostCells = 384;
/// In cells. It covers the gap between neighbouring boxes, which are at most a cell wide.
constexpr float kMargin = 0.35F;
constexpr int kBorder = 2;

}  // namespace

ShadowBounds::ShadowBounds(const World& world, const Vec3f& direction, float cell) {
  const float across = std::ceil(std::clamp(2 / cell, 1.0F, kMostCells));
  side_ = static_cast<int>(across) + 2 * kBorder;
  tops_.assign(static_cast<std::size_t>(side_) * side_, -std::numeric_limits<float>::infinity());
  const Vec3f x = direction.unitOrthogonal();
  to_sun_.linear().row(0) = x * across / 2;
  to_sun_.linear().row(1) = direction.cross(x) * across / 2;
  to_sun_.linear().row(2) = direction;
  to_sun_.translation() = Vec3f(across / 2 + kBorder, across / 2 + kBorder, 0);

  std::vector<HalfEdge> edges;
  for (const Object& object : world.objects()) {
    const Vec3f local = object.from_unit.linear() * direction;
    const Affine3f place = to_sun_ * object.to_unit;
    edges.clear();
    find_silhouettes(*object.mesh, {local.x(), local.y(), local.z(), 0}, edges);
    for (const HalfEdge edge : edges) {
      const auto corner = static_cast<int>(edge % 3);
      raise(place * object.mesh->corner(edge / 3, corner),
            place * object.mesh->corner(edge / 3, (corner + 1) % 3));
    }
    poll_interrupt();
  }
}

void ShadowBounds::raise(const Vec3f& a, const Vec3f& b) {
  const auto cell_of = [this](float at) { return std::clamp(static_cast<int>(at), 0, side_ - 1); };
  const int pieces = 1 + cell_of((b - a).head<2>().cwiseAbs().maxCoeff());
  Vec3f from = a;
  for (int k = 1; k <= pieces; ++k) {
    const Vec3f to = a + (b - a) * (static_cast<float>(k) / static_cast<float>(pieces));
    const Vec3f low = from.cwiseMin(to);
    const Vec3f high = from.cwiseMax(to);
    for (int y = cell_of(low.y() - kMargin); y <= cell_of(high.y() + kMargin); ++y) {
      for (int x = cell_of(low.x() - kMargin); x <= cell_of(high.x() + kMargin); ++x) {
        tops_[y * side_ + x] = std::max(tops_[y * side_ + x], high.z());
      }
    }
    from = to;
  }
}

bool ShadowBounds::is_clear(const Box3f& box) const {
  const Vec2f low = box.min().head<2>();
  const Vec2f high = box.max().head<2>();
  if (!((high - low).maxCoeff() <= 1 && low.minCoeff() >= 0 &&
        high.maxCoeff() < static_cast<float>(side_))) {
    return false;
  }
  const auto top = [this](float x, float y) {
    return tops_[static_cast<int>(y) * side_ + static_cast<int>(x)];
  };
  // The surface between two boxes may lie lower than either, by about as much as one is tall.
  return std::max({top(low.x(), low.y()), top(high.x(), low.y()), top(low.x(), high.y()),
                   top(high.x(), high.y())}) < 2 * box.min().z() - box.max().z() - 1e-4F;
}

}  // namespace inkcast
