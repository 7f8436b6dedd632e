#pragma once

#include <functional>

#include "inkcast/expr/expr.h"

namespace inkcast {

/// For a difference `x - edge`, the reciprocal of the range of it over which a step should blend.
/// Null where the step should stay as it is.
using Sharpness = std::function<NodePtr(const Expr& difference)>;

/// Widens every step, linstep and smoothstep under `x` to at least the given range, and every
/// floor too if `floors` is set. With a pixel's range of each difference, that is a box filter over
/// the pixel; with a fixed one, it gives hard edges a gradient.
Expr smooth(const Expr& x, const Sharpness& sharpness, bool floors);

/// Whether the jumps of some floor under `x` pass through an op that a blend does not survive, as
/// in step(0.5, fract(u)) or a hash of a cell. Only more samples can smooth those.
bool has_patterned_floor(const Expr& x);

}  // namespace inkcast
