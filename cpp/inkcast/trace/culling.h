#pragma once

#include <cstdint>
#include <vector>

#include "inkcast/scene/camera.h"
#include "inkcast/trace/tile.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// Rays are cast in square blocks of this side. A tile has 64.
constexpr int kBlock = 4;
constexpr int kBlocksAcross = kTileWidth / kBlock;

/// For each tile, a bit for each block, by rows, in which a ray might hit something.
std::vector<std::uint64_t> blocks_in_reach(const World& world, const Lens& lens,
                                           const TileGrid& grid);

}  // namespace inkcast
