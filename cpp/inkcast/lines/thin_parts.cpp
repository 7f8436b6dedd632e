#include "inkcast/lines/thin_parts.h"

#include <algorithm>

#include "inkcast/lines/shape.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// A place in the picture, and what is seen there.
struct Probe {
  Vec2f place;
  Hit hit;
  int pixel;
  unsigned subsamples;
  bool thin = false;
};

class Gauge {
 public:
  Gauge(const View& view, float bias)
      : view_(view), rays_(view.rays()), bias_(bias), scene_(view.world().embree()) {
    for (std::uint32_t id = 0; id < view.world().objects().size(); ++id) {
      shapes_.emplace_back(view.world(), id, view.lens().homogeneous_eye());
    }
  }

  /// Fills in each `thin`, and with `look`, first each `hit`.
  void measure(std::span<Probe> probes, bool look) const {
    for (std::size_t first = 0; first < probes.size(); first += kBundle) {
      const auto some =
          probes.subspan(first, std::min<std::size_t>(kBundle, probes.size() - first));
      if (look) find_hits(some);
      measure_bundle(some);
    }
  }

 private:
  void find_hits(std::span<Probe> probes) const {
    Lanes<float> x{};
    Lanes<float> y{};
    for (std::size_t i = 0; i < probes.size(); ++i) {
      x[i] = probes[i].place.x();
      y[i] = probes[i].place.y();
    }
    Sight sight;
    rays_.look(view_.lens(), x, y, (1U << probes.size()) - 1, sight);
    for (std::size_t i = 0; i < probes.size(); ++i) probes[i].hit = sight.at(static_cast<int>(i));
  }

  void measure_bundle(std::span<Probe> probes) const {
    const Lens& lens = view_.lens();
    const World& world = view_.world();
    Bundle bundle{};
    bundle.far = 1;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const auto& [place, hit, pixel, subsamples, thin] = probes[i];
      if (hit.draw() == Hit::kMiss) continue;
      const Vec3f aim = lens.direction(place.x(), place.y());
      const Vec3f origin = lens.origin(place.x(), place.y()) + hit.depth * aim;
      for (int axis = 0; axis < 3; ++axis) {
        bundle.origin[axis][i] = origin[axis];
        bundle.direction[axis][i] = aim[axis] * bias_ * lens.pixel_size(hit.depth);
      }
      bundle.active |= 1U << i;
    }
    // The sheet that is seen is a front, however it is wound. So a back is one of the same object
    // that faces the other way.
    const auto is_back = [&](const Candidate& candidate) {
      const Hit& seen = probes[candidate.lane].hit;
      const RTCHit& hit = candidate.hit;
      const std::uint32_t draw = world.draw_of(hit.instID[0], hit.geomID, hit.primID);
      const Shape& shape = shapes_[world.draws()[draw].object];
      return shape.id == world.draws()[seen.draw()].object && shape.topology->live(hit.primID) &&
             shape.facing(hit.primID) != shape.facing(seen.face) &&
             world.alpha(draw, hit.primID, hit.u, hit.v) >= 0.5F;
    };
    Filter filter(is_back);
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    filter.install(arguments);
    for_packets(bundle, [&]<int N>(Packet<N>& packet, int first) {
      packet.occlude(scene_, &arguments);
      for (int i = 0; i < N && first + i < std::ssize(probes); ++i)
        probes[first + i].thin = packet.ray.tfar[i] < 0;
    });
  }

  const View& view_;
  const Rays& rays_;
  float bias_;
  RTCScene scene_;
  std::vector<Shape> shapes_;
};

struct Dot {
  PictureEdge edge;
  std::uint8_t subsamples;
};

Vec2f centre_of(const TileGrid& grid, const Pass& pass, std::size_t tile, int pixel) {
  return Eigen::Vector2i(grid.left(tile) + pixel % kTileWidth, grid.top(tile) + pixel / kTileWidth)
             .cast<float>() +
         pass.offset + Vec2f(0.5F, 0.5F);
}

/// Whether any of the eight pixels round one differs from it.
bool on_boundary(const TileGrid& grid, std::span<const PixelMask> masks, std::size_t tile,
                 int pixel) {
  for (int k = 0; k < 9; ++k) {
    const int x = std::clamp(grid.left(tile) + pixel % kTileWidth + k % 3 - 1, 0, grid.width - 1);
    const int y = std::clamp(grid.top(tile) + pixel / kTileWidth + k / 3 - 1, 0, grid.height - 1);
    if (masks[grid.tile_at(x, y)].has(TileGrid::pixel_at(x, y)) != masks[tile].has(pixel))
      return true;
  }
  return false;
}

}  // namespace

Ribbons find_thin_parts(const View& view, const Pass& pass, float bias,
                        const std::function<bool(std::uint32_t)>& wanted) {
  Ribbons ribbons;
  ribbons.rule = InkRule::Dots;
  if (bias <= 0) return ribbons;
  const TileGrid& grid = view.grid();
  const Gauge gauge(view, bias);
  std::vector<PixelMask> thin(grid.count());
  parallel_for(grid.count(), 1, [&](std::size_t tile) {
    if (!pass.tiles[tile]) return;
    std::vector<Probe> probes;
    pass.tiles[tile]->hit.each([&](int pixel) {
      probes.push_back(
          {centre_of(grid, pass, tile, pixel), pass.tiles[tile]->at(pixel), pixel, kAllSubsamples});
    });
    gauge.measure(probes, false);
    for (const Probe& probe : probes) {
      if (probe.thin) thin[tile].set(probe.pixel);
    }
  });

  std::vector<Dot> dots;
  collect(grid.count(), 1, dots, [&](std::size_t tile, std::size_t /*end*/, auto& found) {
    if (!pass.tiles[tile]) return;
    const Tile& hits = *pass.tiles[tile];
    const auto add = [&](const Hit& hit, int pixel, unsigned subsamples) {
      if (!wanted(hit.draw())) return;
      const Vec2f centre = centre_of(grid, pass, tile, pixel);
      found.push_back({{{centre, centre}, {hit, hit}}, static_cast<std::uint8_t>(subsamples)});
    };
    PixelMask shown = hits.hit;
    shown |= hits.listed;
    std::vector<Probe> probes;
    shown.each([&](int pixel) {
      if (!view.is_auto() || !(hits.listed.has(pixel) || on_boundary(grid, thin, tile, pixel))) {
        if (thin[tile].has(pixel)) add(hits.at(pixel), pixel, kAllSubsamples);
        return;
      }
      for (int s = 0; s < kSubsamples; ++s) {
        probes.push_back(
            {centre_of(grid, pass, tile, pixel) + Vec2f(kSubsampleX[s], kSubsampleY[s]),
             {},
             pixel,
             1U << s});
      }
    });
    gauge.measure(probes, true);
    for (const Probe& probe : probes) {
      if (probe.thin) add(probe.hit, probe.pixel, probe.subsamples);
    }
  });
  for (const auto& [edge, subsamples] : dots) {
    const Hit& hit = edge.hits[0];
    ribbons.edges.push_back(edge);
    ribbons.subsamples.push_back(subsamples);
    ribbons.opacities.push_back(view.world().alpha(hit.draw(), hit.face, hit.u, hit.v));
  }
  return ribbons;
}

}  // namespace inkcast
