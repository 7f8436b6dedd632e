// Interleaved sampling (Keller and Heidrich 2001): each pixel of a 4x4 block casts its own few of
// one fixed set of rays, and a filter over any 4x4 window then averages the whole set. A second
// pass removes the ripple that this leaves on a slope, and a wider one the steps between levels.

#include "inkcast/render/soft_shadows.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/parallel.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/render/batch.h"
#include "inkcast/render/shadows.h"
#include "inkcast/render/window.h"

namespace inkcast {
namespace {

constexpr int kPeriod = 4;
constexpr int kRaysPerPixel = 6;
constexpr int kDirections = kPeriod * kPeriod * kRaysPerPixel;
/// What is farther than this many scene radii does not occlude.
constexpr float kOcclusionReach = 0.5F;
/// Neighbours share rays if they lie within this many pixel widths of a sample's tangent plane.
constexpr float kSamePlane = 3;
/// The most that the widest filter changes a value of one half, so that it blurs no contact shadow.
constexpr float kLargestStep = 0.03F;

const Shader& departure_shader() {
  static const Shader shader([](Triangle& triangle) {
    Surface surface = Surface::at_sample(triangle);
    return std::vector{ray_origin(surface, 1), surface.input("smooth_normal")};
  });
  return shader;
}

/// A tile's ray origins and normals, and what its own rays found: open and total weight.
struct Raw {
  Vec3f vector(int first, int pixel) const {
    return {planes[first][pixel], planes[first + 1][pixel], planes[first + 2][pixel]};
  }
  std::array<Plane<float>, 6> planes;
  Plane<float> open;
  Plane<float> total;
  // After the first filter: the share that is open, and 1 where there is a hit.
  Plane<float> share;
  Plane<float> present;
  Plane<float> steady;  ///< The share after the second.
};

class SoftCaster {
 public:
  SoftCaster(const View& view, const Pass& pass, const std::optional<LightSource>& light)
      : view_(view), pass_(pass), rays_(view.rays()), is_sky_(!light), raw_(view.grid().count()) {
    if (light) {
      const World& world = view.world();
      const Vec3d place(light->place.data());
      is_lamp_ = light->kind != LightKind::Sun;
      aim_ = (is_lamp_ ? Vec3d((place - world.centre()) / world.radius()) : place).cast<float>();
      radius_ = static_cast<float>(light->radius / (is_lamp_ ? world.radius() : 1));
    }
    const Vec3f first = is_sky_ || is_lamp_ ? Vec3f::Zero() : aim_.unitOrthogonal();
    for (int k = 0; k < kDirections; ++k) {
      const float along = (static_cast<float>(k) + 0.5F) / kDirections;
      // A hemisphere for the sky, whose other half the flipped rays cover; a ball; a sun's disc.
      const Vec3f disc = std::sqrt(along) * spiral_point(k, 0);
      offsets_[k] = is_sky_ || is_lamp_ ? spiral_point(k, is_sky_ ? along : 2 * along - 1)
                                        : Vec3f(disc.x() * first + disc.z() * aim_.cross(first));
    }
  }

  std::size_t cast(const PartKernels& kernels, std::size_t tile) {
    const Source source(view_, pass_, tile);
    raw_[tile] = Pool<Raw>::take();
    Raw& raw = *raw_[tile];
    evaluate_centres(kernels, source, raw.planes);
    raw.open.fill(0);
    raw.total.fill(0);
    std::size_t count = 0;
    // A bundle is the pixels of one phase in a 16x16 square, whose rays are parallel.
    constexpr int kSquare = kPeriod * kPeriod;
    for (int left = 0; left < kTileWidth; left += kSquare) {
      for (int k = 0; k < kDirections; ++k) {
        const int phase = k % kSquare;
        Lanes<int> pixels{};
        for (int i = 0; i < kBundle; ++i) {
          pixels[i] = (i / kPeriod * kPeriod + phase / kPeriod) * kTileWidth + left +
                      i % kPeriod * kPeriod + phase % kPeriod;
        }
        count += cast_bundle(*source.tile, pixels, offsets_[k], raw);
      }
    }
    return count;
  }

  /// Averages each centre's rays with its neighbours'.
  void pool(std::size_t tile) {
    Raw& raw = *raw_[tile];
    const auto window = window_on(tile, &Raw::open, &Raw::total);
    raw.share.fill(0);
    raw.present.fill(0);
    each_centre(*window, tile, 1, [&](int pixel, float mean) {
      raw.share[pixel] = settled(mean, raw.vector(0, pixel), raw.vector(3, pixel));
      raw.present[pixel] = 1;
    });
  }

  void remove_ripple(std::size_t tile) {
    Raw& raw = *raw_[tile];
    raw.steady.fill(0);
    each_centre(*window_on(tile, &Raw::share, &Raw::present), tile, 1,
                [&](int pixel, float mean) { raw.steady[pixel] = std::min(mean, 1.0F); });
  }

  void even_out(const PartKernels& kernels, std::size_t tile, FieldTile& field) const {
    const Raw& raw = *raw_[tile];
    field.centres.fill(FieldTile::kFull);
    field.split = {};
    const auto window = window_on(tile, &Raw::steady, &Raw::present);
    each_centre(*window, tile, Window::kWidestStride, [&](int pixel, float mean) {
      const float share = raw.steady[pixel];
      const float most = 2 * kLargestStep * std::sqrt(share * (1 - share));
      field.centres[pixel] = FieldTile::encode(std::clamp(mean, share - most, share + most));
    });

    const Source source(view_, pass_, tile);
    std::vector<Fragment> fragments;
    fragments.reserve(source.tile->list.size());
    for (const ListedHit& hit : source.tile->list)
      fragments.push_back({hit.point(), source.place_of(hit)});
    Buffer<float> rows(6 * fragments.size());
    evaluate_fragments(kernels, fragments, rows);
    field.listed.clear();
    for (std::size_t i = 0; i < fragments.size(); ++i) {
      const ListedHit& hit = source.tile->list[i];
      const float* row = &rows[6 * i];
      Window::Query<1> query{{}, {tolerance_at(hit.depth)}};
      for (int k = 0; k < 6; ++k) query.geometry[k][0] = row[k];
      const float mean = window->means(query, hit.pixel, 1)[0];
      field.listed.push_back(FieldTile::encode(settled(mean, Vec3f(row), Vec3f(row + 3))));
    }
  }

 private:
  Vec3f aim_from(const Vec3f& origin, const Vec3f& offset) const {
    if (is_sky_) return offset * kOcclusionReach;
    return aim_ + radius_ * offset - (is_lamp_ ? origin : Vec3f::Zero());
  }

  std::size_t cast_bundle(const Tile& tile, const Lanes<int>& pixels, const Vec3f& offset,
                          Raw& raw) const {
    Bundle bundle{};
    bundle.far = is_sky_ || is_lamp_ ? 0.9999F : kFar;
    Lanes<float> weights{};
    for (int i = 0; i < kBundle; ++i) {
      if (!tile.hit.has(pixels[i])) continue;
      const Vec3f origin = raw.vector(0, pixels[i]);
      Vec3f aim = aim_from(origin, offset);
      const float facing = aim.dot(raw.vector(3, pixels[i]));
      if (is_sky_ && facing < 0) aim = -aim;
      weights[i] = is_sky_ ? std::abs(facing) : 1;
      raw.total[pixels[i]] += weights[i];
      if (!(is_sky_ ? weights[i] > 0 : facing > 0)) continue;
      bundle.active |= 1U << i;
      for (int axis = 0; axis < 3; ++axis) {
        bundle.origin[axis][i] = origin[axis];
        bundle.direction[axis][i] = aim[axis];
      }
    }
    if (bundle.active == 0) return 0;
    const Lanes<float> passing = rays_.transmittance(bundle);
    each_bit(bundle.active, [&](int i) { raw.open[pixels[i]] += weights[i] * passing[i]; });
    return std::popcount(bundle.active);
  }

  Pool<Window>::Handle window_on(std::size_t tile, Plane<float> Raw::* sums,
                                 Plane<float> Raw::* weights) const {
    auto window = Pool<Window>::take();
    window->load(view_.grid(), tile, [&](std::size_t other) {
      Window::Planes planes{};
      if (const Raw* raw = raw_[other].get()) {
        for (int k = 0; k < Window::kSum; ++k) planes[k] = &raw->planes[k];
        planes[Window::kSum] = &(raw->*sums);
        planes[Window::kWeight] = &(raw->*weights);
      }
      return planes;
    });
    return window;
  }

  float tolerance_at(float depth) const { return kSamePlane * view_.lens().pixel_size(depth); }

  /// Calls `visit(pixel, mean)` on each centre that hits.
  template <class Visit>
  void each_centre(const Window& window, std::size_t tile, int stride, const Visit& visit) const {
    const Tile& hits = *pass_.tiles[tile];
    vectorised([&] {
      for (int first = 0; first < kTilePixels; first += kRun) {
        const unsigned lanes = hits.hit.bits(first, kRun);
        if (lanes == 0) continue;
        Window::Query<kRun> query;  // NOLINT(*-member-init)
        for (int k = 0; k < Window::kSum; ++k)
          std::copy_n(&raw_[tile]->planes[k][first], kRun, query.geometry[k].begin());
        for (int i = 0; i < kRun; ++i) query.tolerance[i] = tolerance_at(hits.depth[first + i]);
        const auto means = window.means(query, first, stride);
        each_bit(lanes, [&](int i) { visit(first + i, means[i]); });
      }
    });
  }

  /// A mean, or a guess on a part that is too thin for any centre to hit it.
  float settled(float mean, const Vec3f& point, const Vec3f& normal) const {
    if (!std::isnan(mean)) return std::min(mean, 1.0F);
    return is_sky_ || normal.dot(aim_from(point, Vec3f::Zero())) > 0 ? 1 : 0;
  }

  const View& view_;
  const Pass& pass_;
  const Rays& rays_;
  bool is_sky_;
  bool is_lamp_ = false;
  Vec3f aim_ = Vec3f::Zero();
  float radius_ = 0;
  std::array<Vec3f, kDirections> offsets_;
  std::vector<Pool<Raw>::Handle> raw_;
};

}  // namespace

Field cast_soft_shadows(const View& view, const Pass& pass, const std::optional<LightSource>& light,
                        std::atomic<std::size_t>& ray_count) {
  const PartKernels kernels(view, departure_shader(), Filtering::None);
  SoftCaster caster(view, pass, light);
  Field field(view.grid().count());
  // Each step reads what the one before left on the neighbouring tiles.
  const auto each_tile = [&](const auto& step) {
    parallel_for(field.size(), 1, [&](std::size_t tile) {
      if (pass.tiles[tile]) step(tile);
    });
  };
  each_tile([&](std::size_t tile) { ray_count += caster.cast(kernels, tile); });
  each_tile([&](std::size_t tile) { caster.pool(tile); });
  each_tile([&](std::size_t tile) { caster.remove_ripple(tile); });
  each_tile([&](std::size_t tile) {
    field[tile] = Pool<FieldTile>::take();
    caster.even_out(kernels, tile, *field[tile]);
  });
  return field;
}

}  // namespace inkcast
