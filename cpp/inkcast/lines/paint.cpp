#include "inkcast/lines/paint.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"

namespace inkcast {
namespace {

constexpr int kBand = 16;  // Rows that one thread paints at a time.

/// The part of a pixel that lies within `depth` of a straight edge through its centre. `wide` and
/// `narrow` are the sizes of the larger and smaller components of the edge's normal.
float covered(float depth, float wide, float narrow) {
  const float corner = std::max((wide + narrow) / 2 - std::abs(depth), 0.0F);
  const float beyond =
      corner < narrow ? corner * corner / (2 * wide * narrow) : (corner - narrow / 2) / wide;
  return depth > 0 ? 1 - beyond : beyond;
}

/// The rows [top, bottom) of a canvas, and the mark that is being laid on them.
class Band {
 public:
  Band(std::span<Rgba> pixels, int width, int top)
      : pixels_(pixels),
        width_(width),
        top_(top),
        bottom_(top + static_cast<int>(pixels.size()) / width),
        wet_(pixels.size()) {}

  void stroke(const Dab& a, const Dab& b) {
    const float reach = std::max(a.width, b.width) / 2 + 0.75F;
    const float dx = b.x - a.x;
    const float dy = b.y - a.y;
    const float per_length = 1 / std::max(dx * dx + dy * dy, 1e-12F);
    const auto index = [](float at, int low, int high) {
      return static_cast<int>(
          std::clamp(std::ceil(at - 0.5F), static_cast<float>(low), static_cast<float>(high)));
    };
    const int end_row = index(std::max(a.y, b.y) + reach, top_, bottom_);
    for (int row = index(std::min(a.y, b.y) - reach, top_, bottom_); row < end_row; ++row) {
      const float y = static_cast<float>(row) + 0.5F - a.y;
      const bool level = std::abs(dy) < 1e-3F;
      const float enters = level ? 0 : dx * std::clamp((y - reach) / dy, 0.0F, 1.0F);
      const float leaves = level ? dx : dx * std::clamp((y + reach) / dy, 0.0F, 1.0F);
      const int end = index(a.x + std::max(enters, leaves) + reach, 0, width_);
      for (int column = index(a.x + std::min(enters, leaves) - reach, 0, width_); column < end;
           ++column) {
        const float x = static_cast<float>(column) + 0.5F - a.x;
        const float share = std::clamp((x * dx + y * dy) * per_length, 0.0F, 1.0F);
        dab((row - top_) * width_ + column, x - share * dx, y - share * dy, a, b, share);
      }
    }
  }

  /// Lays the mark on the canvas.
  void dry() {
    for (const int at : touched_) {
      const float alpha = std::exchange(wet_[at].alpha, 0);
      wet_[at].color[3] = 1;
      for (int c = 0; c < 4; ++c) pixels_[at][c] += alpha * (wet_[at].color[c] - pixels_[at][c]);
      wet_[at].coverage = 0;
    }
    touched_.clear();
  }

 private:
  struct Wet {
    Rgba color;
    float coverage;
    float distance;
    float alpha;  ///< The most that any part of the mark gives.
  };

  /// (x, y) leads to the pixel from the nearest point of the line, `share` of the way from a to b.
  void dab(int at, float x, float y, const Dab& a, const Dab& b, float share) {
    const float distance = std::sqrt(x * x + y * y);
    const float radius = (a.width + share * (b.width - a.width)) / 2;
    const float wide = distance > 1e-6F ? std::max(std::abs(x), std::abs(y)) / distance : 1;
    const float narrow = distance > 1e-6F ? std::min(std::abs(x), std::abs(y)) / distance : 0;
    const float coverage =
        covered(radius - distance, wide, narrow) - covered(-radius - distance, wide, narrow);
    Wet& wet = wet_[at];
    wet.alpha = std::max(wet.alpha, coverage * (a.color[3] + share * (b.color[3] - a.color[3])));
    if (coverage <= 0 || coverage < wet.coverage ||
        (coverage == wet.coverage && distance >= wet.distance))
      return;
    if (wet.coverage == 0) touched_.push_back(at);
    wet.coverage = coverage;
    wet.distance = distance;
    for (int c = 0; c < 3; ++c) wet.color[c] = a.color[c] + share * (b.color[c] - a.color[c]);
  }

  std::span<Rgba> pixels_;
  int width_;
  int top_;
  int bottom_;
  std::vector<Wet> wet_;
  std::vector<int> touched_;
};

}  // namespace

void paint_marks(std::span<const Dab> dabs, std::span<const std::int64_t> starts, int width,
                 std::span<Rgba> canvas) {
  if (starts.empty() || starts.front() != 0 || starts.back() != std::ssize(dabs) ||
      !std::ranges::is_sorted(starts)) {
    fail("the starts of marks must ascend from 0 to the number of dabs");
  }
  if (canvas.empty()) return;
  struct Link {
    std::size_t dab;
    std::size_t mark;
  };
  const std::size_t band_size = std::size_t{kBand} * width;
  std::vector<std::vector<Link>> bands((canvas.size() + band_size - 1) / band_size);
  const auto band_at = [&](float y) {
    return static_cast<std::size_t>(
        std::clamp(y / kBand, 0.0F, static_cast<float>(bands.size() - 1)));
  };
  for (std::size_t mark = 0; mark + 1 < starts.size(); ++mark) {
    for (auto i = static_cast<std::size_t>(starts[mark]);
         i + 1 < static_cast<std::size_t>(starts[mark + 1]); ++i) {
      const Dab& a = dabs[i];
      const Dab& b = dabs[i + 1];
      if (!(std::abs(a.x) + std::abs(a.y) + std::abs(a.width) + std::abs(b.x) + std::abs(b.y) +
                std::abs(b.width) <
            1e9F)) {
        fail("a mark has a place or width that is NaN or out of all proportion");
      }
      const float reach = std::max(a.width, b.width) / 2 + 1;
      const std::size_t last = band_at(std::max(a.y, b.y) + reach);
      for (std::size_t band = band_at(std::min(a.y, b.y) - reach); band <= last; ++band)
        bands[band].push_back({i, mark});
    }
  }
  parallel_ranges(canvas.size(), band_size, [&](std::size_t begin, std::size_t end) {
    const std::vector<Link>& links = bands[begin / band_size];
    if (links.empty()) return;
    Band band(canvas.subspan(begin, end - begin), width, static_cast<int>(begin / width));
    for (std::size_t i = 0; i < links.size(); ++i) {
      band.stroke(dabs[links[i].dab], dabs[links[i].dab + 1]);
      if (i + 1 == links.size() || links[i + 1].mark != links[i].mark) band.dry();
    }
  });
}

}  // namespace inkcast
