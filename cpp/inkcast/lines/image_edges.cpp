#include "inkcast/lines/image_edges.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// What one pixel's centre sees.
struct Site {
  const Tile* tile = nullptr;
  int pixel = 0;
  std::uint32_t draw = Hit::kMiss;
  float depth = kFar;
  Vec2f place;
  Vec3f point;
  Vec3f normal;
  Vec3f face_normal;
};

/// Where an edge passes between two sites.
struct Crossing {
  Vec2f place;
  Vec2f outward;  ///< From the nearer site to the other.
  Hit hit;
};

class Detector {
 public:
  Detector(const View& view, const Pass& pass, const PassNormals& normals, const Jumps& jumps)
      : view_(view),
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
    site.tile = pass_.tiles[tile].get();
    site.pixel = TileGrid::pixel_at(x, y);
    if (site.tile == nullptr || !site.tile->hit.has(site.pixel)) return site;
    site.draw = site.tile->at(site.pixel).draw();
    site.depth = site.tile->depth[site.pixel];
    site.point = point_at(site.place, site.depth);
    for (int k = 0; k < 3; ++k) {
      site.normal[k] = (*normals_[tile])[k][site.pixel];
      site.face_normal[k] = (*normals_[tile])[k + 3][site.pixel];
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

  Crossing crossing(const Site& p, const Site& q) const {
    const Site& near = p.depth <= q.depth ? p : q;
    const Site& far = p.depth <= q.depth ? q : p;
    const float along = share(near, near, far, 1) + share(far, near, far, 0) - 0.5F;
    const Vec2f outward = far.place - near.place;
    return {near.place + std::clamp(along, 0.0F, 1.0F) * outward, outward,
            near.tile->at(near.pixel)};
  }

 private:
  Vec3f point_at(const Vec2f& place, float depth) const {
    const Lens& lens = view_.lens();
    return lens.origin(place.x(), place.y()) + depth * lens.direction(place.x(), place.y());
  }

  /// The share of a pixel that shows the surface of `near` rather than that of `far`.
  float share(const Site& at, const Site& near, const Site& far, float if_whole) const {
    if (!view_.is_auto() || at.tile == nullptr || !at.tile->listed.has(at.pixel)) return if_whole;
    unsigned seen = 0;
    float total = 0;
    for (const ListedHit& hit :
         std::ranges::equal_range(at.tile->list, at.pixel, {}, &ListedHit::pixel)) {
      if (hit.subsamples == kAllSubsamples) return if_whole;
      if ((seen & hit.subsamples) != 0) continue;
      seen |= hit.subsamples;
      const int s = std::countr_zero(hit.subsamples);
      const Vec3f point = point_at(at.place + Vec2f(kSubsampleX[s], kSubsampleY[s]), hit.depth);
      const auto off = [&](const Site& site) {
        return std::abs(site.face_normal.dot(point - site.point));
      };
      const bool is_near = near.draw != far.draw ? hit.draw() != far.draw : off(near) <= off(far);
      total += is_near ? 1.0F / kSubsamples : 0;
    }
    return total;
  }

  const View& view_;
  const Pass& pass_;
  const PassNormals& normals_;
  Jumps jumps_;
  float least_cosine_;
};

PictureEdge join(const Crossing& a, const Crossing& b) {
  const Vec2f span = b.place - a.place;
  const Vec2f outward = a.outward + b.outward;
  return {{a.place, b.place},
          {a.hit, b.hit},
          span.x() * outward.y() > span.y() * outward.x() ? 1.0F : -1.0F};
}

/// Marching squares, over the cells whose top-left corner is a pixel of the tile.
void march(const Detector& detector, const TileGrid& grid, std::size_t tile,
           const std::function<bool(std::uint32_t)>& wanted, std::vector<PictureEdge>& found) {
  const int width = grid.width_of(tile);
  std::array<std::array<Site, kTileWidth + 1>, 2> rows;
  std::array<std::array<bool, kTileWidth + 1>, 2> across{};
  for (int y = 0; y <= grid.height_of(tile); ++y) {
    auto& below = rows[y % 2];
    const auto& above = rows[1 - y % 2];
    for (int x = 0; x <= width; ++x)
      below[x] = detector.site(grid.left(tile) + x, grid.top(tile) + y);
    for (int x = 0; x < width; ++x) across[y % 2][x] = detector.differ(below[x], below[x + 1]);
    bool left = y > 0 && detector.differ(above[0], below[0]);
    for (int x = 0; x < width && y > 0; ++x) {
      const bool right = detector.differ(above[x + 1], below[x + 1]);
      const std::array<bool, 4> cut{across[1 - y % 2][x], across[y % 2][x], left, right};
      left = right;
      if (cut == std::array<bool, 4>{}) continue;
      const Site* const sides[4][2] = {{&above[x], &above[x + 1]},
                                       {&below[x], &below[x + 1]},
                                       {&above[x], &below[x]},
                                       {&above[x + 1], &below[x + 1]}};
      std::optional<Crossing> first;
      bool joined = false;
      for (int k = 0; k < 4; ++k) {
        if (!cut[k]) continue;
        const Crossing crossing = detector.crossing(*sides[k][0], *sides[k][1]);
        if (!wanted(crossing.hit.draw())) continue;
        joined = first.has_value();
        if (joined) found.push_back(join(*first, crossing));
        if (!joined) first = crossing;
      }
    }
  }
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
