#pragma once

#include <embree4/rtcore.h>

namespace inkcast {

/// The process's Embree device, made when first asked for.
RTCDevice embree_device();

/// The widest packet that the device traces natively: 16, 8 or 4. Embree accepts wider ones, but
/// splits them into single rays.
int packet_width();

}  // namespace inkcast
