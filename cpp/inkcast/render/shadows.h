#pragma once

#include <atomic>

#include "inkcast/render/field.h"
#include "inkcast/render/surface.h"
#include "inkcast/scene/light.h"
#include "inkcast/trace/view.h"

namespace inkcast {

/// Where a ray leaves the surface, in unit space. `grazing` runs from 0, for a ray that leaves
/// steeply, to 1 for one that skims the surface.
Expr ray_origin(Surface& surface, const Expr& grazing);

/// Which samples of a pass a light with no size reaches. In an automatic View, the pixels that a
/// shadow's edge crosses are split. Adds the number of rays cast to `ray_count`.
Field cast_shadows(const View& view, const Pass& pass, const LightSource& light,
                   std::atomic<std::size_t>& ray_count);

}  // namespace inkcast
