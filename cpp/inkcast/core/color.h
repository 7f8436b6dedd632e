#pragma once

#include <array>
#include <cmath>

namespace inkcast {

using Rgb = std::array<float, 3>;
using Rgba = std::array<float, 4>;

/// The sRGB decoding curve of IEC 61966-2-1.
inline float srgb_to_linear(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

}  // namespace inkcast
