#pragma once

#include <embree4/rtcore.h>

#include <memory>

#include "inkcast/trace/world.h"

namespace inkcast {

/// Embree's acceleration structure for a World, whose arrays it shares.
struct Bvh {
  using Handle = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

  explicit Bvh(const World& world);

  Handle scene;
};

}  // namespace inkcast
