#pragma once

#include <cstdint>
#include <vector>

#include "inkcast/scene/camera.h"
#include "inkcast/trace/blocks.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// For each tile, a bit for each block, by rows, in which a ray might hit something.
std::vector<std::uint64_t> blocks_in_reach(const World& world, const Lens& lens,
                                           const TileGrid& grid);

}  // namespace inkcast
