#include "inkcast/lines/image_edges.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "inkcast/core/vectorised.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// What one pixel's centre sees.
struct Site {
  Hit hit;
  Vec2f place;
  Vec3f point;
  Vec3f face_normal;
};

/// Where an edge passes between two sites.
struct Crossing {
  Crossing(const Site& p, const Site& q)
      : near(p.hit.depth <= q.hit.depth ? p : q), far(p.hit.depth <= q.hit.depth ? q : p) {}

  Vec2f outward() const { return far.place - near.place; }
  Vec2f place() const { return near.place + share * outward(); }

  Site near;
  Site far;
  float share = 0.5F;  ///< Of the way from the nearer site to the other.
};

/// The cells of marching squares whose top-left corners are a tile's pixels, by the sides that an
/// edge cuts.
struct Cuts {
  std::array<std::uint64_t, kTileHeight + 1> tops{};
  PixelMask lefts;
  PixelMask rights;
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

  Site site(int x, int y) const {
    const std::size_t tile = view_.grid().tile_at(x, y);
    const Tile* hits = pass_.tiles[tile].get();
    const int pixel = TileGrid::pixel_at(x, y);
    Site site{{}, place_of(x, y), Vec3f::Zero(), Vec3f::Zero()};
    if (hits == nullptr || !hits->hit.has(pixel)) return site;
    site.hit = hits->at(pixel);
    site.point = point_at(site.place, site.hit.depth);
    for (int k = 0; k < 3; ++k) site.face_normal[k] = (*normals_[tile])[k + 3][pixel];
    return site;
  }

  Cuts cuts(std::size_t tile) const {
    const TileGrid& grid = view_.grid();
    const Patch patch(*this, tile);
    const int columns = std::min(kTileWidth, grid.width - 1 - grid.left(tile));
    const int rows = std::min(kTileHeight, grid.height - 1 - grid.top(tile));
    const std::uint64_t cells = columns > 0 ? ~std::uint64_t{0} >> (kTileWidth - columns) : 0;
    Cuts found;
    for (int y = 0; y <= rows; ++y) {
      found.tops[y] = differences<kTileWidth>(patch, y * kPitch, 1) & cells;
      if (y == rows) break;
      const std::uint64_t down = differences<kTileWidth>(patch, y * kPitch, kPitch);
      const std::uint64_t last = differences<1>(patch, y * kPitch + kTileWidth, kPitch);
      found.lefts.rows[y] = down & cells;
      found.rights.rows[y] = (down >> 1U | last << (kTileWidth - 1U)) & cells;
    }
    return found;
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
  static constexpr int kPitch = Bordered<float>::kPitch;

  /// What the centres of a tile see, and those of the next column and row.
  struct Patch {
    Patch(const Detector& detector, std::size_t tile)
        : tags(detector.bordered(tile, Hit::kMiss, &Tile::tag)),
          depths(detector.bordered(tile, kFar, &Tile::depth)),
          normals{detector.normals(tile, 0), detector.normals(tile, 1), detector.normals(tile, 2),
                  detector.normals(tile, 3), detector.normals(tile, 4), detector.normals(tile, 5)} {
      const TileGrid& grid = detector.view_.grid();
      const Lens& lens = detector.view_.lens();
      for (int y = 0; y <= kTileHeight; ++y) {
        const Vec2f first = detector.place_of(grid.left(tile), grid.top(tile) + y);
        const Vec3f origin = lens.origin(first.x(), first.y());
        const Vec3f direction = lens.direction(first.x(), first.y());
        for (int k = 0; k < 3; ++k) {
          const Vec2f start(origin[k], direction[k]);
          const Vec2f step(lens.origins(k, 0), lens.directions(k, 0));
          for (int x = 0; x <= kTileWidth; ++x) {
            const auto along = static_cast<float>(x);
            points[k][y * kPitch + x] =
                start[0] + along * step[0] + depths.row(y)[x] * (start[1] + along * step[1]);
          }
        }
      }
    }

    Bordered<std::uint32_t> tags;
    Bordered<float> depths;
    std::array<Bordered<float>, 6> normals;  ///< As in NormalPlanes.
    std::array<std::array<float, kPitch*(kTileHeight + 1)>, 3> points;
  };

  template <class T>
  Bordered<T> bordered(std::size_t tile, T absent, Plane<T> Tile::* plane) const {
    return {view_.grid(), tile, absent,
            [&](std::size_t t) { return pass_.tiles[t] ? &(*pass_.tiles[t].*plane) : nullptr; }};
  }
  Bordered<float> normals(std::size_t tile, int k) const {
    return {view_.grid(), tile, 0.0F,
            [&](std::size_t t) { return normals_[t] ? &(*normals_[t])[k] : nullptr; }};
  }

  /// Of kCount sites of a patch from `first` on, those that an edge parts from the one `step` on.
  template <int kCount>
  std::uint64_t differences(const Patch& patch, int first, int step) const {
    const std::uint32_t* tags = patch.tags.row(0) + first;
    const float* depths = patch.depths.row(0) + first;
    const float flat = jumps_.depth * view_.lens().pixel_size(0);
    const float per_depth = jumps_.depth * view_.lens().pixel_size(1) - flat;
    const auto mask = [](const auto& test) -> std::uint64_t {
      return kCount == 1 ? static_cast<std::uint64_t>(test(0)) : row_mask(test);
    };
    std::uint64_t found = mask([&, least_cosine = least_cosine_](int x) {
      float cosine = 0;
      // Measured from the tangent planes, so that a steep surface is no jump.
      float off_here = 0;
      float off_there = 0;
      for (int k = 0; k < 3; ++k) {
        const float* normal = patch.normals[k].row(0) + first + x;
        const float* face_normal = patch.normals[k + 3].row(0) + first + x;
        const float gap = patch.points[k][first + x + step] - patch.points[k][first + x];
        cosine += normal[0] * normal[step];
        off_here += face_normal[0] * gap;
        off_there += face_normal[step] * gap;
      }
      const float allowed = flat + per_depth * std::min(depths[x], depths[x + step]);
      const float off = std::max(std::abs(off_here), std::abs(off_there));
      return std::max(off - allowed, least_cosine - cosine) > 0;
    });
    found &= mask([&](int x) { return tags[x] != Hit::kMiss; });
    const auto draws = view_.world().draws();
    for (std::uint64_t unlike =
             mask([&](int x) { return ((tags[x] ^ tags[x + step]) & ~Hit::kFlipped) != 0; });
         unlike != 0; unlike &= unlike - 1) {
      const int x = std::countr_zero(unlike);
      const std::uint32_t here = tags[x] & ~Hit::kFlipped;
      const std::uint32_t there = tags[x + step] & ~Hit::kFlipped;
      if (here == Hit::kMiss || there == Hit::kMiss ||
          (draws[here].object != draws[there].object ? jumps_.objects : jumps_.materials))
        found |= std::uint64_t{1} << x;
    }
    return found;
  }

  Vec2f place_of(int x, int y) const {
    return Eigen::Vector2i(x, y).cast<float>() + pass_.offset + Vec2f(0.5F, 0.5F);
  }
  Vec3f point_at(const Vec2f& place, float depth) const {
    const Lens& lens = view_.lens();
    return lens.origin(place.x(), place.y()) + depth * lens.direction(place.x(), place.y());
  }

  /// Whether a hit at a crossing's place lies on the surface of its nearer site.
  bool is_near(const Crossing& crossing, const Hit& hit) const {
    const auto& [near, far, share] = crossing;
    if (hit.draw() == Hit::kMiss) return false;
    if (near.hit.draw() != far.hit.draw()) return hit.draw() != far.hit.draw();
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
           const std::function<bool(std::uint32_t)>& wanted, Buffer<PictureEdge>& found) {
  constexpr int kUncut = -1;
  constexpr int kUnseen = -2;
  const Cuts cuts = vectorised([&] { return detector.cuts(tile); });
  std::vector<Crossing> crossings;
  std::vector<std::pair<int, int>> links;
  // The crossing on the way from each site to the right, and downwards.
  std::array<std::array<std::int16_t, 2>, std::size_t{kTileHeight + 1} * (kTileWidth + 1)> known;
  known.fill({kUnseen, kUnseen});
  const auto crossing = [&](std::uint64_t cut, int x, int y, int down) -> int {
    if (cut == 0) return kUncut;
    std::int16_t& index = known[y * (kTileWidth + 1) + x][down];
    if (index != kUnseen) return index;
    x += grid.left(tile);
    y += grid.top(tile);
    const Crossing made(detector.site(x, y), detector.site(x + 1 - down, y + down));
    if (!wanted(made.near.hit.draw())) return index = kUncut;
    crossings.push_back(made);
    return index = static_cast<std::int16_t>(crossings.size() - 1);
  };
  for (int y = 0; y < std::min(kTileHeight, grid.height - 1 - grid.top(tile)); ++y) {
    // A cell with one side cut has no line.
    for (std::uint64_t left = cuts.tops[y] | cuts.tops[y + 1] | cuts.lefts.rows[y]; left != 0;
         left &= left - 1) {
      const int x = std::countr_zero(left);
      const std::uint64_t cell = std::uint64_t{1} << x;
      int first = kUncut;
      for (const int side :
           {crossing(cuts.tops[y] & cell, x, y, 0), crossing(cuts.tops[y + 1] & cell, x, y + 1, 0),
            crossing(cuts.lefts.rows[y] & cell, x, y, 1),
            crossing(cuts.rights.rows[y] & cell, x + 1, y, 1)}) {
        if (first != kUncut && side != kUncut) links.emplace_back(first, side);
        if (first == kUncut) first = side;
      }
    }
  }
  detector.refine(crossings);
  for (const auto& [a, b] : links) found.push_back(join(crossings[a], crossings[b]));
}

}  // namespace

Buffer<PictureEdge> find_image_edges(const View& view, const Pass& pass, const PassNormals& normals,
                                     const Jumps& jumps,
                                     const std::function<bool(std::uint32_t)>& wanted) {
  const Detector detector(view, pass, normals, jumps);
  const TileGrid& grid = view.grid();
  Buffer<PictureEdge> edges;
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
