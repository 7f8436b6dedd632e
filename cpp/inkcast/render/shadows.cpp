#include "inkcast/render/shadows.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/lookahead.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/expr/functions.h"
#include "inkcast/render/batch.h"
#include "inkcast/trace/blocks.h"
#include "inkcast/trace/shadow_edges.h"

namespace inkcast {
namespace {

/// Rays start this far off the face, in unit space and in pixel widths, clear of rounding errors.
constexpr float kClearance = 4e-6F;
constexpr float kPixelClearance = 0.05F;
/// A subsample lies on its centre's plane, which may pass this far under the next face.
constexpr float kSubsampleClearance = 0.02F;
/// On a face seen nearly edge-on, that plane is trusted only this far, in pixel widths.
constexpr float kFarthestSubsample = 6;

/// The ray's origin, and the cosine of the light's angle there.
Expr departure(Surface& surface) {
  const Expr facing = dot(surface.input("smooth_normal"), surface.light(0).direction);
  return vec(ray_origin(surface, saturate(2 - 3 * facing)), facing);
}

/// `departure` at each centre of a tile.
using Departures = std::array<Plane<float>, 4>;

const Shader& centre_shader() {
  static const Shader shader([](Triangle& triangle) {
    Surface surface = Surface::at_sample(triangle);
    return std::vector{departure(surface)};
  });
  return shader;
}

/// What `split_shader` gives for a pixel.
struct Neighbourhood {
  Vec4f departure;
  std::array<Vec4f, 2> slopes;
  std::array<float, 6> hit_slopes;
  std::array<float, 2> padding;
};

const Shader& split_shader() {
  static const Shader shader([](Triangle& triangle) {
    Surface surface = Surface::at_sample(triangle);
    const Expr start = departure(surface);
    const Expr hit = vec(surface.u, surface.v, surface.depth);
    const Expr depth_slope =
        length(vec(triangle.derivative(hit.z(), 0), triangle.derivative(hit.z(), 1)));
    const Expr trust = saturate(kFarthestSubsample * surface.pixel_size() / depth_slope);
    const auto slope = [&](const Expr& x, int axis) {
      return where(trust > 0, triangle.derivative(x, axis) * trust, 0);
    };
    const Expr lift = surface.face_normal() * (kSubsampleClearance * surface.pixel_size());
    return std::vector{start + vec(lift, 0), slope(start, 0), slope(start, 1),
                       slope(hit, 0),        slope(hit, 1),   vec(0, 0)};
  });
  return shader;
}

class ShadowCaster {
 public:
  ShadowCaster(const View& view, const Pass& pass, const LightSource& light)
      : view_(view), pass_(pass), rays_(view.rays()), is_sun_(light.kind == LightKind::Sun) {
    const Vec3d place(light.place.data());
    aim_ = (is_sun_ ? place : Vec3d((place - view.world().centre()) / view.world().radius()))
               .cast<float>();
    lighting_.lights.emplace_back().source = light;
    // Only an automatic View knows where its surfaces break. Finding the silhouettes pays if there
    // are far more pixels than silhouette edges.
    const Lens& lens = view.lens();
    if (view.is_auto() && view.silhouettes().size() * 4 < view.ray_count()) {
      edges_.emplace(view.world(), Vec4f(aim_.x(), aim_.y(), aim_.z(), is_sun_ ? 0 : 1),
                     lens.pixel_size(std::max(lens.depth(Vec3f::Zero()), 0.1F)));
    }
  }

  Field cast(std::atomic<std::size_t>& ray_count) const {
    const std::size_t tiles = view_.grid().count();
    Field field(tiles);
    const PartKernels centres(view_, centre_shader(), Filtering::None, {}, lighting_);
    parallel_ranges(tiles, lookahead_grain(tiles), [&](std::size_t begin, std::size_t end) {
      for (std::size_t tile = begin; tile < end; ++tile) {
        if (!pass_.tiles[tile]) continue;
        Lookahead::expect(tile + 1 < end ? pass_.tiles[tile + 1].get() : nullptr);
        field[tile] = Pool<FieldTile>::take();
        prefetch(std::span(field[tile].get(), 1));
        prefetch(std::span(pass_.tiles[tile]->list));
        const Source source(view_, pass_, tile);
        ray_count += vectorised([&] {
          return cast_centres(centres, source, *field[tile]) +
                 cast_listed(centres, source, *field[tile]);
        });
      }
    });
    if (!view_.is_auto()) return field;
    const PartKernels splits(view_, split_shader(), Filtering::None, {}, lighting_);
    parallel_for(tiles, 1, [&](std::size_t tile) {
      if (field[tile]) ray_count += vectorised([&] { return split_edges(splits, field, tile); });
    });
    return field;
  }

 private:
  /// Casts the active rays from the bundle's origins to the light.
  Lanes<FieldTile::Value> reach_light(Bundle& bundle, std::size_t& count) const {
    Lanes<FieldTile::Value> values{};
    if (bundle.active == 0) return values;
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < kBundle; ++i) {
        bundle.direction[axis][i] = aim_[axis] - (is_sun_ ? 0 : bundle.origin[axis][i]);
      }
    }
    bundle.far = is_sun_ ? kFar : 0.9999F;
    const Lanes<float> passing = rays_.transmittance(bundle);
#pragma GCC unroll 1
    for (int i = 0; i < kBundle; ++i) {
      values[i] =
          FieldTile::encode(passing[i] * ((bundle.active & kLaneBits[i]) != 0 ? 1.0F : 0.0F));
    }
    count += std::popcount(bundle.active);
    return values;
  }

  std::size_t cast_centres(const PartKernels& kernels, const Source& source,
                           FieldTile& field) const {
    Departures planes{};
    evaluate_centres(kernels, source, planes);
    field.split = {};
    field.splits.clear();
    for (int y = 0; y < kTileHeight; ++y) {
      field.facing.rows[y] = row_mask([&](int x) { return planes[3][y * kTileWidth + x] > 0; });
    }
    std::size_t count = 0;
    const PixelMask whole = field.facing.without(source.tile->listed).without(source.tile->broken);
    const auto overhead =
        edges_ ? edges_->over(std::span(planes).first<3>(), whole) : ShadowEdges::Overhead{};
    const std::uint64_t settled =
        view_.world().opaque() ? cast_patches(overhead.clear, planes, field, count) : 0;
    for (int block = 0; block < kBlocks; ++block) {
      if ((settled >> block & 1U) != 0) continue;
      Bundle bundle;
      bundle.active = block_bits(field.facing, block);
      for (int axis = 0; axis < 3; ++axis) bundle.origin[axis] = read_block(planes[axis], block);
      write_block(reach_light(bundle, count), block, field.centres);
    }
    field.thin = overhead.enclosed;
    overhead.touched.each([&](int pixel) {
      if (field.centres[pixel] != 0) field.thin.set(pixel);
    });
    return count;
  }

  /// Settles each connected patch of clear blocks whose first and last corners agree.
  std::uint64_t cast_patches(const PixelMask& clear, const Departures& planes, FieldTile& field,
                             std::size_t& count) const {
    std::uint64_t left = 0;
    for (int block = 0; block < kBlocks; ++block) {
      left |= static_cast<std::uint64_t>(block_bits(clear, block) == kWholeBlock) << block;
    }
    std::array<std::uint64_t, kBundle / 2> patches{};
    Bundle bundle{};
    for (std::size_t k = 0; k < patches.size() && left != 0; ++k) {
      patches[k] = first_connected(left);
      left &= ~patches[k];
      const int first = corner_of(std::countr_zero(patches[k]));
      const int last = corner_of(std::bit_width(patches[k]) - 1) + (kBlock - 1) * (kTileWidth + 1);
      for (int axis = 0; axis < 3; ++axis) {
        bundle.origin[axis][2 * k] = planes[axis][first];
        bundle.origin[axis][2 * k + 1] = planes[axis][last];
      }
      bundle.active |= 3U << (2 * k);
    }
    const auto values = reach_light(bundle, count);
    std::uint64_t settled = 0;
    for (std::size_t k = 0; k < patches.size(); ++k) {
      if (values[2 * k] != values[2 * k + 1]) continue;
      settled |= patches[k];
      Lanes<FieldTile::Value> same;
      same.fill(values[2 * k]);
      for (std::uint64_t rest = patches[k]; rest != 0; rest &= rest - 1) {
        write_block(same, std::countr_zero(rest), field.centres);
      }
    }
    return settled;
  }

  std::size_t cast_listed(const PartKernels& kernels, const Source& source,
                          FieldTile& field) const {
    std::vector<Fragment> fragments;
    fragments.reserve(source.tile->list.size());
    for (const ListedHit& hit : source.tile->list)
      fragments.push_back({hit.point(), source.place_of(hit)});
    Buffer<float> starts(4 * fragments.size());
    evaluate_fragments(kernels, fragments, starts);
    field.listed.assign(fragments.size(), 0);
    std::size_t count = 0;
    for (std::size_t next = 0; next < fragments.size();) {
      Bundle bundle{};
      Lanes<std::size_t> owners{};
      int lanes = 0;
      for (; next < fragments.size() && lanes < kBundle; ++next) {
        if (!(starts[4 * next + 3] > 0)) continue;
        for (int axis = 0; axis < 3; ++axis) bundle.origin[axis][lanes] = starts[4 * next + axis];
        owners[lanes++] = next;
      }
      bundle.active = (1U << lanes) - 1;
      const auto values = reach_light(bundle, count);
      for (int i = 0; i < lanes; ++i) field.listed[owners[i]] = values[i];
    }
    return count;
  }

  /// The centres whose value differs from a neighbour's or that a thin shadow passes, and those of
  /// them that are near a cast shadow, as opposed to just the terminator.
  std::pair<PixelMask, PixelMask> find_edges(const Field& field, std::size_t tile) const {
    const TileGrid& grid = view_.grid();
    const Bordered<FieldTile::Value> values(
        grid, tile, 0, [&](std::size_t t) { return field[t] ? &field[t]->centres : nullptr; });
    PixelMask edges;
    for (int y = 0; y < kTileHeight; ++y) {
      const FieldTile::Value* value = values.row(y);
      constexpr int kDown = Bordered<FieldTile::Value>::kPitch;
      edges.rows[y] = pass_.tiles[tile]->hit.rows[y] & ~pass_.tiles[tile]->listed.rows[y] &
                      row_mask([&](int x) {
                        const auto other = [&](int step) { return value[x] ^ value[x + step]; };
                        return static_cast<FieldTile::Value>(other(-1) | other(1) | other(-kDown) |
                                                             other(kDown)) != 0;
                      });
    }
    PixelMask cast;
    edges.each([&](int pixel) {
      for (const auto& [dx, dy] : {std::pair{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
        const int x = std::clamp(grid.left(tile) + pixel % kTileWidth + dx, 0, grid.width - 1);
        const int y = std::clamp(grid.top(tile) + pixel / kTileWidth + dy, 0, grid.height - 1);
        const FieldTile* other = field[grid.tile_at(x, y)].get();
        const int at = TileGrid::pixel_at(x, y);
        if (other != nullptr && other->facing.has(at) && other->centres[at] != FieldTile::kFull)
          cast.set(pixel);
      }
    });
    return {edges |= field[tile]->thin, cast |= field[tile]->thin};
  }

  std::size_t split_edges(const PartKernels& kernels, const Field& field, std::size_t tile) const {
    prefetch(std::span(field[tile].get(), 1));
    const auto found = find_edges(field, tile);
    const Source source(view_, pass_, tile);
    std::vector<Fragment> fragments;
    found.first.each([&](int pixel) {
      fragments.push_back({source.tile->at(pixel), source.place_of(pixel)});
      fragments.back().pixel = pixel;
    });
    std::vector<Neighbourhood> around(fragments.size());
    evaluate_fragments(
        kernels, fragments,
        {reinterpret_cast<float*>(around.data()), around.size() * sizeof(Neighbourhood) / 4});

    // Subsamples that face the light are lit, unless a cast shadow is near: then rays decide.
    FieldTile& own = *field[tile];
    std::size_t count = 0;
    Bundle bundle{};
    Lanes<FieldTile::Value*> answers{};
    int lanes = 0;
    const auto flush = [&] {
      bundle.active = (1U << lanes) - 1;
      const auto values = reach_light(bundle, count);
      for (int i = 0; i < lanes; ++i) *answers[i] = values[i];
      lanes = 0;
    };
    own.splits.resize(fragments.size());
    for (std::size_t i = 0; i < fragments.size(); ++i) {
      FieldTile::Split& split = own.splits[i];
      split.pixel = fragments[i].pixel;
      split.slopes = around[i].hit_slopes;
      for (int s = 0; s < kSubsamples; ++s) {
        const Vec4f start = around[i].departure + kSubsampleX[s] * around[i].slopes[0] +
                            kSubsampleY[s] * around[i].slopes[1];
        split.values[s] = start.w() > 0 ? FieldTile::kFull : 0;
        if (split.values[s] == 0 || !found.second.has(split.pixel) || !start.allFinite()) continue;
        for (int axis = 0; axis < 3; ++axis) bundle.origin[axis][lanes] = start[axis];
        answers[lanes++] = &split.values[s];
        if (lanes == kBundle) flush();
      }
    }
    flush();
    std::erase_if(own.splits, [&](const FieldTile::Split& split) {
      return std::ranges::count(split.values, own.centres[split.pixel]) == kSubsamples;
    });
    for (const FieldTile::Split& split : own.splits) own.split.set(split.pixel);
    return count;
  }

  const View& view_;
  const Pass& pass_;
  const Rays& rays_;
  bool is_sun_;
  Vec3f aim_;
  Lighting lighting_;
  std::optional<ShadowEdges> edges_;
};

}  // namespace

/// A coarse mesh shadows itself in steps along the terminator. So a grazing ray starts on a curved
/// patch over the face, which the corners' tangent planes describe (Hanika 2021, "Hacking the
/// shadow terminator"). Hollows are lifted too, since a face there may turn from the light while
/// its normals do not.
Expr ray_origin(Surface& surface, const Expr& grazing) {
  Triangle& triangle = surface.triangle();
  const Expr point = surface.interpolate(triangle.positions());
  const Expr weights = surface.input("barycentric");
  Expr height = 0;
  for (int k = 0; k < 3; ++k) {
    const Expr normal = triangle.turn_normal(triangle.corners("normal")[k]);
    const Expr above = abs(dot(point - triangle.positions()[k], normal));
    height = height + weights[k] * above * inversesqrt(dot(normal, normal));
  }
  const Expr clearance = kClearance + kPixelClearance * surface.pixel_size();
  return point + surface.input("smooth_normal") * (height * grazing + clearance);
}

Field cast_shadows(const View& view, const Pass& pass, const LightSource& light,
                   std::atomic<std::size_t>& ray_count) {
  return ShadowCaster(view, pass, light).cast(ray_count);
}

}  // namespace inkcast
