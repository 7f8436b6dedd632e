#include "inkcast/lines/sight.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "inkcast/trace/packets.h"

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

/// What a hit adds to a smooth line's sum.
int sheet_sign(const Shape& shape, std::uint32_t face, float u, float v) {
  constexpr float kRounding = 1e-6F;
  const Face& nodes = shape.surface->triangles[face];
  const float frontness = (1 - u - v) * shape.frontness(nodes[0]) + u * shape.frontness(nodes[1]) +
                          v * shape.frontness(nodes[2]);
  const bool front = shape.facing(face) == (shape.surface->outward > 0);
  return (front ? frontness : -frontness) > -kRounding ? 1 : -1;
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

void LineSight::cast_all(std::span<Glance> glances, bool outside) const {
  for (std::size_t first = 0; first < glances.size(); first += kBundle) {
    cast_bundle(glances.subspan(first, std::min<std::size_t>(kBundle, glances.size() - first)),
                outside);
  }
}

void LineSight::cast_bundle(std::span<Glance> glances, bool outside) const {
  Bundle bundle{};
  Lanes<float> starts{};
  Lanes<float> stops{};
  bool filtered = !plain_;
  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    const Vec3f& point = glances[i].point;
    // The ray starts just off its own faces, and skips what lies within a thirtieth of a pixel,
    // such as the floor on which they stand. A contour must count even that.
    const float depth = lens_.depth(point);
    const float pixel = lens_.pixel_size(depth);
    const float lift = std::max(3e-4F * pixel, 1e-6F * point.cwiseAbs().maxCoeff());
    const Vec3f origin = point + (outside ? segment.clearance : lift) * segment.normal;
    const Vec3f direction =
        lens_.orthographic ? Vec3f(-lens_.axes.col(2)) : Vec3f((lens_.eye - point) / depth);
    for (int axis = 0; axis < 3; ++axis) {
      bundle.origin[axis][i] = origin[axis];
      bundle.direction[axis][i] = direction[axis];
    }
    starts[i] = segment.kind == LineKind::Contour ? 2 * lift : std::max(0.03F * pixel, 4 * lift);
    stops[i] = std::max(depth - lens_.near, starts[i]);
    bundle.active |= 1U << i;
    filtered = filtered || (segment.smooth && !outside);
  }

  Lanes<Sum> sums;
  const auto blocks = [&](const Candidate& candidate) {
    const auto& [lane, hit, ray] = candidate;
    const std::uint32_t face = hit.primID;
    const std::uint32_t draw = world_.draw_of(hit.instID[0], hit.geomID, face);
    if (world_.alpha(draw, face, hit.u, hit.v) < 0.5F) return false;
    const Shape& shape = shapes_[world_.draws()[draw].object];
    const bool culled = shape.culled(face);
    if (outside || !glances[lane].segment->smooth) return !culled;
    const int sign = sheet_sign(shape, face, hit.u, hit.v);
    const bool doubled = !shape.topology->live(face) && shape.material(face).double_sided;
    return !doubled && (sign < 0 || !culled) && !sums[lane].add(shape.id, face, sign);
  };
  Filter filter(blocks);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  if (filtered) filter.install(arguments);
  for_packets(bundle, [&]<int N>(Packet<N>& packet, int first) {
    std::copy_n(&starts[first], N, packet.ray.tnear);
    std::copy_n(&stops[first], N, packet.ray.tfar);
    packet.occlude(scene_, &arguments);
    std::copy_n(packet.ray.tfar, N, &stops[first]);
  });

  for (std::size_t i = 0; i < glances.size(); ++i) {
    const Segment& segment = *glances[i].segment;
    const int layers =
        stops[i] < 0 ? 2 : sums[i].total - (segment.smooth && segment.tucked ? 1 : 0);
    glances[i].seen = layers <= 0 ? Seen::Visible : Seen::Hidden;
    if (layers == 1 && segment.hollow) glances[i].seen = Seen::Doubtful;
    if (layers <= 0 && sums[i].count > 0 && segment.kind == LineKind::Contour)
      glances[i].seen = Seen::Likely;
  }
}

}  // namespace inkcast
