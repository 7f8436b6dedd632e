#include "inkcast/io/polygons.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"

namespace inkcast::io {
namespace {

using Point = std::array<double, 2>;

/// Twice the area of a triangle: positive if it turns left.
double turn(const Point& a, const Point& b, const Point& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/// Ear clipping (Meisters 1975). A convex polygon comes out as the fan from its first corner.
class EarClipper {
 public:
  /// Appends the polygon's triangles, its corners numbered from `first`. False if it gives up.
  bool clip(std::span<const double> positions, std::span<const std::uint32_t> corners,
            std::uint32_t first, Buffer<std::uint32_t>& triangles) {
    flatten(positions, corners);
    const auto n = static_cast<std::uint32_t>(corners.size());
    previous_.resize(n);
    next_.resize(n);
    dents_.clear();
    for (std::uint32_t i = 0; i < n; ++i) {
      previous_[i] = (i + n - 1) % n;
      next_[i] = (i + 1) % n;
      if (turn_at(i) <= 0) dents_.push_back(i);
    }

    std::uint32_t corner = 1;
    std::uint32_t refused = 0;
    std::size_t work = 0;
    for (std::uint32_t left = n; left >= 3;) {
      work += 1 + dents_.size();
      if (work > kMostWork) return false;
      // A polygon that crosses itself or has no area may have no ear; then any corner will do.
      if (left > 3 && refused < left && !is_ear(corner)) {
        corner = next_[corner];
        ++refused;
        continue;
      }
      const std::uint32_t before = previous_[corner];
      const std::uint32_t after = next_[corner];
      for (const std::uint32_t i : {before, corner, after}) triangles.push_back(first + i);
      next_[before] = after;
      previous_[after] = before;
      std::erase_if(dents_, [&](std::uint32_t i) {
        return i == corner || ((i == before || i == after) && turn_at(i) > 0);
      });
      corner = after;
      refused = 0;
      --left;
    }
    return true;
  }

 private:
  // About a second. Only outlines of tens of thousands of corners come near it.
  static constexpr std::size_t kMostWork = 1'000'000'000;

  /// Projects along the largest axis of the polygon's normal, so that it runs counter-clockwise.
  void flatten(std::span<const double> positions, std::span<const std::uint32_t> corners) {
    const auto at = [&](std::size_t i, std::size_t axis) {
      const auto of = [&](std::size_t vertex) { return positions[3 * vertex + axis % 3]; };
      return of(corners[i]) - of(corners[0]);
    };
    std::array<double, 3> normal{};
    for (std::size_t i = 2; i < corners.size(); ++i) {
      for (std::size_t k = 0; k < 3; ++k) {
        normal[k] += at(i - 1, k + 1) * at(i, k + 2) - at(i - 1, k + 2) * at(i, k + 1);
      }
    }
    const std::size_t axis =
        std::ranges::max_element(normal, {}, [](double x) { return std::abs(x); }) - normal.begin();
    points_.resize(corners.size());
    for (std::size_t i = 0; i < corners.size(); ++i) {
      points_[i] = {at(i, axis + 1), normal[axis] < 0 ? -at(i, axis + 2) : at(i, axis + 2)};
    }
  }

  [[nodiscard]] double turn_at(std::uint32_t i) const {
    return turn(points_[previous_[i]], points_[i], points_[next_[i]]);
  }

  [[nodiscard]] bool is_ear(std::uint32_t corner) const {
    const Point& a = points_[previous_[corner]];
    const Point& b = points_[corner];
    const Point& c = points_[next_[corner]];
    if (a == b || b == c || a == c) return true;  // removing it changes no area
    return turn(a, b, c) > 0 && std::ranges::none_of(dents_, [&](std::uint32_t i) {
             // A hole that is joined to the outline repeats the two ends of the join.
             const Point& p = points_[i];
             return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a &&
                    p != b && p != c;
           });
  }

  std::vector<Point> points_;
  std::vector<std::uint32_t> previous_;
  std::vector<std::uint32_t> next_;
  std::vector<std::uint32_t> dents_;  // only a corner that is not convex can lie in an ear
};

}  // namespace

Buffer<std::uint32_t> triangulate(std::span<const double> positions,
                                  std::span<const std::uint32_t> sizes,
                                  std::span<const std::uint32_t> corners) {
  if (std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}) != corners.size()) {
    fail("the polygons' sizes do not add up to their ", corners.size(), " corners");
  }
  Buffer<std::uint32_t> triangles;
  EarClipper clipper;
  std::uint32_t first = 0;
  for (std::size_t p = 0; p < sizes.size(); first += sizes[p++]) {
    if (sizes[p] < 3) continue;
    const auto polygon = corners.subspan(first, sizes[p]);
    if (const std::size_t highest = std::ranges::max(polygon); highest >= positions.size() / 3) {
      fail("face ", p, " uses vertex ", highest, ", but there are ", positions.size() / 3);
    }
    if (!clipper.clip(positions, polygon, first, triangles)) {
      fail("face ", p, " is too intricate, with ", sizes[p], " corners; triangulate it first");
    }
    if (p % 4096 == 0 || sizes[p] > 100) poll_interrupt();
  }
  return triangles;
}

}  // namespace inkcast::io
