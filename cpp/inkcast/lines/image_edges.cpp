#include "inkcast/lines/image_edges.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// What one pixel's centre sees.
struct Site {
  Hit hit;
  std::uint32_t draw = Hit::kMiss;
  float depth = kFar;
  Vec2f place;
  Vec3f point;
  Vec3f normal;
  Vec3f face_normal;
};

/// Where an edge passes between two sites.
struct Crossing {
  Crossing(const Site& p, const Site& q)
      : near(p.depth <= q.depth ? p : q), far(p.depth <= q.depth ? q : p) {}

  Vec2f outward() const { return far.place - near.place; }
  Vec2f place() const { return near.place + share * outward(); }

  Site near;
  Site far;
  float share = 0.5F;  ///< Of the way from the nearer site to the other.
};

class Detector {
 public:
  Detector(const View& view, const Pass& pass, const PassNormals& normals, const Jumps& jumps)
      : view_(view),
        rays_(view.rays()),
        pass_(pass),
        normals_(normals),
        jumps_(jumps),
        least_cosine_(jumps.angle < 180 ? std::cos(jumps.angle * std::numbers::pi_v<float> / 180)
                                        : -2) {}

  /// Past the picture's edge a site repeats the last one's surface, so no line runs along it.
  Site site(int x, int y) const {
    Site site;
    x = std::clamp(x, 0, view_.grid().width - 1);
    y = std::clamp(y, 0, view_.grid().height - 1);
    const std::size_t tile = view_.grid().tile_at(x, y);
    site.place = Eigen::Vector2i(x, y).cast<float>() + pass_.offset + Vec2f(0.5F, 0.5F);
    const Tile* hits = pass_.tiles[tile].get();
    const int pixel = TileGrid::pixel_at(x, y);
    if (hits == nullptr || !hits->hit.has(pixel)) return site;
    site.hit = hits->at(pixel);
    site.draw = site.hit.draw();
    site.depth = site.hit.depth;
    site.point = point_at(site.place, site.depth);
    for (int k = 0; k < 3; ++k) {
      site.normal[k] = (*normals_[tile])[k][pixel];
      site.face_normal[k] = (*normals_[tile])[k + 3][pixel];
    }
    return site;
  }

  bool differ(const Site& p, const Site& q) const {
    if (p.draw == Hit::kMiss || q.draw == Hit::kMiss) return p.draw != q.draw;
    if (p.draw != q.draw) {
      const auto draws = view_.world().draws();
      if (draws[p.draw].object != draws[q.draw].object ? jumps_.objects : jumps_.materials)
        return true;
    }
    // Measured from the tangent planes, so that a steep surface is no jump.
    const Vec3f step = q.point - p.point;
    const float off =
        std::max(std::abs(p.face_normal.dot(step)), std::abs(q.face_normal.dot(step)));
    return off > jumps_.depth * view_.lens().pixel_size(std::min(p.depth, q.depth)) ||
           p.normal.dot(q.normal) < least_cosine_;
  }

  /// Finds each crossing's place by bisection, to within a thirty-second of a pixel.
  void refine(std::span<Crossing> crossings) const {
    constexpr int kHalvings = 4;
    Sight sight;
    Lanes<float> x{};
    Lanes<float> y{};
    for (std::size_t first = 0; first < crossings.size(); first += kBundle) {
      const auto some =
          crossings.subspan(first, std::min<std::size_t>(kBundle, crossings.size() - first));
      float step = 0.25F;
      for (int halving = 0; halving < kHalvings; ++halving, step /= 2) {
        for (std::size_t i = 0; i < some.size(); ++i) {
          x[i] = some[i].place().x();
          y[i] = some[i].place().y();
        }
        rays_.look(view_.lens(), x, y, (1U << some.size()) - 1, sight);
        for (std::size_t i = 0; i < some.size(); ++i) {
          some[i].share += is_near(some[i], sight.at(static_cast<int>(i))) ? step : -step;
        }
      }
    }
  }

 private:
  Vec3f point_at(const Vec2f& place, float depth) const {
    const Lens& lens = view_.lens();
    return lens.origin(place.x(), place.y()) + depth * lens.direction(place.x(), place.y());
  }

  /// Whether a hit at a crossing's place lies on the surface of its nearer site.
  bool is_near(const Crossing& crossing, const Hit& hit) const {
    const auto& [near, far, share] = crossing;
    if (hit.draw() == Hit::kMiss) return false;
    if (near.draw != far.draw) return hit.draw() != far.draw;
    if (hit.face == near.hit.face || hit.face == far.hit.face) return hit.face == near.hit.face;
    const Vec3f point = point_at(crossing.place(), hit.depth);
    const auto off = [&](const Site& site) {
      return std::abs(site.face_normal.dot(point - site.point));
    };
    return off(near) <= off(far);
  }

  const View& view_;
  const Rays& rays_;
  const Pass& pass_;
  const PassNormals& normals_;
  Jumps jumps_;
  float least_cosine_;
};

PictureEdge join(const Crossing& a, const Crossing& b) {
  const Vec2f span = b.place() - a.place();
  const Vec2f outward = a.outward() + b.outward();
  return {{a.place(), b.place()},
          {a.near.hit, b.near.hit},
          span.x() * outward.y() > span.y() * outward.x() ? 1.0F : -1.0F};
}

/// Marching squares, over the cells whose top-left corner is a pixel of the tile.
void march(const Detector& detector, const TileGrid& grid, std::size_t tile,
           const std::function<bool(std::uint32_t)>& wanted, std::vector<PictureEdge>& found) {
  constexpr int kUncut = -1;
  std::vector<Crossing> crossings;
  std::vector<std::pair<int, int>> links;
  const auto cut = [&](const Site& p, const Site& q) {
    if (!detector.differ(p, q) || !wanted(p.depth <= q.depth ? p.draw : q.draw)) return kUncut;
    crossings.emplace_back(p, q);
    return static_cast<int>(crossings.size()) - 1;
  };
  const int width = grid.width_of(tile);
  std::array<std::array<Site, kTileWidth + 1>, 2> rows;
  std::array<std::array<int, kTileWidth>, 2> across{};
  for (int y = 0; y <= grid.height_of(tile); ++y) {
    auto& below = rows[y % 2];
    const auto& above = rows[1 - y % 2];
    for (int x = 0; x <= width; ++x)
      below[x] = detector.site(grid.left(tile) + x, grid.top(tile) + y);
    for (int x = 0; x < width; ++x) across[y % 2][x] = cut(below[x], below[x + 1]);
    if (y == 0) continue;
    int left = cut(above[0], below[0]);
    for (int x = 0; x < width; ++x) {
      const int right = cut(above[x + 1], below[x + 1]);
      int first = kUncut;
      for (const int side : {across[1 - y % 2][x], across[y % 2][x], left, right}) {
        if (first != kUncut && side != kUncut) links.emplace_back(first, side);
        if (first == kUncut) first = side;
      }
      left = right;
    }
  }
  detector.refine(crossings);
  for (const auto& [a, b] : links) found.push_back(join(crossings[a], crossings[b]));
}

}  // namespace

std::vector<PictureEdge> find_image_edges(const View& view, const Pass& pass,
                                          const PassNormals& normals, const Jumps& jumps,
                                          const std::function<bool(std::uint32_t)>& wanted) {
  const Detector detector(view, pass, normals, jumps);
  const TileGrid& grid = view.grid();
  std::vector<PictureEdge> edges;
  collect(grid.count(), 4, edges, [&](std::size_t begin, std::size_t end, auto& found) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const auto has_hits = [&](int dx, int dy) {
        return pass.tiles[grid.tile_at(std::min(grid.left(tile) + dx, grid.width - 1),
                                       std::min(grid.top(tile) + dy, grid.height - 1))] != nullptr;
      };
      if (has_hits(0, 0) || has_hits(kTileWidth, 0) || has_hits(0, kTileHeight) ||
          has_hits(kTileWidth, kTileHeight)) {
        march(detector, grid, tile, wanted, found);
      }
    }
  });
  return edges;
}

}  // namespace inkcast
