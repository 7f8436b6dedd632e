#include "inkcast/trace/world.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/trace/bvh.h"

namespace inkcast {
namespace {

constexpr std::size_t kVertexGrain = 16384;

/// The positions that faces use, each once.
struct UsedPositions {
  explicit UsedPositions(const Mesh& mesh) : all(mesh.positions) {
    std::vector<std::uint8_t> used(all.size());
    for (const Face& face : mesh.faces) used[face[0]] = used[face[1]] = used[face[2]] = 1;
    if (std::ranges::count(used, 0) == 0) return;
    for (std::size_t v = 0; v < used.size(); ++v) {
      if (used[v] != 0) some.push_back(all[v]);
    }
    all = some;
  }
  std::span<const Vec3f> all;
  std::vector<Vec3f> some;
};

/// Calls `visit(instance index, positions)` on pieces of every instance, on all cores.
template <class Visit>
void for_used_positions(std::span<const Instance> instances, const Visit& visit) {
  parallel_for(instances.size(), instances.size() / 64 + 1, [&](std::size_t i) {
    const auto all = instances[i].mesh->derived<UsedPositions>().all;
    parallel_ranges(all.size(), kVertexGrain, [&](std::size_t begin, std::size_t end) {
      visit(i, all.subspan(begin, end - begin));
    });
  });
}

Part make_part(const Mesh& mesh, const Material& material, const Vec3f* positions,
               std::uint32_t object) {
  const Map* map = material.map("color");
  const Attribute* colors = mesh.attribute("color");
  const Attribute* uvs = map != nullptr ? mesh.attribute(map->uv) : nullptr;
  return {.mesh = &mesh,
          .material = &material,
          .unit_positions = positions,
          .first_object = object,
          .opaque = material.alpha_mode == AlphaMode::Opaque,
          .color_map = map,
          .uvs = uvs != nullptr && uvs->width >= 2 ? uvs : nullptr,
          .colors = colors != nullptr && colors->width == 4 ? colors : nullptr};
}

}  // namespace

World::World(std::vector<Instance> instances) : instances_(std::move(instances)) {
  if (instances_.empty()) fail("the scene is empty: add a mesh to it first");
  std::size_t draws = 0;
  for (const Instance& instance : instances_) {
    if (!instance.mesh || !instance.transform.matrix().allFinite()) {
      fail("an instance needs a mesh and a finite transform");
    }
    draws += instance.mesh->materials.size();
  }
  if (draws > kMaxDraws) fail("the scene has ", draws, " parts; the limit is ", kMaxDraws);
  measure();
  place();
}

void World::measure() {
  std::mutex mutex;
  Eigen::AlignedBox3d box;
  for_used_positions(instances_, [&](std::size_t i, std::span<const Vec3f> points) {
    Eigen::AlignedBox3d local;
    for (const Vec3f& point : points) local.extend(instances_[i].transform * point.cast<double>());
    const std::scoped_lock lock(mutex);
    box.extend(local);
  });
  centre_ = box.center();
  double squared = 0;
  for_used_positions(instances_, [&](std::size_t i, std::span<const Vec3f> points) {
    const Affine3d centred = Eigen::Translation3d(-centre_) * instances_[i].transform;
    double local = 0;
    for (const Vec3f& p : points)
      local = std::max(local, (centred * p.cast<double>()).squaredNorm());
    const std::scoped_lock lock(mutex);
    squared = std::max(squared, local);
  });
  radius_ = std::sqrt(squared);
  if (radius_ == 0) fail("the scene has no extent: all its vertices are at one point");
  if (!std::isfinite(radius_)) fail("the scene's transforms make it infinitely large");
}

void World::place() {
  struct Use {
    int count = 0;
    std::size_t first_part = std::numeric_limits<std::size_t>::max();
  };
  std::map<const Mesh*, Use> uses;
  for (const Instance& instance : instances_) ++uses[instance.mesh.get()].count;

  for (const Instance& instance : instances_) {
    const Mesh& mesh = *instance.mesh;
    const auto id = static_cast<std::uint32_t>(objects_.size());
    Affine3d to_unit = Eigen::Translation3d(-centre_) * instance.transform;
    to_unit.matrix() /= radius_;
    const double determinant = to_unit.linear().determinant();
    if (determinant == 0) fail("the transform of object ", id, " scales an axis to zero");
    objects_.push_back({.mesh = &mesh,
                        .to_unit = to_unit.cast<float>(),
                        .from_unit = to_unit.inverse().cast<float>(),
                        .first_draw = static_cast<std::uint32_t>(draws_.size()),
                        .mirrored = determinant < 0});

    Use& use = uses[&mesh];
    if (use.first_part > parts_.size()) {
      use.first_part = parts_.size();
      Vec3f* placed = nullptr;
      if (use.count == 1) {
        placed = unit_positions_.emplace_back(mesh.positions.size()).data();
        parallel_for(mesh.positions.size(), kVertexGrain, [&](std::size_t v) {
          placed[v] = (to_unit * mesh.positions[v].cast<double>()).cast<float>();
        });
      }
      for (const Material& material : mesh.materials) {
        parts_.push_back(make_part(mesh, material, placed, id));
        opaque_ = opaque_ && parts_.back().opaque;
      }
    }

    const double scale = std::cbrt(std::abs(determinant));
    Eigen::Matrix<float, 6, 4, Eigen::RowMajor> row;
    row.topRows<3>() = objects_.back().to_unit.matrix();
    row.bottomLeftCorner<3, 3>() = (to_unit.linear() / scale).inverse().transpose().cast<float>();
    row.bottomRightCorner<3, 1>() = Vec3d(id, determinant < 0 ? -1 : 1, scale).cast<float>();
    for (std::size_t m = 0; m < mesh.materials.size(); ++m) {
      draws_.push_back({id, static_cast<std::uint32_t>(use.first_part + m)});
      rows_.insert(rows_.end(), row.data(), row.data() + kRowWidth);
    }
  }
}

RTCScene World::embree() const { return derived<Bvh>().scene.get(); }

float World::alpha(std::uint32_t draw, std::uint32_t face, float u, float v) const {
  const Part& part = part_of(draw);
  if (part.opaque) return 1;
  const auto interpolated = [&](const Attribute* attribute, int component) {
    if (attribute == nullptr) return 0.0F;
    const auto at = [&](int corner) { return part.mesh->at(*attribute, face, corner)[component]; };
    return at(0) + u * (at(1) - at(0)) + v * (at(2) - at(0));
  };
  float alpha = part.material->color[3];
  if (part.colors != nullptr) alpha *= interpolated(part.colors, 3);
  if (part.color_map != nullptr) {
    const auto& m = part.color_map->transform;
    const float s = interpolated(part.uvs, 0);
    const float t = interpolated(part.uvs, 1);
    alpha *= part.color_map->texture->alpha(m[0] * s + m[1] * t + m[2], m[3] * s + m[4] * t + m[5]);
  }
  if (part.material->alpha_mode == AlphaMode::Mask) {
    return alpha >= part.material->alpha_cutoff ? 1 : 0;
  }
  return std::clamp(alpha, 0.0F, 1.0F);
}

std::vector<float> World::support(std::span<const Vec3f> directions) const {
  std::mutex mutex;
  std::vector<float> reach(directions.size(), -std::numeric_limits<float>::infinity());
  for_used_positions(instances_, [&](std::size_t i, std::span<const Vec3f> points) {
    const Affine3f& to_unit = objects_[i].to_unit;
    for (std::size_t k = 0; k < directions.size(); ++k) {
      const Vec3f along = to_unit.linear().transpose() * directions[k];
      float most = -std::numeric_limits<float>::infinity();
      for (const Vec3f& point : points) most = std::max(most, along.dot(point));
      const std::scoped_lock lock(mutex);
      reach[k] = std::max(reach[k], most + directions[k].dot(to_unit.translation()));
    }
  });
  return reach;
}

float World::clearance(const Vec3f& point, float limit) const {
  constexpr int kRays = 100;
  RTCScene scene = embree();
  for (int k = 0; k < kRays; ++k) {
    const Vec3f way = spiral_point(k, 1 - (2 * static_cast<float>(k) + 1) / kRays);
    RTCRayHit query{
        {point.x(), point.y(), point.z(), 0, way.x(), way.y(), way.z(), 0, limit, ~0U, 0, 0}, {}};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &query);
    limit = query.ray.tfar;
  }
  return limit;
}

}  // namespace inkcast
