#include "inkcast/render/renderer.h"

#include <algorithm>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/core/lookahead.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/render/canvas.h"
#include "inkcast/render/frame.h"
#include "inkcast/render/plan.h"

namespace inkcast {
namespace {

/// Results larger than this would only push everything else out of the cache.
constexpr std::size_t kStreamAbove = std::size_t{24} << 20U;

struct Easel {
  TilePlan plan;
  std::vector<BatchRunner> runners;
  MixedColors backdrop;
  MixedColors mixed;
};

Strip strip_of(const TileGrid& grid, std::size_t first, std::size_t last) {
  const auto width = static_cast<std::size_t>(grid.width);
  return {grid.top(first) * width + grid.left(first), width,
          static_cast<std::size_t>(grid.left(last) + grid.width_of(last) - grid.left(first)),
          static_cast<std::size_t>(grid.height_of(first))};
}

template <class Canvas>
void shade_batch(BatchRunner& runner, std::size_t variant, const TilePlan::Uses& uses,
                 Canvas& canvas, MixedColors& mixed) {
  const Evaluator::Packed colors = runner.run(variant);
  if (!uses.direct.empty()) canvas.put_runs(colors, uses.direct);
  const std::array<const float*, 3> rgb{colors.outputs[0], colors.outputs[1], colors.outputs[2]};
  for (const TilePlan::Term term : uses.terms) {
    const std::size_t at = colors.groups[term.sample / kGroup].of(term.sample);
    for (int c = 0; c < 3; ++c) mixed.rgb[c][term.slot] += term.weight * rgb[c][at];
  }
}

/// What no variant changes is worked out once, and the variants are the inner loop. `handover` has
/// the ends for each of them, or none.
template <class Canvas>
void shade_tile(const Frame& frame, std::size_t tile, Canvas& canvas, const Handover& handover,
                std::span<typename Canvas::Pixel* const> pictures) {
  const auto easel = Pool<Easel>::take();
  TilePlan& plan = easel->plan;
  plan.make(frame, tile);
  const auto batches = plan.batches();
  if (easel->runners.size() < batches.size()) easel->runners.resize(batches.size());
  for (std::size_t k = 0; k < batches.size(); ++k) {
    easel->runners[k].start(*frame.kernels[batches[k].key], batches[k]);
  }
  const std::size_t slots = plan.mixed().size();
  const Rgb background = frame.job.background.value_or(Rgb{});
  for (int c = 0; c < 3; ++c) {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      easel->backdrop.rgb[c][slot] = background[c] * std::max(1 - plan.cover()[slot], 0.0F);
    }
  }
  canvas.begin(plan);
  Strip strip = strip_of(frame.view.grid(), tile, tile);
  strip.handover = handover;
  for (std::size_t variant = 0; variant < pictures.size(); ++variant) {
    for (int c = 0; c < 3; ++c)
      std::copy_n(easel->backdrop.rgb[c].begin(), slots, easel->mixed.rgb[c].begin());
    for (std::size_t k = 0; k < batches.size(); ++k) {
      shade_batch(easel->runners[k], variant, plan.uses(k), canvas, easel->mixed);
    }
    if (slots > 0) canvas.put_mixed(plan, easel->mixed);
    canvas.write(strip, pictures[variant]);
    if (handover.ends != nullptr) ++strip.handover.ends;
    if (variant % 16 == 15) poll_interrupt();
  }
}

template <class Canvas>
void shade_all(const Frame& frame, std::span<typename Canvas::Pixel* const> pictures) {
  if (pictures.size() != frame.job.variants) fail("each variant needs a picture");
  const TileGrid& grid = frame.view.grid();
  // A task is a few neighbours in a row that show something, or any number that are empty.
  struct Task {
    std::size_t first;
    std::size_t last;
    bool empty;
  };
  const std::size_t most = lookahead_grain(grid.count());
  std::vector<Task> tasks;
  for (std::size_t tile = 0; tile < grid.count(); ++tile) {
    const bool empty = !frame.shows(tile);
    if (grid.left(tile) > 0 && tasks.back().empty == empty &&
        (empty || (tile - tasks.back().first < most && grid.width_of(tile) == kTileWidth))) {
      tasks.back().last = tile;
    } else {
      tasks.push_back({tile, tile, empty});
    }
  }
  const bool stream = pictures.size() * grid.count() * kTilePixels * 4 > kStreamAbove;
  parallel_for(tasks.size(), 1, [&](std::size_t i) {
    Canvas canvas(frame.job.background, stream);
    const auto& [first, last, empty] = tasks[i];
    if (empty) {
      for (auto* picture : pictures) canvas.write_background(strip_of(grid, first, last), picture);
    }
    const bool joined = stream && !empty && last > first;
    Buffer<Handover::Ends> ends(joined ? pictures.size() : 0);
    for (std::size_t tile = first; tile <= last && !empty; ++tile) {
      Lookahead::expect(tile < last ? frame.view.passes()[0].tiles[tile + 1].get() : nullptr);
      const Handover handover{ends.data(), tile > first, tile < last};
      shade_tile(frame, tile, canvas, joined ? handover : Handover{}, pictures);
    }
    if (stream) finish_streaming();
  });
}

/// Calls `visit(pixel in the tile, pixel in the picture)` on all of one tile's pixels.
template <class Visit>
void each_pixel(const TileGrid& grid, std::size_t tile, const Visit& visit) {
  const Strip strip = strip_of(grid, tile, tile);
  for (std::size_t y = 0; y < strip.height; ++y) {
    for (std::size_t x = 0; x < strip.width; ++x) {
      visit(static_cast<int>(y * kTileWidth + x), strip.first_pixel + y * strip.pitch + x);
    }
  }
}

}  // namespace

Renderer::Renderer(std::shared_ptr<const World> world, const Camera& camera, int samples,
                   const Vec2f& offset)
    : view_(std::move(world), camera, samples, offset), visibility_(view_) {}

void Renderer::shade(const Job& job, std::span<std::uint32_t* const> pictures) {
  shade_all<ByteCanvas>(Frame(view_, visibility_, job), pictures);
}

void Renderer::shade(const Job& job, std::span<float* const> pictures) {
  shade_all<LinearCanvas>(Frame(view_, visibility_, job), pictures);
}

void Renderer::evaluate(const Look& look, float miss, float* values) {
  const Pass& pass = view_.centres();
  PartKernels kernels(view_, *look.surface, Filtering::Textures, look.arguments, look.lighting);
  std::vector<Visibility::Subject> subjects;
  for (const auto& kernel : kernels.kernels) link_fields(*kernel, look.lighting, subjects);
  const auto fields = visibility_.fields(pass, subjects);
  const auto size = static_cast<std::size_t>(look.surface->size());
  parallel_for(view_.grid().count(), 4, [&](std::size_t tile) {
    std::array<Plane<float>, 4> planes;
    for (std::size_t k = 0; k < size; ++k) planes[k].fill(miss);
    Source source(view_, pass, tile);
    for (const auto& field : fields) source.fields.push_back((*field)[tile].get());
    if (source.tile != nullptr) evaluate_centres(kernels, source, std::span(planes).first(size));
    each_pixel(view_.grid(), tile, [&](int pixel, std::size_t at) {
      for (std::size_t k = 0; k < size; ++k) values[at * size + k] = planes[k][pixel];
    });
  });
}

void Renderer::identify(std::uint32_t* objects, std::uint32_t* faces,
                        std::uint32_t* materials) const {
  const World& world = view_.world();
  parallel_for(view_.grid().count(), 16, [&](std::size_t tile) {
    const Tile* hits = view_.centres().tiles[tile].get();
    each_pixel(view_.grid(), tile, [&](int pixel, std::size_t at) {
      objects[at] = faces[at] = materials[at] = ~0U;
      if (hits == nullptr || !hits->hit.has(pixel)) return;
      const Hit hit = hits->at(pixel);
      objects[at] = world.draws()[hit.draw()].object;
      faces[at] = hit.face;
      materials[at] = hit.draw() - world.objects()[objects[at]].first_draw;
    });
  });
}

std::string Renderer::listing(const Job& job) {
  return Frame(view_, visibility_, job).kernels.front()->program.tape->listing();
}

void develop(std::span<float> picture, const std::optional<Rgb>& background,
             std::uint32_t* pixels) {
  const Rgb behind = background.value_or(Rgb{});
  parallel_ranges(picture.size() / 4, kTilePixels, [&](std::size_t begin, std::size_t end) {
    alignas(64) std::array<Plane<float>, 4> planes{};
    vectorised([&planes, behind, opaque = background.has_value(), count = end - begin,
                first = &picture[4 * begin]] {
      float* __restrict rgba = first;
      const float least_alpha = opaque ? 1 : 0;
      const Rgb page = behind;
      for (std::size_t i = 0; i < count; ++i) {
        const float alpha = std::min(std::max(rgba[4 * i + 3], 0.0F), 1.0F);
        const float cover = std::max(alpha, least_alpha);
        const float unmultiply = 1 / (cover > 0 ? cover : 1);
        for (int c = 0; c < 3; ++c) {
          planes[c][i] = rgba[4 * i + c] = (rgba[4 * i + c] + page[c] * (1 - alpha)) * unmultiply;
        }
        planes[3][i] = rgba[4 * i + 3] = cover;
      }
    });
    alignas(64) Plane<std::uint32_t> encoded;
    encode_pixels(std::array{planes[0].data(), planes[1].data(), planes[2].data()}.data(),
                  planes[3].data(), end - begin, encoded.data());
    if (pixels != nullptr) std::copy_n(encoded.begin(), end - begin, pixels + begin);
  });
}

}  // namespace inkcast
