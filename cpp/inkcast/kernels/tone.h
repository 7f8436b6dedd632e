#pragma once

#include "inkcast/expr/functions.h"

// Tone mapping, grading and grain, on linear colours.

namespace inkcast::kernels {

/// Reinhard et al. 2002, by channel, with `white` brought to 1.
inline Expr reinhard(const Expr& color, const Expr& white) {
  return color * (1 + color * (1 / (white * white))) / (1 + color);
}

/// Narkowicz's 2016 fit of the ACES film curve, with his 0.6 that restores ACES's own exposure.
inline Expr aces(const Expr& color) {
  const Expr x = 0.6 * color;
  return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

/// The shoulder of Khronos's PBR Neutral: colours below 0.76 stay as they are, and brighter ones
/// keep their hue as they turn white. Its toe removes a Fresnel term that no style here has.
inline Expr neutral(const Expr& color) {
  constexpr double kStart = 0.76;
  constexpr double kRoom = 1 - kStart;
  const Expr c = color.sized(3, "the colour");
  const Expr peak = max(max(c.x(), c.y()), max(c.z(), kStart));
  const Expr new_peak = 1 - kRoom * kRoom / (peak + (kRoom - kStart));
  return mix(new_peak, c * (new_peak / peak), 1 / (0.15 * (peak - new_peak) + 1));
}

/// Moves a colour away from its own luminance: 0 is grey and 1 is no change.
inline Expr saturation(const Expr& color, const Expr& amount) {
  return max(mix(luminance(color), color, amount), 0);
}

/// A power of each channel that leaves 18% grey where it is.
inline Expr contrast(const Expr& color, const Expr& amount) {
  return amount.size() == 1 && amount.node()->is(1) ? color
                                                    : 0.18 * pow(color * (1 / 0.18), amount);
}

/// Smooth noise from 0 to 1, with features one unit apart.
inline Expr value_noise(const Expr& point) {
  const Expr corner = cell(point.sized(2, "the point"));
  const Expr t = point - corner;
  const Expr blend = t * t * (3 - 2 * t);
  const auto row = [&](int y) {
    return mix(hash(corner + vec(0, y)), hash(corner + vec(1, y)), blend.x());
  };
  return mix(row(0), row(1), blend.y());
}

}  // namespace inkcast::kernels
