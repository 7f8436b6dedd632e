#include <Eigen/Core>
#include <algorithm>
#include <array>

#include "inkcast/core/parallel.h"
#include "inkcast/render/effects/effects.h"

namespace inkcast::effects {
namespace {

using Row = Eigen::Array4Xf;

/// Variances below this are rounding, and count as equal.
constexpr float kCalm = 1e-5F;

/// The mean and the variance of each square of `radius` + 1 pixels whose top row is `top`.
/// Square x ends at column x, and square x + radius starts there. The border repeats.
struct Squares {
  Squares(const Eigen::ArrayXXf& source, Eigen::Index top, int radius) {
    const Eigen::Index width = source.rows() / 4;
    Row sums = Row::Zero(4, width + 2L * radius);
    Row squares = sums;
    for (Eigen::Index y = top; y <= top + radius; ++y) {
      const Eigen::Map<const Row> row(&source(0, std::clamp<Eigen::Index>(y, 0, source.cols() - 1)),
                                      4, width);
      sums.middleCols(radius, width) += row;
      squares.middleCols(radius, width) += row.square();
    }
    const auto across = [&](Row& columns) {
      columns.leftCols(radius).colwise() = columns.col(radius).eval();
      columns.rightCols(radius).colwise() = columns.col(radius + width - 1).eval();
      Row total = columns.leftCols(width + radius);
      for (int k = 1; k <= radius; ++k) total += columns.middleCols(k, width + radius);
      return Row(total / static_cast<float>((radius + 1) * (radius + 1)));
    };
    mean = across(sums);
    variance = (across(squares) - mean.square()).colwise().sum().max(0.0F).transpose() + kCalm;
  }
  Row mean;
  Eigen::ArrayXf variance;
};

}  // namespace

void kuwahara(const Canvas& canvas, int radius, float sharpness) {
  const Eigen::ArrayXXf source =
      Eigen::Map<Eigen::ArrayXXf>(canvas.pixels, 4L * canvas.width, canvas.height);
  parallel_for(canvas.height, 4, [&](std::size_t y) {
    Eigen::Map<Row> row(canvas.row(y), 4, canvas.width);
    if (row.row(3).isZero(0)) return;
    const auto top = static_cast<Eigen::Index>(y);
    const std::array halves{Squares(source, top - radius, radius), Squares(source, top, radius)};
    Eigen::ArrayX4f weights(canvas.width, 4);
    for (int k = 0; k < 4; ++k) {
      weights.col(k) = halves[k / 2].variance.segment(k % 2 == 0 ? 0 : radius, canvas.width).log();
    }
    const Eigen::ArrayXf calmest = weights.rowwise().minCoeff();
    weights = (-sharpness * (weights.colwise() - calmest)).max(-60.0F).exp();
    for (int x = 0; x < canvas.width; ++x) {
      Eigen::Array4f sum = Eigen::Array4f::Zero();
      for (int k = 0; k < 4; ++k) sum += weights(x, k) * halves[k / 2].mean.col(x + k % 2 * radius);
      // Each pixel keeps its own coverage, or the silhouette would turn jagged.
      if (sum[3] > 0) row.col(x).head<3>() = sum.head<3>() / sum[3] * row(3, x);
    }
  });
}

}  // namespace inkcast::effects
