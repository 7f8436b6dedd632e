#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "inkcast/core/parallel.h"
#include "inkcast/render/effects/effects.h"

namespace inkcast::effects {
namespace {

using Pixel = Eigen::Array4f;
using Row = Eigen::Array4Xf;
/// A column is one row of a picture, with four floats a pixel.
using Picture = Eigen::ArrayXXf;

constexpr std::size_t kRowsPerTask = 8;

/// The light above the threshold, averaged over blocks of `factor` pixels square.
Picture bright_part(const Canvas& canvas, float threshold, int factor) {
  const Eigen::Index width = (canvas.width + factor - 1) / factor;
  Picture bright = Picture::Zero(4 * width, (canvas.height + factor - 1) / factor);
  const float share = 1.0F / static_cast<float>(factor * factor);
  parallel_for(bright.cols(), kRowsPerTask, [&](std::size_t block) {
    Eigen::Map<Row> sums(bright.data() + block * bright.rows(), 4, width);
    const int top = static_cast<int>(block) * factor;
    for (int y = top; y < std::min(top + factor, canvas.height); ++y) {
      const Eigen::Map<const Row> row(canvas.row(y), 4, canvas.width);
      for (int x = 0; x < canvas.width; ++x) {
        const float peak = row.col(x).head<3>().maxCoeff();
        const float excess = peak - threshold * row(3, x);
        if (excess > 0) sums.col(x / factor) += row.col(x) * (share * excess / peak);
      }
    }
  });
  return bright;
}

/// A Gaussian blur. Beyond the border there is no light.
Picture blurred(const Picture& source, float sigma) {
  const Eigen::Index reach = std::max(1L, std::lround(3 * sigma));
  const auto span = static_cast<float>(reach) / sigma;
  Eigen::ArrayXf taps =
      (-0.5F * Eigen::ArrayXf::LinSpaced(2 * reach + 1, -span, span).square()).exp();
  taps /= taps.sum();
  const Eigen::Index length = source.rows();
  Picture result = Picture::Zero(length, source.cols());
  parallel_for(source.cols(), kRowsPerTask, [&](std::size_t row) {
    const auto y = static_cast<Eigen::Index>(row);
    Eigen::ArrayXf down = Eigen::ArrayXf::Zero(length + 8 * reach);
    for (Eigen::Index k = std::max(-reach, -y); k <= std::min(reach, source.cols() - 1 - y); ++k) {
      down.segment(4 * reach, length) += taps[k + reach] * source.col(y + k);
    }
    for (Eigen::Index k = 0; k < taps.size(); ++k) {
      result.col(y) += taps[k] * down.segment(4 * k, length);
    }
  });
  return result;
}

/// The two blocks on either side of a pixel's centre, and the second one's weight.
struct Between {
  Between(std::size_t pixel, int factor, Eigen::Index blocks) {
    const float at =
        std::max((static_cast<float>(pixel) + 0.5F) / static_cast<float>(factor) - 0.5F, 0.0F);
    low = static_cast<Eigen::Index>(at);
    high = std::min(low + 1, blocks - 1);
    weight = at - std::floor(at);
  }
  Eigen::Index low;
  Eigen::Index high;
  float weight;
};

}  // namespace

void bloom(const Canvas& canvas, float threshold, float strength, float radius) {
  // The blurs run on blocks small enough that the narrower one still spans a few of them.
  const int factor = std::max(1, static_cast<int>(radius / 2));
  const float sigma = radius / static_cast<float>(factor);
  const Picture bright = bright_part(canvas, threshold, factor);
  // A tight core and a wide skirt look like a lens; one Gaussian looks like fog.
  Picture glow = 0.5F * strength * (blurred(bright, sigma / 2) + blurred(bright, 2 * sigma));
  // Light that spills on to the page needs an alpha, or a transparent picture would lose it.
  Eigen::Map<Row> blocks(glow.data(), 4, glow.size() / 4);
  blocks.row(3) = blocks.topRows<3>().colwise().maxCoeff().min(1.0F);

  const Eigen::Index width = glow.rows() / 4;
  std::vector<Between> columns;
  columns.reserve(canvas.width);
  for (int x = 0; x < canvas.width; ++x) columns.emplace_back(x, factor, width);
  parallel_for(canvas.height, kRowsPerTask, [&](std::size_t y) {
    const Between rows(y, factor, glow.cols());
    const Eigen::ArrayXf line =
        (1 - rows.weight) * glow.col(rows.low) + rows.weight * glow.col(rows.high);
    const Eigen::Map<const Row> near(line.data(), 4, width);
    Eigen::Map<Row> row(canvas.row(y), 4, canvas.width);
    const Pixel alpha_only(0, 0, 0, 1);
    for (int x = 0; x < canvas.width; ++x) {
      const auto& [low, high, weight] = columns[x];
      const Pixel light = near.col(low) + weight * (near.col(high) - near.col(low));
      if (light[3] > 0) row.col(x) += light * (1 - alpha_only * row.col(x));
    }
  });
}

}  // namespace inkcast::effects
