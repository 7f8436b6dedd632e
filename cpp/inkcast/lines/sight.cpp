#include "inkcast/lines/sight.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "inkcast/trace/device.h"

namespace inkcast {
namespace {

/// The hits that one ray has added up.
struct Sum {
  /// Embree may report a hit twice. Says whether there was room for this one.
  bool add(std::uint32_t object, std::uint32_t face, int sign) {
    const std::uint64_t hit = std::uint64_t{object} << 32U | face;
    if (std::count(hits.begin(), hits.begin() + count, hit) > 0) return true;
    if (count == std::ssize(hits)) return false;
    hits[count++] = hit;
    total += sign;
    return true;
  }

  int total = 0;
  int count = 0;
  std::array<std::uint64_t, 15> hits;
};

/// What a packet's filter reads and adds to.
struct Tally : RTCRayQueryContext {
  const World* world;
  std::span<const Shape> shapes;
  const Glance* glances;
  Sum* sums;  ///< Null where every ray is plain.
};

/// What a hit adds to a smooth line's sum.
int sheet_sign(const Shape& shape, std::uint32_t face, float u, float v) {
  constexpr float kRounding = 1e-6F;
  const Face& nodes = shape.surface->triangles[face];
  const float frontness = (1 - u - v) * shape.frontness(nodes[0]) + u * shape.frontness(nodes[1]) +
                          v * shape.frontness(nodes[2]);
  const bool front = shape.facing(face) == (shape.surface->outward > 0);
  return (front ? frontness : -frontness) > -kRounding ? 1 : -1;
}

void filter(const RTCFilterFunctionNArguments* arguments) {
  Tally& tally = *static_cast<Tally*>(arguments->context);
  RTCHitN* hits = arguments->hit;
  const unsigned count = arguments->N;
  for (unsigned i = 0; i < count; ++i) {
    if (arguments->valid[i] == 0) continue;
    const std::uint32_t face = RTCHitN_primID(hits, count, i);
    const std::uint32_t draw = tally.world->draw_of(RTCHitN_instID(hits, count, i, 0),
                                                    RTCHitN_geomID(hits, count, i), face);
    const Shape& shape = tally.shapes[tally.world->draws()[draw].object];
    const float u = RTCHitN_u(hits, count, i);
    const float v = RTCHitN_v(hits, count, i);
    const bool solid = tally.world->alpha(draw, face, u, v) >= 0.5F;
    const unsigned ray = RTCRayN_id(arguments->ray, count, i);
    const bool smooth = solid && tally.sums != nullptr && tally.glances[ray].segment->smooth;
    const int sign = smooth ? sheet_sign(shape, face, u, v) : 0;
    const bool culled = shape.culled(face);

    const bool doubled = !shape.topology->live(face) && shape.material(face).double_sided;
    const bool counts = sign != 0 && !doubled && (sign < 0 || !culled);
    const bool passes =
        counts ? tally.sums[ray].add(shape.id, face, sign) : !solid || culled || sign != 0;
    if (passes) arguments->valid[i] = 0;
  }
}

void cast(const int* valid, RTCScene scene, RTCRayNt<4>& rays, RTCOccludedArguments* arguments) {
  rtcOccluded4(valid, scene, reinterpret_cast<RTCRay4*>(&rays), arguments);
}
void cast(const int* valid, RTCScene scene, RTCRayNt<8>& rays, RTCOccludedArguments* arguments) {
  rtcOccluded8(valid, scene, reinterpret_cast<RTCRay8*>(&rays), arguments);
}
void cast(const int* valid, RTCScene scene, RTCRayNt<16>& rays, RTCOccludedArguments* arguments) {
  rtcOccluded16(valid, scene, reinterpret_cast<RTCRay16*>(&rays), arguments);
}

}  // namespace

/// Whether each half-edge of each object passes through a surface, as far as views have asked.
struct PiercedEdges {
  enum State : std::uint8_t { kUnknown, kClear, kPierced };

  explicit PiercedEdges(const World& world) {
    constexpr std::size_t kMostStates = std::size_t{1} << 26U;
    std::size_t total = 0;
    for (const Object& object : world.objects()) {
      const std::size_t count = 3 * object.mesh->faces.size();
      total += count;
      of_object.emplace_back(total <= kMostStates ? count : 0);
    }
  }

  mutable std::vector<std::vector<std::atomic<State>>> of_object;  ///< Empty past the limit.
};

Sight::Sight(const World& world, const Lens& lens, std::span<const Shape> shapes)
    : world_(world),
      lens_(lens),
      shapes_(shapes),
      scene_(world.embree()),
      pierced_(world.derived<PiercedEdges>()),
      plain_(std::ranges::all_of(world.parts(),
                                 [](const Part& part) { return stops_rays(*part.material); })) {}

bool Sight::meets_surface(const Vec3f& from, const Vec3f& to, const Vec3f& normal) const {
  constexpr float kLift = 2e-6F;   // Clears the faces that the segment lies on,
  constexpr float kInset = 1e-3F;  // and this, those that meet at its ends.
  const Vec3f origin = from + kLift * normal;
  const Vec3f along = to - from;
  RTCRay ray{origin.x(), origin.y(), origin.z(), kInset, along.x(), along.y(),
             along.z(),  0,          1 - kInset, ~0U,    0,         0};
  rtcOccluded1(scene_, &ray);
  return ray.tfar < 0;
}

bool Sight::may_pierce(const Segment& segment) const {
  constexpr float kNoNearPlane = 1e-6F;
  if ((lens_.near > kNoNearPlane || lens_.orthographic) &&
      lens_.near > lens_.depth(Vec3f::Zero()) - 1)
    return true;
  if (segment.corner < 0) return meets_surface(segment.ends[0], segment.ends[1], segment.normal);

  const HalfEdge edge = 3 * segment.face + segment.corner;
  std::vector<std::atomic<PiercedEdges::State>>& states = pierced_.of_object[segment.object];
  PiercedEdges::State state =
      states.empty() ? PiercedEdges::kUnknown : states[edge].load(std::memory_order_relaxed);
  if (state == PiercedEdges::kUnknown) {
    // What is remembered must not depend on the view.
    const Shape& shape = shapes_[segment.object];
    const Topology& topology = *shape.topology;
    const Vec3f normal = topology.normals[segment.face] + topology.normals[topology.ring[edge] / 3];
    const bool meets =
        meets_surface(shape.unit(topology.tail(edge)), shape.unit(topology.head(edge)),
                      shape.rotation * normal.normalized());
    state = meets ? PiercedEdges::kPierced : PiercedEdges::kClear;
    if (!states.empty()) states[edge].store(state, std::memory_order_relaxed);
  }
  return state == PiercedEdges::kPierced;
}

void Sight::look(std::span<Glance> glances) const {
  cast_all(glances, false);
  std::vector<Glance> again;
  for (const Glance& glance : glances) {
    if (glance.seen == Seen::Likely) again.push_back(glance);
  }
  if (again.empty()) return;
  cast_all(again, true);
  auto second = again.begin();
  for (Glance& glance : glances) {
    if (glance.seen == Seen::Likely && (second++)->seen == Seen::Visible)
      glance.seen = Seen::Visible;
  }
}

void Sight::cast_all(std::span<Glance> glances, bool outside) const {
  const int width = packet_width();
  for (std::size_t first = 0; first < glances.size(); first += width) {
    const auto some = glances.subspan(first, std::min<std::size_t>(width, glances.size() - first));
    if (width == 16) cast_packet<16>(some, outside);
    if (width == 8) cast_packet<8>(some, outside);
    if (width == 4) cast_packet<4>(some, outside);
  }
}

template <int Width>
void Sight::cast_packet(std::span<Glance> glances, bool outside) const {
  alignas(64) RTCRayNt<Width> rays{};
  alignas(64) std::array<int, Width> valid{};
  bool filtered = !plain_;
  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    const Vec3f& point = glances[i].point;
    // The ray starts just off its own faces, and skips what lies within a thirtieth of a
    // pixel, such as the floor on which they stand. A contour must count even that.
    const float depth = lens_.depth(point);
    const float pixel = lens_.pixel_size(depth);
    const float lift = std::max(3e-4F * pixel, 1e-6F * point.cwiseAbs().maxCoeff());
    const Vec3f origin = point + (outside ? segment.clearance : lift) * segment.normal;
    const Vec3f direction =
        lens_.orthographic ? Vec3f(-lens_.axes.col(2)) : Vec3f((lens_.eye - point) / depth);
    rays.org_x[i] = origin.x();
    rays.org_y[i] = origin.y();
    rays.org_z[i] = origin.z();
    rays.dir_x[i] = direction.x();
    rays.dir_y[i] = direction.y();
    rays.dir_z[i] = direction.z();
    rays.tnear[i] =
        segment.kind == LineKind::Contour ? 2 * lift : std::max(0.03F * pixel, 4 * lift);
    rays.tfar[i] = std::max(depth - lens_.near, rays.tnear[i]);
    rays.mask[i] = ~0U;
    rays.id[i] = static_cast<unsigned>(i);
    valid[i] = -1;
    filtered = filtered || (segment.smooth && !outside);
  }

  std::array<Sum, Width> sums;
  Tally tally{{}, &world_, shapes_, glances.data(), outside ? nullptr : sums.data()};
  rtcInitRayQueryContext(&tally);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.context = &tally;
  if (filtered) arguments.filter = filter;
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  cast(valid.data(), scene_, rays, &arguments);

  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    const int layers =
        rays.tfar[i] < 0 ? 2 : sums[i].total - (segment.smooth && segment.tucked ? 1 : 0);
    glances[i].seen = layers <= 0 ? Seen::Visible : Seen::Hidden;
    if (layers == 1 && segment.hollow) glances[i].seen = Seen::Doubtful;
    if (layers <= 0 && sums[i].count > 0 && segment.kind == LineKind::Contour)
      glances[i].seen = Seen::Likely;
  }
}

}  // namespace inkcast
