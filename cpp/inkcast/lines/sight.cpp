#include "inkcast/lines/sight.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "inkcast/trace/packets.h"

namespace inkcast {
namespace {

/// What a hit adds to a smooth line's sum.
int sheet_sign(const Shape& shape, std::uint32_t face, float u, float v) {
  constexpr float kRounding = 1e-6F;
  const Face& nodes = shape.surface->triangles[face];
  const float frontness = (1 - u - v) * shape.frontness(nodes[0]) + u * shape.frontness(nodes[1]) +
                          v * shape.frontness(nodes[2]);
  const bool front = shape.facing(face) == (shape.surface->outward > 0);
  return (front ? frontness : -frontness) > -kRounding ? 1 : -1;
}

std::uint64_t key_of(const Shape& shape, std::uint32_t index) {
  return std::uint64_t{shape.id} << 32U | index;
}

bool doubled(const Shape& shape, std::uint32_t face) {
  return !shape.topology->live(face) && shape.material(face).double_sided;
}

}  // namespace

/// The hits that one ray has added up.
struct LineSight::Sum {
  /// Embree may report a hit twice. Says whether there was room for this one.
  bool add(const Shape& shape, std::uint32_t face, int sign) {
    if (std::count(hits.begin(), hits.begin() + count, key_of(shape, face)) > 0) return true;
    if (count == std::ssize(hits)) return false;
    shells[count] = key_of(shape, shape.surface->shells[face]);
    hits[count++] = key_of(shape, face);
    total += sign;
    return true;
  }
  bool met_shell_of(const Shape& shape, std::uint32_t face) const {
    const std::uint64_t shell = key_of(shape, shape.surface->shells[face]);
    return std::count(shells.begin(), shells.begin() + count, shell) > 0;
  }

  int total = 0;
  int count = 0;
  std::array<std::uint64_t, 15> hits;
  std::array<std::uint64_t, 15> shells;
};

/// Rays that each have a span of their own.
struct LineSight::Probe : Bundle {
  Lanes<float> starts;
  Lanes<float> stops;
};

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

LineSight::LineSight(const World& world, const Lens& lens, std::span<const Shape> shapes)
    : world_(world),
      lens_(lens),
      shapes_(shapes),
      scene_(world.embree()),
      pierced_(world.derived<PiercedEdges>()),
      plain_(std::ranges::all_of(world.parts(),
                                 [](const Part& part) { return stops_rays(*part.material); })) {}

bool LineSight::meets_surface(const Vec3f& from, const Vec3f& to, const Vec3f& normal) const {
  constexpr float kLift = 2e-6F;   // Clears the faces that the segment lies on,
  constexpr float kInset = 1e-3F;  // and this, those that meet at its ends.
  const Vec3f origin = from + kLift * normal;
  const Vec3f along = to - from;
  RTCRay ray{origin.x(), origin.y(), origin.z(), kInset, along.x(), along.y(),
             along.z(),  0,          1 - kInset, ~0U,    0,         0};
  rtcOccluded1(scene_, &ray);
  return ray.tfar < 0;
}

bool LineSight::may_pierce(const Segment& segment) const {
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

void LineSight::look(std::span<Glance> glances) const {
  for (std::size_t first = 0; first < glances.size(); first += kBundle)
    look_at_bundle(glances.subspan(first, std::min<std::size_t>(kBundle, glances.size() - first)));
}

template <class Offset>
LineSight::Probe LineSight::aim(std::span<const Glance> glances, const Offset& offset) const {
  Probe probe{};
  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    const Vec3f& point = glances[i].point;
    // The ray starts just off its own faces, and skips what lies within a thirtieth of a pixel,
    // such as the floor on which they stand. A contour must count even that.
    const float depth = lens_.depth(point);
    const float pixel = lens_.pixel_size(depth);
    const float lift = std::max(3e-4F * pixel, 1e-6F * point.cwiseAbs().maxCoeff());
    const Vec3f direction =
        lens_.orthographic ? Vec3f(-lens_.axes.col(2)) : Vec3f((lens_.eye - point) / depth);
    const Vec3f origin = point + offset(segment, direction, lift);
    for (int axis = 0; axis < 3; ++axis) {
      probe.origin[axis][i] = origin[axis];
      probe.direction[axis][i] = direction[axis];
    }
    probe.starts[i] =
        segment.kind == LineKind::Contour ? 2 * lift : std::max(0.03F * pixel, 4 * lift);
    probe.stops[i] = std::max(depth - lens_.near, probe.starts[i]);
    probe.active |= 1U << i;
  }
  return probe;
}

template <class Blocks>
unsigned LineSight::cast(const Probe& probe, bool filtered, const Blocks& blocks) const {
  const auto accept = [&](const Candidate& candidate) {
    const RTCHit& hit = candidate.hit;
    const std::uint32_t draw = world_.draw_of(hit.instID[0], hit.geomID, hit.primID);
    return world_.alpha(draw, hit.primID, hit.u, hit.v) >= 0.5F &&
           blocks(candidate.lane, shapes_[world_.draws()[draw].object], hit);
  };
  Filter filter(accept);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  if (filtered) filter.install(arguments);
  unsigned blocked = 0;
  for_packets(probe, [&]<int N>(Packet<N>& packet, int first) {
    std::copy_n(&probe.starts[first], N, packet.ray.tnear);
    std::copy_n(&probe.stops[first], N, packet.ray.tfar);
    packet.occlude(scene_, &arguments);
    blocked |= lane_mask<N>([&](int i) { return packet.ray.tfar[i] < 0; }) << first;
  });
  return blocked;
}

void LineSight::look_at_bundle(std::span<Glance> glances) const {
  const auto solid = [](unsigned /*lane*/, const Shape& shape, const RTCHit& hit) {
    return !shape.culled(hit.primID);
  };
  const bool smooth =
      std::ranges::any_of(glances, [](const Glance& glance) { return glance.segment->smooth; });
  Lanes<Sum> sums;
  const unsigned blocked =
      cast(aim(glances, [](const Segment& segment, const Vec3f& /*way*/,
                           float lift) { return Vec3f(lift * segment.normal); }),
           smooth || !plain_, [&](unsigned lane, const Shape& shape, const RTCHit& hit) {
             if (!glances[lane].segment->smooth) return solid(lane, shape, hit);
             const int sign = sheet_sign(shape, hit.primID, hit.u, hit.v);
             return !doubled(shape, hit.primID) && (sign < 0 || solid(lane, shape, hit)) &&
                    !sums[lane].add(shape, hit.primID, sign);
           });

  unsigned likely = 0;
  unsigned unseen = 0;
  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    Seen& seen = glances[i].seen;
    seen = Seen::Hidden;
    if ((blocked >> i & 1U) != 0) continue;
    const int layers = sums[i].total - (segment.smooth && segment.tucked ? 1 : 0);
    if (layers == 1 && segment.hollow) seen = Seen::Doubtful;
    if (layers <= 0)
      seen = sums[i].count > 0 && segment.kind == LineKind::Contour ? Seen::Likely : Seen::Visible;
    if (seen == Seen::Likely) likely |= 1U << i;
    if (seen != Seen::Visible && segment.bounds()) unseen |= 1U << i;
  }
  if (likely != 0) {
    Probe probe = aim(glances, [](const Segment& segment, const Vec3f& /*way*/, float /*lift*/) {
      return Vec3f(segment.clearance * segment.normal);
    });
    probe.active = likely;
    likely &= ~cast(probe, !plain_, solid);
  }
  unseen &= ~likely;
  if ((likely | unseen) == 0) return;
  const unsigned rim = on_rim(glances, unseen, sums);
  for (std::size_t i = 0; i < glances.size(); ++i) {
    if ((likely >> i & 1U) != 0) glances[i].seen = Seen::Visible;
    if ((rim >> i & 1U) != 0) glances[i].seen = Seen::Rim;
  }
}

unsigned LineSight::on_rim(std::span<const Glance> glances, unsigned lanes,
                           std::span<const Sum> sums) const {
  constexpr float kBehindAll = 2.01F;  // The unit ball is 2 wide.
  constexpr float kAside = 16;         // Lifts.
  unsigned covered_once = 0;
  constexpr int kSteepestRim = 6;  // As where three solids coincide.
  for (const float side : {-kAside, kAside}) {
    Probe probe = aim(glances, [&](const Segment& segment, const Vec3f& way, float lift) {
      const Vec3f across = (segment.ends[1] - segment.ends[0]).cross(way).stableNormalized();
      return Vec3f(side * lift * across - kBehindAll * way);
    });
    for (float& stop : probe.stops) stop += kBehindAll;
    probe.active = lanes;
    Lanes<Sum> covers;
    lanes &= ~cast(probe, true, [&](unsigned lane, const Shape& shape, const RTCHit& hit) {
      const Segment& segment = *glances[lane].segment;
      const std::uint32_t face = hit.primID;
      const bool own = shape.id == segment.object &&
                       shape.surface->shells[face] == shape.surface->shells[segment.face];
      if (doubled(shape, face) || !(own || sums[lane].met_shell_of(shape, face))) return false;
      const int sign = sheet_sign(shape, face, hit.u, hit.v);
      const bool counts = shape.material(face).double_sided || (sign < 0) == shape.culled(face);
      return counts && !covers[lane].add(shape, face, sign);
    });
    covered_once ^= lane_mask([&](int i) { return covers[i].total > 0; });
    lanes &= lane_mask([&](int i) { return covers[i].total <= kSteepestRim; });
  }
  return lanes & covered_once;
}

}  // namespace inkcast
