#pragma once

#include <functional>

#include "inkcast/lines/find_lines.h"
#include "inkcast/lines/ink.h"

namespace inkcast {

/// The visible strokes of a view as ribbons, on the `wanted` draws. Open strokes narrow over the
/// last `taper` pixels, and those of kinds with a threshold as they weaken.
Ribbons stroke_ribbons(const View& view, LineOptions options, float taper,
                       const std::function<bool(std::uint32_t)>& wanted);

}  // namespace inkcast
