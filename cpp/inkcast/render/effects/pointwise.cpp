// Effects that need only a pixel and its place. They are graphs, which the evaluator runs.

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/core/simd.h"
#include "inkcast/expr/program.h"
#include "inkcast/kernels/marks.h"
#include "inkcast/kernels/tone.h"
#include "inkcast/render/effects/effects.h"

namespace inkcast::effects {
namespace {

constexpr std::size_t kRowsPerTask = 16;

struct NoBindings : Bindings {
  Values param(const Leaf& leaf) const override { fail("an effect has no '", leaf.name, "'"); }
  Table table(const std::string& name) const override { fail("an effect has no '", name, "'"); }
  const Texture& texture(const std::string& name) const override {
    fail("an effect has no '", name, "'");
  }
};

enum class Reach : std::uint8_t { Drawn, Page };

Expr rgba() { return Expr::input("rgba", 4); }
Expr place() { return Expr::input("place", 2); }
Expr as_expr(const Rgb& color) { return vec(color[0], color[1], color[2]); }

// These two are vectorised only because their arrays are known not to overlap.
void split_channels(const float* __restrict pixels, std::size_t count, float* __restrict r,
                    float* __restrict g, float* __restrict b, float* __restrict a) {
  for (std::size_t x = 0; x < count; ++x) {
    r[x] = pixels[4 * x];
    g[x] = pixels[4 * x + 1];
    b[x] = pixels[4 * x + 2];
    a[x] = pixels[4 * x + 3];
  }
}

void join_channels(const float* r, const float* g, const float* b, const float* a,
                   std::size_t count, float* __restrict pixels) {
  for (std::size_t x = 0; x < count; ++x) {
    pixels[4 * x] = r[x];
    pixels[4 * x + 1] = g[x];
    pixels[4 * x + 2] = b[x];
    pixels[4 * x + 3] = a[x];
  }
}

/// Replaces each pixel by `result`, a graph of rgba() and place().
void run(const Canvas& canvas, Reach reach, const Expr& result) {
  const auto tape = std::make_shared<const Tape>(result.nodes(), [](const Node&) { return false; });
  const NoBindings bindings;
  const Program program(tape, bindings, 1);
  const std::size_t pitch = padded(canvas.width) + kMaxLanes;
  parallel_ranges(canvas.height, kRowsPerTask, [&](std::size_t top, std::size_t bottom) {
    Buffer<float> planes(6 * pitch, 0.0F);
    const auto plane = [&](std::size_t k) { return planes.data() + k * pitch; };
    std::vector<const float*> inputs;
    for (const Leaf& leaf : tape->inputs) {
      inputs.push_back(plane(leaf.index + (leaf.name == "place" ? 4 : 0)));
    }
    Evaluator evaluator;
    for (std::size_t y = top; y < bottom; ++y) {
      std::size_t left = 0;
      std::size_t right = canvas.width;
      if (reach == Reach::Drawn) {
        while (left < right && canvas.row(y)[4 * left + 3] == 0) ++left;
        while (left < right && canvas.row(y)[4 * right - 1] == 0) --right;
        if (left == right) continue;
      }
      float* pixels = canvas.row(y) + 4 * left;
      const std::size_t count = right - left;
      split_channels(pixels, count, plane(0), plane(1), plane(2), plane(3));
      float* xs = plane(4);
      const float first_x = static_cast<float>(left) + 0.5F;
      for (int x = 0; x < static_cast<int>(count); ++x) xs[x] = first_x + static_cast<float>(x);
      std::fill_n(plane(5), count, static_cast<float>(y) + 0.5F);
      evaluator.start(program, inputs, count);
      evaluator.run(0, [pixels](std::size_t first, std::size_t size, const float* const* out) {
        join_channels(out[0], out[1], out[2], out[3], size, pixels + 4 * first);
      });
    }
  });
}

/// Changes the colour of what is drawn. Partly covered pixels keep their coverage, so edges stay
/// smooth and the page stays as it is.
template <class Change>
void recolor(const Canvas& canvas, const Change& change) {
  const Expr alpha = rgba().w();
  const Expr color = max(rgba().swizzle("rgb") * (1 / max(alpha, 1e-20)), 0);
  run(canvas, Reach::Drawn, vec(change(color) * alpha, alpha));
}

}  // namespace

void tone_map(const Canvas& canvas, ToneCurve curve, float stops, float white) {
  recolor(canvas, [&](const Expr& color) {
    const Expr exposed = color * std::exp2(stops);
    if (curve == ToneCurve::Neutral) return kernels::neutral(exposed);
    if (curve == ToneCurve::Aces) return kernels::aces(exposed);
    return curve == ToneCurve::Reinhard ? kernels::reinhard(exposed, white) : Expr(exposed);
  });
}

void grade(const Canvas& canvas, const Grade& settings) {
  // A full turn of temperature moves red and blue half a stop each, at constant luminance.
  const Expr cast = exp2(vec(0.5, 0, -0.5) * settings.temperature);
  recolor(canvas, [&](const Expr& color) {
    const Expr balanced = color * (cast / luminance(cast));
    const Expr graded =
        kernels::saturation(kernels::contrast(balanced, settings.contrast), settings.saturation);
    return max(mix(as_expr(settings.lift), as_expr(settings.gain), graded), 0);
  });
}

void vignette(const Canvas& canvas, float strength, float start, const Rgb& color) {
  const Expr from_centre = place() * vec(2.0 / canvas.width, 2.0 / canvas.height) - 1;
  const Expr amount = strength * smoothstep(start, 1, length(from_centre) * std::sqrt(0.5));
  run(canvas, Reach::Page, mix(rgba(), vec(as_expr(color), 1), amount));
}

void paper(const Canvas& canvas, const std::optional<Rgb>& page, const Rgb& color, float strength,
           float size, int seed) {
  // Two layers of long cells cross like fibres. Neither lies along the pixels, which would show.
  const Expr at = place() * (1 / size) + 512 * vec(hash(vec(seed, 0)), hash(vec(seed, 1)));
  const Expr fibres = kernels::value_noise(kernels::turned(at, 27) * vec(0.55, 1.3)) +
                      kernels::value_noise(kernels::turned(at, -52) * vec(0.3, 0.8));
  const Expr depth = 0.4 * fibres + 0.2 * hash(vec(place(), seed));
  const Expr under = page ? rgba() + (1 - rgba().w()) * vec(as_expr(*page), 1) : rgba();
  run(canvas, page ? Reach::Page : Reach::Drawn,
      under * vec(as_expr(color) * (1 - strength * depth), 1));
}

}  // namespace inkcast::effects
