#pragma once

#include <embree4/rtcore.h>

#include <array>
#include <cstring>
#include <type_traits>

#include "inkcast/core/lanes.h"
#include "inkcast/trace/device.h"

namespace inkcast {

/// Embree's packet of N rays, with its mask and the calls that take them.
template <int N>
struct Packet;

#define INKCAST_PACKET(N)                                         \
  template <>                                                     \
  struct Packet<N> : RTCRayHit##N {                               \
    void intersect(RTCScene scene, RTCIntersectArguments* args) { \
      rtcIntersect##N(valid, scene, this, args);                  \
    }                                                             \
    void occlude(RTCScene scene, RTCOccludedArguments* args) {    \
      rtcOccluded##N(valid, scene, &ray, args);                   \
    }                                                             \
    alignas(64) int valid[N];                                     \
  };
INKCAST_PACKET(4)
INKCAST_PACKET(8)
INKCAST_PACKET(16)
#undef INKCAST_PACKET

/// Rays from origin + near * direction to origin + far * direction. Only `active` lanes count.
struct Bundle {
  alignas(64) std::array<Lanes<float>, 3> origin;
  std::array<Lanes<float>, 3> direction;
  float near = 0;
  float far = 0;
  unsigned active = 0;
};

/// Calls `trace(packet, first lane)` with each native packet of the bundle that has a ray in it.
/// A ray's id is its lane in the bundle.
template <class Trace>
void for_packets(const Bundle& bundle, const Trace& trace) {
  const auto split = [&]<int N>(std::integral_constant<int, N> /*width*/) {
    Packet<N> packet;
    for (int first = 0; first < kBundle; first += N) {
      if ((bundle.active >> first & ((1U << N) - 1)) == 0) continue;
      auto& ray = packet.ray;
      float* const starts[] = {ray.org_x, ray.org_y, ray.org_z};
      float* const aims[] = {ray.dir_x, ray.dir_y, ray.dir_z};
      for (int axis = 0; axis < 3; ++axis) {
        std::memcpy(starts[axis], &bundle.origin[axis][first], sizeof ray.org_x);
        std::memcpy(aims[axis], &bundle.direction[axis][first], sizeof ray.dir_x);
      }
#pragma GCC unroll 1
      for (int i = 0; i < N; ++i) {
        packet.valid[i] = (bundle.active & kLaneBits[first + i]) != 0 ? -1 : 0;
        ray.tnear[i] = bundle.near;
        ray.tfar[i] = bundle.far;
        ray.time[i] = 0;
        ray.mask[i] = ~0U;
        ray.id[i] = first + i;
        ray.flags[i] = 0;
        packet.hit.geomID[i] = packet.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
      }
      trace(packet, first);
    }
  };
  const int width = packet_width();
  if (width == 16) return split(std::integral_constant<int, 16>());
  return width == 8 ? split(std::integral_constant<int, 8>())
                    : split(std::integral_constant<int, 4>());
}

/// One ray's candidate hit, as an Embree filter is shown it.
struct Candidate {
  Candidate(const RTCFilterFunctionNArguments& args, unsigned i)
      : lane(RTCRayN_id(args.ray, args.N, i)),
        hit(rtcGetHitFromHitN(args.hit, args.N, i)),
        ray(rtcGetRayFromRayN(args.ray, args.N, i)) {}

  unsigned lane;
  RTCHit hit;
  RTCRay ray;  ///< In the space of the hit's geometry; `tfar` is the hit's distance.
};

/// A query's context that asks `accept(Candidate)` about each hit.
template <class Accept>
struct Filter : RTCRayQueryContext {
  explicit Filter(const Accept& test) : RTCRayQueryContext(), accept(test) {
    rtcInitRayQueryContext(this);
  }

  template <class Arguments>
  void install(Arguments& arguments) {
    arguments.context = this;
    arguments.filter = [](const RTCFilterFunctionNArguments* args) {
      const auto& self = *static_cast<const Filter*>(args->context);
      for (unsigned i = 0; i < args->N; ++i) {
        if (args->valid[i] != 0 && !self.accept(Candidate(*args, i))) args->valid[i] = 0;
      }
    };
  }

  const Accept& accept;
};

}  // namespace inkcast
