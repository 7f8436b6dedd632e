#pragma once

#include <atomic>
#include <optional>

#include "inkcast/render/field.h"
#include "inkcast/scene/light.h"
#include "inkcast/trace/view.h"

namespace inkcast {

/// The share of a light that has a size, or with no light of the sky, that each sample of a pass
/// sees. Adds the number of rays cast to `ray_count`.
Field cast_soft_shadows(const View& view, const Pass& pass, const std::optional<LightSource>& light,
                        std::atomic<std::size_t>& ray_count);

}  // namespace inkcast
