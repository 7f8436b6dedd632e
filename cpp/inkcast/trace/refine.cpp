#include "inkcast/trace/refine.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

/// An edge is hidden in a pixel if it is this many pixel widths behind what that pixel and its
/// neighbours see.
constexpr float kHiddenBehind = 4;
/// The change of depth's slope, on a surface that faces the camera, that counts as a fold.
constexpr float kFold = 0.6F;
/// Depths within this many pixel widths may stand as one.
constexpr float kOneDepth = 2;

/// Lists what the subsamples from `lane` on saw. Those on one face become one hit, unless it is so
/// steep that ink might pass between their depths.
void list_hits(const Sight& sight, int lane, std::uint16_t pixel, const Lens& lens,
               std::vector<ListedHit>& list) {
  const unsigned layered = sight.layered >> lane & kAllSubsamples;
  for (unsigned left = sight.hit >> lane & kAllSubsamples & ~layered; left != 0;) {
    const Hit first = sight.at(lane + std::countr_zero(left));
    const float near = kOneDepth * lens.pixel_size(first.depth);
    const unsigned group =
        left & lane_mask<kSubsamples>([&](int s) {
          const std::uint32_t other =
              (sight.face[lane + s] ^ first.face) | (sight.tag[lane + s] ^ first.tag);
          return (other | (std::abs(sight.depth[lane + s] - first.depth) > near ? 1U : 0U)) == 0;
        });
    left &= ~group;
    Vec3f sum = Vec3f::Zero();
    each_bit(group, [&](int s) {
      sum += Vec3f(sight.depth[lane + s] - first.depth, sight.u[lane + s], sight.v[lane + s]);
    });
    const Vec3f mean = sum / static_cast<float>(std::popcount(group));
    list.push_back({{first.depth + mean[0], mean[1], mean[2], first.face, first.tag},
                    1,
                    pixel,
                    static_cast<std::uint8_t>(group)});
  }
  each_bit(layered, [&](int s) {
    for (const Sight::Layer& layer : sight.layers[lane + s]) {
      list.push_back({layer.point(), layer.weight, pixel, static_cast<std::uint8_t>(1U << s)});
    }
  });
}

}  // namespace

Refiner::Refiner(const View& view)
    : view_(view),
      rays_(view.rays()),
      silhouettes_(view.silhouettes()),
      seams_(project_seams(view.world(), view.lens())),
      silhouette_bins_(view.grid(), silhouettes_, {}),
      seam_bins_(view.grid(), seams_, {}) {}

/// Projected edges reveal parts that are thin enough to pass between the centres.
void Refiner::mark_crossed(const PictureEdge& edge, std::size_t tile, const Bordered<float>& depths,
                           PixelMask& marks) const {
  const Tile* hits = view_.centres().tiles[tile].get();
  const Vec2f corner =
      Eigen::Vector2i(view_.grid().left(tile), view_.grid().top(tile)).cast<float>();
  const int upper = edge.ends[0].y() <= edge.ends[1].y() ? 0 : 1;
  const Vec2f a = edge.ends[upper] - corner;
  const Vec2f b = edge.ends[1 - upper] - corner;
  if (b.y() < 0) return;
  const float nearest = std::min(edge.hits[0].depth, edge.hits[1].depth);
  const float hidden_by = nearest - kHiddenBehind * view_.lens().pixel_size(nearest);
  const float run = (b.x() - a.x()) / std::max(b.y() - a.y(), 1e-6F);
  const int last_row = std::min(static_cast<int>(b.y()), kTileHeight - 1);
  for (int y = std::max(static_cast<int>(a.y()), 0); y <= last_row; ++y) {
    const auto top = static_cast<float>(y);
    const float enters = top <= a.y() ? a.x() : a.x() + (top - a.y()) * run;
    const float leaves = top + 1 >= b.y() ? b.x() : a.x() + (top + 1 - a.y()) * run;
    const float right = std::min(std::max(enters, leaves), kTileWidth - 0.5F);
    for (int x = static_cast<int>(std::max(std::min(enters, leaves), 0.0F));
         static_cast<float>(x) <= right; ++x) {
      const int pixel = y * kTileWidth + x;
      const float farthest = std::max({depths.row(y)[x], depths.row(y)[x - 1], depths.row(y)[x + 1],
                                       depths.row(y - 1)[x], depths.row(y + 1)[x]});
      if (farthest > hidden_by || (hits != nullptr && hits->listed.has(pixel))) marks.set(pixel);
    }
  }
}

/// Surfaces that pass through each other, and cut-outs, have edges that no mesh edge marks.
PixelMask Refiner::unexplained_jumps(std::size_t tile, const Bordered<float>& depths,
                                     const PixelMask& crossed) const {
  const auto& tiles = view_.centres().tiles;
  const Bordered<std::uint32_t> tags(view_.grid(), tile, Hit::kMiss, [&](std::size_t t) {
    return tiles[t] ? &tiles[t]->tag : nullptr;
  });
  const float flat = kFold * view_.lens().pixel_size(0);
  const float per_depth = kFold * view_.lens().pixel_size(1) - flat;
  PixelMask found;
  for (int y = 0; y < kTileHeight; ++y) {
    const float* depth = depths.row(y);
    const std::uint32_t* tag = tags.row(y);
    const auto jumps = [&](int step) {
      return row_mask([&](int x) {
        const float before = depth[x] - depth[x - step];
        const float after = depth[x + step] - depth[x];
        const float allowed =
            flat + per_depth * depth[x] + 2 * std::min(std::abs(before), std::abs(after));
        const std::uint32_t others = (tag[x] ^ tag[x - step]) | (tag[x] ^ tag[x + step]);
        return (static_cast<int>(std::abs(after - before) > allowed) |
                static_cast<int>(others != 0)) != 0;
      });
    };
    const std::uint64_t here = crossed.rows[y];
    const std::uint64_t above = y > 0 ? crossed.rows[y - 1] : 0;
    const std::uint64_t below = y + 1 < kTileHeight ? crossed.rows[y + 1] : 0;
    found.rows[y] = (jumps(1) & ~(here << 1U | here >> 1U)) |
                    (jumps(Bordered<float>::kPitch) & ~(above | below));
  }
  return found;
}

PixelMask Refiner::find_edges(std::size_t tile) const {
  const auto& tiles = view_.centres().tiles;
  const bool may_jump = tiles[tile] || !view_.world().opaque();
  PixelMask edges;
  if (!may_jump && silhouette_bins_.near(tile).empty()) return edges;
  const Bordered<float> depths(view_.grid(), tile, kFar, [&](std::size_t t) {
    return tiles[t] ? &tiles[t]->depth : nullptr;
  });
  for (const std::uint32_t i : silhouette_bins_.near(tile)) {
    mark_crossed(silhouettes_[i], tile, depths, edges);
  }
  for (const std::uint32_t i : seam_bins_.near(tile)) mark_crossed(seams_[i], tile, depths, edges);
  if (may_jump) edges |= vectorised([&] { return unexplained_jumps(tile, depths, edges); });
  return edges & view_.grid().inside(tile);
}

std::size_t Refiner::subsample(std::size_t tile, const PixelMask& pixels, Tile& hits) const {
  hits.broken = pixels;
  std::vector<std::uint16_t> todo;
  pixels.each([&](int pixel) { todo.push_back(pixel); });
  std::erase_if(hits.list, [&](const ListedHit& hit) { return pixels.has(hit.pixel); });
  const std::ptrdiff_t unrefined = std::ssize(hits.list);
  hits.list.reserve(unrefined + todo.size() * kSubsamples / 2);

  Sight sight;
  constexpr std::size_t kTogether = kBundle / kSubsamples;
  for (std::size_t first = 0; first < todo.size(); first += kTogether) {
    const std::size_t count = std::min(kTogether, todo.size() - first);
    Lanes<float> x;
    Lanes<float> y;
    for (std::size_t k = 0; k < kTogether; ++k) {
      const int pixel = todo[first + std::min(k, count - 1)];
      const int column = view_.grid().left(tile) + pixel % kTileWidth;
      const int row = view_.grid().top(tile) + pixel / kTileWidth;
      for (int s = 0; s < kSubsamples; ++s) {
        x[k * kSubsamples + s] = static_cast<float>(column) + 0.5F + kSubsampleX[s];
        y[k * kSubsamples + s] = static_cast<float>(row) + 0.5F + kSubsampleY[s];
      }
    }
    rays_.look(view_.lens(), x, y, (1U << (count * kSubsamples)) - 1, sight);
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint16_t pixel = todo[first + k];
      const auto lane = static_cast<int>(k) * kSubsamples;
      bool same = !hits.listed.has(pixel) && (sight.layered >> lane & kAllSubsamples) == 0;
      for (int s = lane; same && s < lane + kSubsamples; ++s) {
        same = sight.tag[s] == hits.tag[pixel] &&
               (sight.tag[s] == Hit::kMiss || sight.face[s] == hits.face[pixel]);
      }
      if (same) continue;
      hits.listed.set(pixel);
      vectorised([&] { list_hits(sight, lane, pixel, view_.lens(), hits.list); });
    }
  }
  std::ranges::inplace_merge(hits.list, hits.list.begin() + unrefined, {}, &ListedHit::pixel);
  return todo.size() * kSubsamples;
}

}  // namespace inkcast
