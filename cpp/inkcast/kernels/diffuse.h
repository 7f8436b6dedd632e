#pragma once

#include "inkcast/expr/functions.h"

// Diffuse terms. `facing` is always N.L, from -1 to 1.

namespace inkcast::kernels {

/// N.L for a model that lights the far side, which a plain product with `shadow` would erase: a
/// cast shadow looks like the terminator. It lands just beyond it, so that a band edge at exactly
/// 0 leaves shadows dark.
inline Expr shadowed_facing(const Expr& normal, const Expr& light, const Expr& shadow) {
  const Expr facing = dot(normal, light);
  return mix(min(facing, -1e-6), facing, shadow);
}

/// (`shadowed_facing` + 1) / 2, to feed a ramp. It is written as a minimum because a step is
/// smoothed on each side of one apart: otherwise light would leak along a terminator in shadow.
inline Expr signed_tone(const Expr& normal, const Expr& light, const Expr& shadow) {
  const Expr tone = 0.5 * dot(normal, light) + 0.5;
  return min(tone, mix(0.5 - 1e-6, max(tone, 0.5), shadow));
}

inline Expr lambert(const Expr& facing) { return saturate(facing); }

/// Light reaches round to N.L = -wrap.
inline Expr wrapped_lambert(const Expr& facing, const Expr& wrap) {
  return saturate((facing + wrap) * (1 / (1 + max(wrap, 0))));
}

/// Valve's, from Half-Life.
inline Expr half_lambert(const Expr& facing) { return pow(0.5 * facing + 0.5, 2); }

/// Gooch et al. 1998: the tone of a surface that faces away from the light.
inline Expr gooch_cool(const Expr& albedo, const Expr& blue, const Expr& alpha) {
  return vec(0, 0, blue) + alpha * albedo;
}

/// Gooch et al. 1998: the tone of a surface that faces the light.
inline Expr gooch_warm(const Expr& albedo, const Expr& yellow, const Expr& beta) {
  return vec(yellow, yellow, 0) + beta * albedo;
}

/// Gooch et al. 1998. As printed, their L points away from the light; ours points to it.
inline Expr gooch(const Expr& facing, const Expr& cool, const Expr& warm) {
  return mix(cool, warm, 0.5 * facing + 0.5);
}

/// Mitchell et al. 2007: six colours, one for each way along each axis, weighted by the squares of
/// a unit direction's components.
inline Expr ambient_cube(const Expr& direction, const Expr& right, const Expr& left, const Expr& up,
                         const Expr& down, const Expr& front, const Expr& back) {
  const Expr along = pow(max(direction.sized(3, "the direction"), 0), 2);
  const Expr against = pow(min(direction, 0), 2);
  return along.x() * right + against.x() * left + along.y() * up + against.y() * down +
         along.z() * front + against.z() * back;
}

}  // namespace inkcast::kernels
