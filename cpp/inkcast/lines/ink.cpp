#include "inkcast/lines/ink.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

// A shell lies this many pixel widths behind its edge, and leans back by kLean for each pixel
// outwards. So a line thins as the gap behind it closes, and a scan's bumps leave no specks.
constexpr float kSetback = 1.0F;
constexpr float kLean = 1.5F;
/// A ray and an edge may disagree by rounding about the side that a subsample is on.
constexpr float kOverlap = 0.02F;
/// From a pixel's centre to its farthest subsample.
constexpr float kPixelReach = 0.55F;
/// The steepest surface, in pixel widths, that might uncover ink within half a pixel.
constexpr float kUncovers = 3;

/// Pixels of a row that are tested together.
constexpr int kAtOnce = 8;

float radius_of(InkRule rule, float width) {
  return rule == InkRule::Dots ? 0 : rule == InkRule::Over ? width / 2 : width;
}

/// A surface that is nearer than this surely hides an edge's ink.
float hiding_depth(InkRule rule, const PictureEdge& edge, const Lens& lens) {
  const float nearest = std::min(edge.hits[0].depth, edge.hits[1].depth);
  return rule == InkRule::Shell ? nearest - kUncovers * lens.pixel_size(nearest) : -kFar;
}

Ribbons scaled(Ribbons ribbons) {
  for (std::size_t i = 0; i < ribbons.scales.size(); ++i) {
    for (const int k : {0, 1}) ribbons.widths[i][k] *= ribbons.scales[i][k];
  }
  return ribbons;
}

/// The subsamples of a pixel that a mask allows to the ink of one object.
unsigned allowed(InkMask mask, const World& world, const Tile* tile, int pixel,
                 std::uint32_t object) {
  unsigned shown = 0;
  const auto counts = [&](const Hit& hit) {
    return mask == InkMask::Background || world.draws()[hit.draw()].object == object;
  };
  if (tile != nullptr && tile->listed.has(pixel)) {
    for (const ListedHit& hit :
         std::ranges::equal_range(tile->list, pixel, {}, &ListedHit::pixel)) {
      if (counts(hit)) shown |= hit.subsamples;
    }
  } else if (tile != nullptr && tile->hit.has(pixel) && counts(tile->at(pixel))) {
    shown = kAllSubsamples;
  }
  return mask == InkMask::OnItsObject ? shown : kAllSubsamples & ~shown;
}

InkTile::Pixel& touch(InkTile& ink, int pixel) {
  if (!ink.touched.has(pixel)) ink.pixels[pixel].depth.fill(kFar);
  ink.touched.set(pixel);
  return ink.pixels[pixel];
}

std::vector<float> radii(const Ribbons& ribbons) {
  std::vector<float> reach;
  reach.reserve(ribbons.widths.size());
  for (const auto& [a, b] : ribbons.widths)
    reach.push_back(radius_of(ribbons.rule, std::max(a, b)));
  return reach;
}

/// Bounds on the depths at which ink still matters, for each pixel of a tile.
struct Horizon {
  explicit Horizon(const Tile* hits) {
    if (hits == nullptr) {
      front.fill(kFar);
      back.fill(kFar);
      return;
    }
    front = back = hits->depth;
    auto next = hits->list.begin();
    hits->listed.each([&](int pixel) {
      unsigned solid = 0;
      front[pixel] = kFar;
      back[pixel] = 0;
      for (; next != hits->list.end() && next->pixel == pixel; ++next) {
        solid |= next->weight == 1 ? next->subsamples : 0U;
        front[pixel] = std::min(front[pixel], next->depth);
        back[pixel] = std::max(back[pixel], next->depth);
      }
      if (solid != kAllSubsamples) back[pixel] = kFar;
    });
  }

  /// Once a pixel shows nothing but ink, only an edge that is `margin` nearer need redraw it. That
  /// spares a fine mesh, whose edges all overlap.
  void note(int pixel, const InkTile::Pixel& ink, float margin) {
    const float deepest =
        Eigen::Map<const Eigen::Array<float, kSubsamples, 1>>(ink.depth.data()).maxCoeff();
    const float full = deepest + margin < front[pixel] ? deepest - 2 * margin : kFar;
    back[pixel] = std::min(back[pixel], full);
  }

  /// Whether ink at a depth would be hidden in all of a box of pixels, and a few beside it.
  bool hides(float depth, const Eigen::Vector2i& from, const Eigen::Vector2i& to) const {
    for (int first = from.x(); first <= to.x(); first += kAtOnce) {
      const float* column = &back[std::min(first, kTileWidth - kAtOnce)];
      using Row = Eigen::Array<float, kAtOnce, 1>;
      Row farthest = Row::Zero();
      for (int row = from.y(); row <= to.y(); ++row)
        farthest = farthest.max(Row::Map(column + row * kTileWidth));
      if (farthest.maxCoeff() >= depth) return false;
    }
    return true;
  }

  alignas(64) Plane<float> front;  ///< The nearest surface.
  Plane<float> back;               ///< Ink behind this is hidden.
};

/// An edge with round ends, in a tile's own pixel indices.
struct Capsule {
  Capsule(const Ribbons& ribbons, std::uint32_t index, const Vec2f& origin, const Lens& lens) {
    const PictureEdge& edge = ribbons.edges[index];
    start = edge.ends[0] - origin;
    span = edge.ends[1] - edge.ends[0];
    const float squared = span.squaredNorm();
    along = squared > 1e-12F ? Vec2f(span / squared) : Vec2f::Zero();
    const bool is_shell = ribbons.rule == InkRule::Shell;
    shell = is_shell ? 1 : 0;
    const float side = is_shell                          ? edge.outside
                       : ribbons.rule == InkRule::Inside ? -edge.outside
                                                         : 0;
    outward = Vec2f(-along.y(), along.x()) * (side * std::sqrt(squared));
    for (const int k : {0, 1}) {
      radius[k] = radius_of(ribbons.rule, ribbons.widths[index][k]);
      // What is linear along the edge's picture: depth, or in perspective its reciprocal.
      key[k] = lens.orthographic ? edge.hits[k].depth : 1 / edge.hits[k].depth;
    }
    const float nearest = std::min(edge.hits[0].depth, edge.hits[1].depth);
    hidden_by = hiding_depth(ribbons.rule, edge, lens);
    thickness =
        (kUncovers + kSetback + kLean * std::max(radius[0], radius[1])) * lens.pixel_size(nearest);
    orthographic = lens.orthographic ? 1 : 0;
    pixel = lens.pixel;
  }

  /// The pixels of a row, from `first` to about `last`, whose centres are within `reach` of the
  /// edge, and neither far on its wrong side nor plainly hidden.
  std::uint64_t near_in_row(const Horizon& horizon, int row, int first, int last,
                            float reach) const {
    const float y = static_cast<float>(row) - start.y();
    std::uint64_t found = 0;
    for (; first <= last; first += kAtOnce) {
      const int left = std::min(first, kTileWidth - kAtOnce);
      unsigned near = lane_mask<kAtOnce>([&](int i) {
        const float x = static_cast<float>(left + i) - start.x();
        const float t = std::min(std::max(x * along.x() + y * along.y(), 0.0F), 1.0F);
        const float ox = x - t * span.x();
        const float oy = y - t * span.y();
        return std::min(reach * reach - (ox * ox + oy * oy),
                        x * outward.x() + y * outward.y() + kPixelReach) >= 0;
      });
      const float* back = &horizon.back[row * kTileWidth + left];
      near &= lane_mask<kAtOnce>([&](int i) { return back[i] >= hidden_by; });
      found |= std::uint64_t{near} << left;
    }
    return found;
  }

  void draw(float x, float y, const Subsamples& dx, const Subsamples& dy, std::uint32_t owner,
            InkTile::Pixel& ink) const {
    // The loop vectorises only on locals, and with no branch.
    const Capsule c = *this;
    float* __restrict depths = ink.depth.data();
    std::uint32_t* __restrict owners = ink.owner.data();
#pragma GCC unroll 1
    for (int s = 0; s < kSubsamples; ++s) {
      const float px = x + dx[s];
      const float py = y + dy[s];
      const float t = std::min(std::max(px * c.along.x() + py * c.along.y(), 0.0F), 1.0F);
      const float ox = px - t * c.span.x();
      const float oy = py - t * c.span.y();
      const float away = std::sqrt(ox * ox + oy * oy);
      const float between = c.key[0] + t * (c.key[1] - c.key[0]);
      const float behind = (kSetback + kLean * away) * c.pixel;
      const float leaning = c.orthographic * between + (1 - c.orthographic) + behind;
      const float depth = c.shell * leaning / (c.orthographic + (1 - c.orthographic) * between);
      const float room = std::min(c.radius[0] + t * (c.radius[1] - c.radius[0]) - away,
                                  px * c.outward.x() + py * c.outward.y() + kOverlap);
      const float offered = room > 0 ? depth : std::numeric_limits<float>::quiet_NaN();
      const float last_depth = depths[s];
      const std::uint32_t taken = offered <= last_depth ? ~0U : 0U;
      depths[s] = std::min(last_depth, offered);
      owners[s] ^= (owners[s] ^ owner) & taken;
    }
  }

  Vec2f start;
  Vec2f span;
  Vec2f along;
  Vec2f outward;
  std::array<float, 2> radius{};
  std::array<float, 2> key{};
  float hidden_by;
  float thickness;  ///< The range of depths that a shell takes up.
  float pixel;
  float shell;  ///< 1 or 0, as is the next.
  float orthographic;
};

}  // namespace

RibbonRaster::RibbonRaster(const View& view, Ribbons ribbons, std::uint32_t first_owner)
    : view_(&view),
      ribbons_(scaled(std::move(ribbons))),
      first_owner_(first_owner),
      bins_(view.grid(), ribbons_.edges, radii(ribbons_)) {}

void RibbonRaster::draw(const Pass& pass, std::size_t tile, InkTile& ink) const {
  if (reaches(tile)) vectorised([&] { draw_edges(pass, tile, ink); });
}

void RibbonRaster::draw_edges(const Pass& pass, std::size_t tile, InkTile& ink) const {
  const TileGrid& grid = view_->grid();
  const Tile* hits = pass.tiles[tile].get();
  const Vec2f origin = Eigen::Vector2i(grid.left(tile), grid.top(tile)).cast<float>() +
                       pass.offset + Vec2f(0.5F, 0.5F);
  const Vec2f last =
      Eigen::Vector2i(grid.width_of(tile) - 1, grid.height_of(tile) - 1).cast<float>();
  const Subsamples dx = view_->is_auto() ? kSubsampleX : Subsamples{};
  const Subsamples dy = view_->is_auto() ? kSubsampleY : Subsamples{};

  Horizon horizon(hits);
  for (const std::uint32_t index : bins_.near(tile)) {
    if (ribbons_.rule == InkRule::Dots) {
      const Eigen::Vector2i at =
          (ribbons_.edges[index].ends[0] - origin).array().round().cast<int>();
      if (at.minCoeff() < 0 || at.x() >= kTileWidth || at.y() >= kTileHeight) continue;
      InkTile::Pixel& pixel = touch(ink, at.y() * kTileWidth + at.x());
      each_bit(ribbons_.subsamples[index], [&](int s) {
        pixel.depth[s] = 0;
        pixel.owner[s] = first_owner_ + index;
      });
      continue;
    }
    const PictureEdge& edge = ribbons_.edges[index];
    const float widest = radius_of(ribbons_.rule, std::ranges::max(ribbons_.widths[index]));
    const float reach = widest + kPixelReach;
    const Vec2f low = ((edge.ends[0].cwiseMin(edge.ends[1]) - origin).array() + (1 - reach)).max(0);
    const Vec2f high =
        ((edge.ends[0].cwiseMax(edge.ends[1]) - origin).array() + reach).min(last.array());
    if (widest <= 0 || high.minCoeff() < 0) continue;
    const Eigen::Vector2i from = low.cast<int>();
    const Eigen::Vector2i to = high.cast<int>();
    if (horizon.hides(hiding_depth(ribbons_.rule, edge, view_->lens()), from, to)) continue;
    const Capsule capsule(ribbons_, index, origin, view_->lens());
    if (ribbons_.rule != InkRule::Over && capsule.along.isZero(0)) continue;
    for (int row = from.y(); row <= to.y(); ++row) {
      const std::uint64_t columns =
          (~std::uint64_t{0} >> (kTileWidth - 1 - to.x())) & (~std::uint64_t{0} << from.x());
      for (std::uint64_t near =
               columns & capsule.near_in_row(horizon, row, from.x(), to.x(), reach);
           near != 0; near &= near - 1) {
        const int pixel = row * kTileWidth + std::countr_zero(near);
        const Vec2f p = Eigen::Vector2i(pixel % kTileWidth, row).cast<float>() - capsule.start;
        if (ribbons_.mask == InkMask::Anywhere) {
          capsule.draw(p.x(), p.y(), dx, dy, first_owner_ + index, touch(ink, pixel));
          horizon.note(pixel, ink.pixels[pixel], capsule.thickness);
          continue;
        }
        const World& world = view_->world();
        const std::uint32_t object = world.draws()[edge.hits[0].draw()].object;
        const unsigned open = allowed(ribbons_.mask, world, hits, pixel, object);
        if (open == 0) continue;
        InkTile::Pixel drawn = touch(ink, pixel);
        capsule.draw(p.x(), p.y(), dx, dy, first_owner_ + index, drawn);
        each_bit(open, [&](int s) {
          ink.pixels[pixel].depth[s] = drawn.depth[s];
          ink.pixels[pixel].owner[s] = drawn.owner[s];
        });
      }
    }
  }
}

}  // namespace inkcast
