// Interleaved sampling (Keller and Heidrich 2001): each pixel of a 4x4 block casts its own few of
// one fixed set of rays, and a filter over any 4x4 window then averages the whole set. That leaves
// no noise.

#include "inkcast/render/soft_shadows.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "inkcast/core/parallel.h"
#include "inkcast/render/batch.h"
#include "inkcast/render/shadows.h"

namespace inkcast {
namespace {

constexpr int kPeriod = 4;
constexpr int kRaysPerPixel = 6;
constexpr int kDirections = kPeriod * kPeriod * kRaysPerPixel;
/// What is farther than this many scene radii does not occlude.
constexpr float kOcclusionReach = 0.5F;
/// Neighbours share rays if they lie within this many pixel widths of a sample's tangent plane,
/// and their normals are within about 45 degrees.
constexpr float kSamePlane = 3;
constexpr float kSameFacing = 0.7F;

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
  Plane<Vec2f> found;
};

/// Point `index` of a Fibonacci spiral: its turn as a unit vector, and how far along it is.
std::pair<Vec2f, float> spiral(int index) {
  const float angle = static_cast<float>(index) * std::numbers::pi_v<float> * (3 - std::sqrt(5.0F));
  return {{std::cos(angle), std::sin(angle)}, (static_cast<float>(index) + 0.5F) / kDirections};
}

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
    const Vec3f first = is_sky_ || is_lamp_ ? Vec3f::UnitX() : aim_.unitOrthogonal();
    const Vec3f second = is_sky_ || is_lamp_ ? Vec3f::UnitZ() : aim_.cross(first);
    for (int k = 0; k < kDirections; ++k) {
      const auto [turn, along] = spiral(k);
      // A hemisphere for the sky, whose other half the flipped rays cover; a ball; a sun's disc.
      const float height = is_sky_ ? along : (is_lamp_ ? 2 * along - 1 : 0);
      const float out = std::sqrt(is_sky_ || is_lamp_ ? 1 - height * height : along);
      offsets_[k] = out * (turn.x() * first + turn.y() * second) + height * Vec3f::UnitY();
    }
  }

  std::size_t cast(const PartKernels& kernels, std::size_t tile) {
    const Source source(view_, pass_, tile);
    raw_[tile] = Pool<Raw>::take();
    Raw& raw = *raw_[tile];
    evaluate_centres(kernels, source, raw.planes);
    raw.found.fill(Vec2f::Zero());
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

  void filter(const PartKernels& kernels, std::size_t tile, FieldTile& field) const {
    const Source source(view_, pass_, tile);
    const Raw& raw = *raw_[tile];
    field.centres.fill(FieldTile::kFull);
    field.split = {};
    source.tile->hit.each([&](int pixel) {
      field.centres[pixel] = average(tile, pixel, raw.vector(0, pixel), raw.vector(3, pixel));
    });
    std::vector<Fragment> fragments;
    fragments.reserve(source.tile->list.size());
    for (const ListedHit& hit : source.tile->list)
      fragments.push_back({hit.point(), source.place_of(hit)});
    Buffer<float> rows(6 * fragments.size());
    evaluate_fragments(kernels, fragments, rows);
    field.listed.clear();
    for (std::size_t i = 0; i < fragments.size(); ++i) {
      field.listed.push_back(
          average(tile, source.tile->list[i].pixel, Vec3f(&rows[6 * i]), Vec3f(&rows[6 * i + 3])));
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
      raw.found[pixels[i]].y() += weights[i];
      if (!(is_sky_ ? weights[i] > 0 : facing > 0)) continue;
      bundle.active |= 1U << i;
      for (int axis = 0; axis < 3; ++axis) {
        bundle.origin[axis][i] = origin[axis];
        bundle.direction[axis][i] = aim[axis];
      }
    }
    if (bundle.active == 0) return 0;
    const Lanes<float> passing = rays_.transmittance(bundle);
    each_bit(bundle.active, [&](int i) { raw.found[pixels[i]].x() += weights[i] * passing[i]; });
    return std::popcount(bundle.active);
  }

  /// Over a window of 5x5 whose border counts half, which weighs every phase alike.
  FieldTile::Value average(std::size_t tile, int pixel, const Vec3f& point,
                           const Vec3f& normal) const {
    const TileGrid& grid = view_.grid();
    const int x = grid.left(tile) + pixel % kTileWidth;
    const int y = grid.top(tile) + pixel / kTileWidth;
    const float tolerance = kSamePlane * view_.lens().pixel_size(view_.lens().depth(point));
    constexpr int kReach = kPeriod / 2;
    Vec2f sum = Vec2f::Zero();
    for (int row = std::max(y - kReach, 0); row <= std::min(y + kReach, grid.height - 1); ++row) {
      for (int at = std::max(x - kReach, 0); at <= std::min(x + kReach, grid.width - 1); ++at) {
        const Raw* raw = raw_[grid.tile_at(at, row)].get();
        const int other = TileGrid::pixel_at(at, row);
        if (raw == nullptr || raw->found[other].y() == 0) continue;
        const bool alike = normal.dot(raw->vector(3, other)) > kSameFacing &&
                           std::abs(normal.dot(raw->vector(0, other) - point)) < tolerance;
        const float share =
            (std::abs(row - y) == kReach ? 0.5F : 1) * (std::abs(at - x) == kReach ? 0.5F : 1);
        sum += (alike ? share : 1e-4F * share) * raw->found[other];
      }
    }
    if (sum.y() > 0) return FieldTile::encode(std::min(sum.x() / sum.y(), 1.0F));
    // A part too thin for any centre to hit it.
    return is_sky_ || normal.dot(aim_from(point, Vec3f::Zero())) > 0 ? FieldTile::kFull : 0;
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
  parallel_for(field.size(), 1, [&](std::size_t tile) {
    if (pass.tiles[tile]) ray_count += caster.cast(kernels, tile);
  });
  parallel_for(field.size(), 1, [&](std::size_t tile) {
    if (!pass.tiles[tile]) return;
    field[tile] = Pool<FieldTile>::take();
    caster.filter(kernels, tile, *field[tile]);
  });
  return field;
}

}  // namespace inkcast
