#include "inkcast/trace/view.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/trace/culling.h"
#include "inkcast/trace/refine.h"

namespace inkcast {
namespace {

/// A regular grid where the count is a square, else a lattice with rows and columns all different.
std::vector<Vec2f> sample_offsets(int count) {
  const auto side = static_cast<int>(std::lround(std::sqrt(count)));
  const bool square = side * side == count;
  auto stride = static_cast<int>(std::lround(count * 0.381966));  // The golden section.
  while (std::gcd(stride, count) != 1) ++stride;
  std::vector<Vec2f> offsets;
  for (int i = 0; i < count; ++i) {
    const Eigen::Vector2i cell(square ? i % side : i, square ? i / side : i * stride % count);
    offsets.emplace_back((cell.cast<float>().array() + 0.5F) / (square ? side : count) - 0.5F);
  }
  return offsets;
}

struct Silhouettes {
  explicit Silhouettes(const View& view) : edges(project_silhouettes(view.world(), view.lens())) {}
  Buffer<PictureEdge> edges;
};

}  // namespace

View::View(std::shared_ptr<const World> world, const Camera& camera, int samples,
           const Vec2f& offset)
    : world_(std::move(world)),
      lens_(camera, world_->centre(), world_->radius()),
      grid_(camera.width, camera.height),
      is_auto_(samples == kAuto),
      passes_(1) {
  if (samples < 0 || samples > kMaxSamples) fail("samples must be from 1 to ", kMaxSamples);
  if (std::size_t{1} * camera.width * camera.height * samples > kMaxRays) {
    fail(camera.width, "x", camera.height, " pixels at ", samples, " samples is over the limit of ",
         kMaxRays, " rays; samples='auto' is as smooth with far fewer");
  }
  if (!(offset.array().abs() <= (samples == 1 ? 0.5F : 0)).all()) {
    fail("an offset needs one sample, and must lie within the pixel");
  }
  passes_.front().offset = offset;
  if (samples > 1) {
    for (const Vec2f& each : sample_offsets(samples)) passes_.emplace_back().offset = each;
  }
  for (Pass& pass : passes_) pass.tiles.resize(grid_.count());

  const Rays& caster = rays();
  const std::vector<std::uint64_t> blocks = blocks_in_reach(*world_, lens_, grid_);
  parallel_for(grid_.count() * passes_.size(), 1, [&](std::size_t job) {
    const std::size_t tile = job / passes_.size();
    if (blocks[tile] == 0) return;
    vectorised([&] { cast(passes_[job % passes_.size()], tile, blocks[tile], caster); });
  });
  if (is_auto_) refine();
}

void View::cast(Pass& pass, std::size_t tile, std::uint64_t blocks, const Rays& rays) {
  Pool<Tile>::Handle made = Pool<Tile>::take();
  Tile& hits = *made;
  hits.clear_masks();
  const PixelMask inside = grid_.inside(tile);
  const Vec2f origin = Eigen::Vector2i(grid_.left(tile), grid_.top(tile)).cast<float>() +
                       pass.offset + Vec2f(0.5F, 0.5F);
  Sight sight;
  std::size_t count = 0;
  std::uint64_t empty = ~std::uint64_t{0};
  for (; blocks != 0; blocks &= blocks - 1) {
    const int block = std::countr_zero(blocks);
    const int left = block % kBlocksAcross * kBlock;
    const int top = block / kBlocksAcross * kBlock;

    Lanes<float> x;
    Lanes<float> y;
    const unsigned active = block_bits(inside, block);
#pragma GCC unroll 1
    for (int i = 0; i < kBundle; ++i) {
      const int column = left + i % kBlock;
      const int row = top + i / kBlock;
      x[i] = origin.x() + static_cast<float>(column);
      y[i] = origin.y() + static_cast<float>(row);
    }
    // The tile's memory is cold, and can arrive while the rays are cast.
    prefetch_block(block, hits.depth, hits.u, hits.v, hits.face, hits.tag);
    rays.look(lens_, x, y, active, sight);
    count += std::popcount(active);
    if (sight.hit == 0) continue;
    empty &= ~(std::uint64_t{1} << block);
    write_block(sight.depth, block, hits.depth);
    write_block(sight.u, block, hits.u);
    write_block(sight.v, block, hits.v);
    write_block(sight.face, block, hits.face);
    write_block(sight.tag, block, hits.tag);
    for (int row = 0; row < kBlock; ++row) {
      hits.hit.rows[top + row] |= std::uint64_t{sight.hit >> (row * kBlock) & 0xFU} << left;
    }
    each_bit(sight.layered, [&](int lane) {
      const auto pixel =
          static_cast<std::uint16_t>(corner_of(block) + lane / kBlock * kTileWidth + lane % kBlock);
      hits.listed.set(pixel);
      for (const Sight::Layer& layer : sight.layers[lane]) {
        hits.list.push_back({layer.point(), layer.weight, pixel, kAllSubsamples});
      }
    });
  }
  std::ranges::stable_sort(hits.list, {}, &ListedHit::pixel);
  ray_count_ += count;
  if (!hits.hit.any()) return;
  sight.depth.fill(kFar);
  sight.tag.fill(Hit::kMiss);
  for (; empty != 0; empty &= empty - 1) {
    write_block(sight.depth, std::countr_zero(empty), hits.depth);
    write_block(sight.tag, std::countr_zero(empty), hits.tag);
  }
  pass.tiles[tile] = std::move(made);
}

void View::refine() {
  const Refiner refiner(*this);
  // Neighbours read each other's centres, so tiles that gain their first hit wait until the end.
  std::vector<Pool<Tile>::Handle> gained(grid_.count());
  std::vector<Pool<Tile>::Handle>& tiles = passes_.front().tiles;
  parallel_for(grid_.count(), 1, [&](std::size_t tile) {
    const PixelMask edges = refiner.find_edges(tile);
    if (!edges.any()) return;
    if (!tiles[tile]) {
      gained[tile] = Pool<Tile>::take();
      gained[tile]->clear();
    }
    ray_count_ += refiner.subsample(tile, edges, tiles[tile] ? *tiles[tile] : *gained[tile]);
  });
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    if (gained[tile] && !gained[tile]->list.empty()) tiles[tile] = std::move(gained[tile]);
  }
}

const Buffer<PictureEdge>& View::silhouettes() const {
  return cache_.get<Silhouettes>(*this).edges;
}

std::size_t View::bytes() const {
  std::size_t total = is_auto_ ? silhouettes().capacity() * sizeof(PictureEdge) : 0;
  for (const Pass& pass : passes_) {
    for (const auto& tile : pass.tiles) {
      total += sizeof tile + (tile ? sizeof(Tile) + tile->list.capacity() * sizeof(ListedHit) : 0);
    }
  }
  return total;
}

}  // namespace inkcast
