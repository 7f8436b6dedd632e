#pragma once

#include <functional>

#include "inkcast/lines/ink.h"

namespace inkcast {

/// Dots on the `wanted` draws wherever a back face lies less than `bias` pixel widths behind what
/// is seen: where it would show if all back faces were moved that far towards the eye.
Ribbons find_thin_parts(const View& view, const Pass& pass, float bias,
                        const std::function<bool(std::uint32_t)>& wanted);

}  // namespace inkcast
