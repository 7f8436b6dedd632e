#include "inkcast/trace/rays.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "inkcast/core/vectorised.h"
#include "inkcast/scene/normals.h"

namespace inkcast {
namespace {

/// Hits this near each other, relative to their depth, lie on coincident faces.
constexpr float kCoincident = 8e-6F;
/// Less than this is nothing in an 8-bit picture.
constexpr float kInvisible = 1e-3F;

/// Sorts a ray's hits, whose weights are their alphas, and keeps the ones that show.
void composite(std::vector<Sight::Layer>& layers) {
  // Of coincident faces, one that faces the camera goes first, and a translucent one before that.
  const auto order = [](const Sight::Layer& layer) {
    const float handicap =
        (layer.weight < 1 ? 0.0F : 1.0F) + (layer.tag != layer.draw() ? 1.0F : 0);
    return std::tuple(layer.depth * (1 + handicap * kCoincident), layer.tag, layer.face);
  };
  std::ranges::sort(layers, {}, order);
  float passing = 1;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < layers.size() && passing > kInvisible; ++i) {
    Sight::Layer layer = layers[i];
    // A ray along an edge meets both its faces.
    const bool repeats = kept > 0 && layers[kept - 1].draw() == layer.draw() &&
                         layer.depth < layers[kept - 1].depth * (1 + kCoincident);
    if (repeats) continue;
    layer.weight *= passing;
    passing -= layer.weight;
    layers[kept++] = layer;
  }
  layers.resize(kept);
}

void aim(Bundle& bundle, const Lens& lens, const Lanes<float>& x, const Lanes<float>& y,
         unsigned active) {
  bundle.near = lens.near;
  bundle.far = lens.far;
  bundle.active = active;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3f start = lens.origins.row(axis);
    const Vec3f way = lens.directions.row(axis);
#pragma GCC unroll 1
    for (int i = 0; i < kBundle; ++i) {
      bundle.origin[axis][i] = start[0] * x[i] + start[1] * y[i] + start[2];
      bundle.direction[axis][i] = way[0] * x[i] + way[1] * y[i] + way[2];
    }
  }
}

}  // namespace

Rays::Rays(const World& world) : world_(world), scene_(world.embree()) {
  for (const Object& object : world.objects()) {
    const Mesh& mesh = *object.mesh;
    const auto& reversed = mesh.derived<ShadingNormals>().reversed;
    const bool copied = world.part_of(object.first_draw).unit_positions != nullptr;
    const auto is_opaque = [](const Material& m) { return m.alpha_mode == AlphaMode::Opaque; };
    const bool opaque = std::ranges::all_of(mesh.materials, is_opaque);
    const bool inside_out = copied && object.mirrored;
    targets_.push_back(
        {object.first_draw, mesh.face_materials.empty() ? nullptr : mesh.face_materials.data(),
         reversed.empty() ? nullptr : reversed.data(),
         copied ? Mat3f(Mat3f::Identity() * (inside_out ? -1 : 1))
                : Mat3f(object.from_unit.linear()),
         inside_out, opaque, opaque && mesh.face_materials.empty() && reversed.empty()});
  }
}

void Rays::look(const Lens& lens, const Lanes<float>& x, const Lanes<float>& y, unsigned active,
                Sight& sight) const {
  Bundle bundle;
  vectorised([&] {
    aim(bundle, lens, x, y, active);
    bundle.active = glance(bundle, sight);
  });
  if (bundle.active != 0) look_closely(bundle, sight);
}

/// Nearly every ray ends on the front of an opaque face, and that needs no filter. Returns the
/// rest.
unsigned Rays::glance(const Bundle& bundle, Sight& sight) const {
  alignas(64) Lanes<std::uint32_t> objects;
  alignas(64) Lanes<float> depths{};
  alignas(64) std::array<Lanes<float>, 3> normals{};
  objects.fill(RTC_INVALID_GEOMETRY_ID);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  for_packets(bundle, [&]<int N>(Packet<N>& packet, int first) {
    packet.intersect(scene_, &arguments);
    const auto& hit = packet.hit;
    const auto keep = [first](const auto& from, auto& lanes) {
      std::memcpy(&lanes[first], from, sizeof from);
    };
    keep(hit.u, sight.u);
    keep(hit.v, sight.v);
    keep(hit.primID, sight.face);
    keep(packet.ray.tfar, depths);
    keep(hit.Ng_x, normals[0]);
    keep(hit.Ng_y, normals[1]);
    keep(hit.Ng_z, normals[2]);
#pragma GCC unroll 1
    for (int i = 0; i < N; ++i)
      objects[first + i] = World::object_of(hit.instID[0][i], hit.geomID[i]);
  });

  alignas(64) Lanes<std::uint32_t> tags{};
  const unsigned any = lane_mask([&](int i) { return objects[i] != RTC_INVALID_GEOMETRY_ID; });
  unsigned clear = 0;
  for (unsigned left = any; left != 0;) {  // Once for each object in the bundle.
    const std::uint32_t object = objects[std::countr_zero(left)];
    const Target& met = targets_[object];
    const unsigned lanes = lane_mask([&](int i) { return objects[i] == object; });
    left &= ~lanes;
    const Mat3f& m = met.to_hit_space;
    clear |= lanes & lane_mask([&](int i) {
               const auto& [x, y, z] = bundle.direction;
               const auto along = [&](int k) {
                 return normals[k][i] * (m(k, 0) * x[i] + m(k, 1) * y[i] + m(k, 2) * z[i]);
               };
               return along(0) + along(1) + along(2) <= 0;
             });
    const std::uint32_t first_draw = met.first_draw;
#pragma GCC unroll 1
    for (int i = 0; i < kBundle; ++i)
      tags[i] |= first_draw & ((lanes & kLaneBits[i]) != 0 ? ~0U : 0U);
    each_bit(met.uniform ? 0 : lanes & clear, [&](int i) {
      const std::uint32_t face = sight.face[i];
      const std::uint32_t tag = met.tag(face, false);
      if (tag != first_draw) tags[i] = tag;  // A needless store would stall the next load.
      if (!met.opaque && world_.alpha(tag & ~Hit::kFlipped, face, sight.u[i], sight.v[i]) < 1)
        clear &= ~(1U << i);
    });
  }
#pragma GCC unroll 1
  for (int i = 0; i < kBundle; ++i) {
    const bool taken = (clear & kLaneBits[i]) != 0;
    const float depth = depths[i];
    const std::uint32_t tag = tags[i];
    sight.depth[i] = taken ? depth : kFar;
    sight.tag[i] = taken ? tag : Hit::kMiss;
  }
  sight.hit = clear;
  sight.layered = 0;
  return any & ~clear;
}

/// Collects every hit up to the first solid one, and works out which of them show.
void Rays::look_closely(const Bundle& bundle, Sight& sight) const {
  Lanes<float> solid;
  solid.fill(kFar);
  each_bit(bundle.active, [&](int lane) { sight.layers[lane].clear(); });
  const auto accept = [&](const Candidate& candidate) {
    const auto& [lane, hit, ray] = candidate;
    if (ray.tfar > solid[lane] * (1 + 3 * kCoincident)) return true;  // It only shortens the ray.
    const Target& met = targets_[World::object_of(hit.instID[0], hit.geomID)];
    const float along = hit.Ng_x * ray.dir_x + hit.Ng_y * ray.dir_y + hit.Ng_z * ray.dir_z;
    const bool behind = (along > 0) != met.inside_out;
    const Hit point{ray.tfar, hit.u, hit.v, hit.primID, met.tag(hit.primID, behind)};
    if (behind && !world_.part_of(point.draw()).material->double_sided) return false;
    const float alpha = world_.alpha(point.draw(), point.face, point.u, point.v);
    if (alpha > kInvisible) sight.layers[lane].push_back({point, alpha});
    if (alpha == 1) solid[lane] = std::min(solid[lane], point.depth);
    return false;
  };
  Filter filter(accept);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  filter.install(arguments);
  for_packets(bundle, [&](auto& packet, int /*first*/) { packet.intersect(scene_, &arguments); });

  each_bit(bundle.active, [&](int lane) {
    composite(sight.layers[lane]);
    if (sight.layers[lane].empty()) return;
    const Sight::Layer& nearest = sight.layers[lane].front();
    sight.depth[lane] = nearest.depth;
    sight.u[lane] = nearest.u;
    sight.v[lane] = nearest.v;
    sight.face[lane] = nearest.face;
    sight.tag[lane] = nearest.tag;
    sight.hit |= 1U << lane;
    if (nearest.weight < 1) sight.layered |= 1U << lane;
  });
}

Lanes<float> Rays::transmittance(const Bundle& bundle, bool coherent) const {
  Lanes<float> passing;
  Lanes<float> last{};
  passing.fill(1);
  const auto blocks = [&](const Candidate& candidate) {
    const auto& [lane, hit, ray] = candidate;
    const std::uint32_t draw = world_.draw_of(hit.instID[0], hit.geomID, hit.primID);
    const float alpha = world_.alpha(draw, hit.primID, hit.u, hit.v);
    const bool repeats = std::abs(ray.tfar - last[lane]) < kCoincident * ray.tfar;
    if (alpha == 1 || !repeats) passing[lane] *= 1 - alpha;
    if (alpha > 0) last[lane] = ray.tfar;
    return passing[lane] < kInvisible;
  };
  Filter filter(blocks);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  if (coherent) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  if (!world_.opaque()) filter.install(arguments);
  vectorised([&] {
    for_packets(bundle, [&]<int N>(Packet<N>& packet, int first) {
      packet.occlude(scene_, &arguments);
#pragma GCC unroll 1
      for (int i = 0; i < N; ++i) passing[first + i] *= packet.ray.tfar[i] < 0 ? 0.0F : 1.0F;
    });
  });
  return passing;
}

}  // namespace inkcast
