#include "inkcast/render/batch.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "inkcast/core/parallel.h"
#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

float bits(std::uint32_t value) { return std::bit_cast<float>(value); }
float side_of(std::uint32_t tag) { return bits((tag & Hit::kFlipped) | 0x3F800000U); }

/// A soft field's change per pixel along an axis: the smaller of its two one-sided differences,
/// since the larger may reach across a silhouette.
float slope_of(const Tile& tile, const FieldTile& field, int pixel, int axis) {
  const int step = axis == 0 ? 1 : kTileWidth;
  const int at = axis == 0 ? pixel % kTileWidth : pixel / kTileWidth;
  const int end = axis == 0 ? kTileWidth : kTileHeight;
  float slope = kFar;
  for (const int side : {-1, 1}) {
    if (at + side < 0 || at + side >= end || !tile.hit.has(pixel + side * step)) continue;
    const int rise = side * (field.centres[pixel + side * step] - field.centres[pixel]);
    if (static_cast<float>(std::abs(rise)) < std::abs(slope)) slope = static_cast<float>(rise);
  }
  return slope == kFar ? 0 : slope / FieldTile::kFull;
}

void fill_runs(const Column& column, std::span<const Run> runs, float* values) {
  // `value_at(source, pixel, lane)`
  const auto each = [&](const auto& value_at) {
    float* __restrict to = values;
    for (const Run run : runs) {
      const Source& source = *run.source;
#pragma GCC unroll 1
      for (int i = 0; i < kRun; ++i) to[i] = value_at(source, run.pixel, i);
      to += kRun;
    }
  };
  // The other lanes are shaded too, so they must at least name a face and a draw that exist.
  const auto indices = [&](Plane<std::uint32_t> Tile::* plane, std::uint32_t keep) {
    float* __restrict to = values;
    for (const Run run : runs) {
      const std::uint32_t* from = &(run.source->tile->*plane)[run.pixel];
      const std::uint32_t sound = from[std::countr_zero(run.lanes)];
#pragma GCC unroll 1
      for (int i = 0; i < kRun; ++i) {
        const std::uint32_t own = from[i];
        to[i] = bits(((run.lanes & kLaneBits[i]) != 0 ? own : sound) & keep);
      }
      to += kRun;
    }
  };
  using S = const Source&;
  switch (column.kind) {
    case Column::X:
      return each([](S s, int at, int i) {
        return s.origin.x() + static_cast<float>(at % kTileWidth + i);
      });
    case Column::Y:
      return each([](S s, int at, int /*i*/) { return s.place_of(at).y(); });
    case Column::Depth:
      return each([](S s, int at, int i) { return s.tile->depth[at + i]; });
    case Column::U:
      return each([](S s, int at, int i) { return s.tile->u[at + i]; });
    case Column::V:
      return each([](S s, int at, int i) { return s.tile->v[at + i]; });
    case Column::Face:
      return indices(&Tile::face, ~0U);
    case Column::Draw:
      return indices(&Tile::tag, ~Hit::kFlipped);
    case Column::Side:
      return each([](S s, int at, int i) { return side_of(s.tile->tag[at + i]); });
    case Column::Sharpness:
      return each([](S s, int /*at*/, int /*i*/) { return s.sharpness; });
    case Column::Visibility:
      if (column.component > 0) {
        return each([&](S s, int at, int i) {
          return slope_of(*s.tile, *s.fields[column.field], at + i, column.component - 1);
        });
      }
      return each([field = column.field](S s, int at, int i) {
        return FieldTile::decode(s.fields[field]->centres[at + i]);
      });
  }
}

float visibility(const Column& column, const Fragment& fragment) {
  if (fragment.source == nullptr) return column.component == 0 ? 1 : 0;
  const FieldTile& field = *fragment.source->fields[column.field];
  if (column.component > 0) {
    if (fragment.listed >= 0) return 0;
    return slope_of(*fragment.source->tile, field, fragment.pixel, column.component - 1);
  }
  if (fragment.listed >= 0) return FieldTile::decode(field.listed[fragment.listed]);
  if (fragment.subsample < 0 || !field.split.has(fragment.pixel)) {
    return FieldTile::decode(field.centres[fragment.pixel]);
  }
  return FieldTile::decode(field.split_at(fragment.pixel).values[fragment.subsample]);
}

void fill_fragments(const Column& column, std::span<const Fragment> fragments, float* to) {
  const auto each = [&](const auto& value_of) { std::ranges::transform(fragments, to, value_of); };
  switch (column.kind) {
    case Column::X:
      return each([](const Fragment& f) { return f.place.x(); });
    case Column::Y:
      return each([](const Fragment& f) { return f.place.y(); });
    case Column::Depth:
      return each([](const Fragment& f) { return f.hit.depth; });
    case Column::U:
      return each([](const Fragment& f) { return f.hit.u; });
    case Column::V:
      return each([](const Fragment& f) { return f.hit.v; });
    case Column::Face:
      return each([](const Fragment& f) { return bits(f.hit.face); });
    case Column::Draw:
      return each([](const Fragment& f) { return bits(f.hit.draw()); });
    case Column::Side:
      return each([](const Fragment& f) { return side_of(f.hit.tag); });
    case Column::Sharpness:
      return each([](const Fragment& f) { return f.sharpness; });
    case Column::Visibility:
      return each([&](const Fragment& f) { return visibility(column, f); });
  }
}

}  // namespace

Source::Source(const View& view, const Pass& pass, std::size_t index, float sample_sharpness)
    : tile(pass.tiles[index].get()),
      origin(Eigen::Vector2i(view.grid().left(index), view.grid().top(index)).cast<float>() +
             pass.offset + Vec2f(0.5F, 0.5F)),
      sharpness(sample_sharpness) {}

Vec2f Source::place_of(const ListedHit& hit) const {
  const auto& set = kSubsampleSets[hit.subsamples];
  return place_of(hit.pixel) + Vec2f(set.x, set.y);
}

void Batches::clear() { used_ = 0; }

std::size_t Batches::begin(std::uint32_t key) {
  if (key >= places_.size()) places_.resize(key + 1);
  if (used_ == batches_.size()) batches_.emplace_back();
  Batch& batch = batches_[used_];
  batch.key = key;
  batch.runs.clear();
  batch.fragments.clear();
  places_[key] = used_;
  return used_++;
}

void BatchRunner::start(const Kernel& kernel, const Batch& batch) {
  const std::size_t count = batch.size();
  const std::size_t pitch = padded(count);
  if (columns_.size() < pitch * kernel.columns.size()) {
    columns_ = Buffer<float>(2 * pitch * kernel.columns.size());
  }
  pointers_.clear();
  for (const Column& column : kernel.columns) {
    float* values = columns_.data() + pitch * pointers_.size();
    vectorised([&] { fill_runs(column, batch.runs, values); });
    fill_fragments(column, batch.fragments, values + batch.runs.size() * kRun);
    if (count < pitch) std::fill(values + count, values + pitch, values[count - 1]);
    pointers_.push_back(values);
  }
  evaluator_.start(kernel.program, pointers_, count);
}

PartKernels::PartKernels(const View& view, const Shader& shader, Filtering filtering,
                         const Arguments& arguments, const Lighting& lighting)
    : kernels(view.world().parts().size()) {
  parallel_for(kernels.size(), 16, [&](std::size_t part) {
    const Context context(view, view.world().parts()[part], arguments, lighting);
    kernels[part] = std::make_unique<Kernel>(shader.bind(context, filtering, 1));
  });
  for (const Draw& draw : view.world().draws()) keys.push_back(draw.part);
}

void evaluate_fragments(const PartKernels& kernels, std::span<const Fragment> fragments,
                        std::span<float> values) {
  if (fragments.empty()) return;
  const std::size_t width = values.size() / fragments.size();
  const auto bench = Pool<Workbench>::take();
  bench->batches.clear();
  for (std::size_t i = 0; i < fragments.size(); ++i) {
    Batch& batch = bench->batches[kernels.keys[fragments[i].hit.draw()]];
    batch.fragments.push_back(fragments[i]);
    batch.fragments.back().listed = static_cast<std::int32_t>(i);
  }
  for (const Batch& batch : bench->batches.all()) {
    const auto store = [&](std::size_t i, const float* const* outputs, std::size_t at) {
      float* row = &values[batch.fragments[i].listed * width];
      for (std::size_t k = 0; k < width; ++k) row[k] = outputs[k][at];
    };
    bench->runner.visit(kernels[batch.key], batch, [](auto&&...) {}, store);
  }
}

void evaluate_centres(const PartKernels& kernels, const Source& source,
                      std::span<Plane<float>> planes) {
  const auto bench = Pool<Workbench>::take();
  bench->batches.clear();
  bench->batches.add_centres(source, source.tile->hit, kernels.keys, [](auto&&...) {});
  const auto store = [&](const Run& run, const float* const* outputs, std::size_t at) {
    for (std::size_t k = 0; k < planes.size(); ++k) {
      float* to = &planes[k][run.pixel];
      const float* __restrict from = outputs[k] + at;
      if (run.lanes == kWholeRun) {
        std::memcpy(to, from, kRun * sizeof(float));
      } else {
        each_bit(run.lanes, [&](int i) { to[i] = from[i]; });
      }
    }
  };
  for (const Batch& batch : bench->batches.all()) {
    bench->runner.visit(kernels[batch.key], batch, store, [](auto&&...) {});
  }
}

}  // namespace inkcast
