#include "inkcast/lines/crossings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inkcast {

template <class Visit>
void Crossings::for_rows(const Projected& segment, const Visit& visit) const {
  const Vec2f a = (segment.from.head<2>() - origin_) * cells_per_pixel_;
  const Vec2f b = (segment.to.head<2>() - origin_) * cells_per_pixel_;
  const auto cell = [](float at, int count) {
    return std::clamp(static_cast<int>(at), 0, count - 1);
  };
  const int top = cell(std::min(a.y(), b.y()), rows_);
  const int bottom = cell(std::max(a.y(), b.y()), rows_);
  for (int row = top; row <= bottom; ++row) {
    float enters = a.x();
    float leaves = b.x();
    if (bottom - top > 1) {
      const auto x_at = [&](int y) {
        const float share =
            std::clamp((static_cast<float>(y) - a.y()) / (b.y() - a.y()), 0.0F, 1.0F);
        return a.x() + share * (b.x() - a.x());
      };
      enters = x_at(row);
      leaves = x_at(row + 1);
    }
    visit(row * columns_ + cell(std::min(enters, leaves), columns_),
          row * columns_ + cell(std::max(enters, leaves), columns_));
  }
}

Crossings::Crossings(std::span<const Projected> outlines) {
  Eigen::AlignedBox2f box;
  double length = 0;
  for (const Projected& outline : outlines) {
    box.extend(outline.from.head<2>()).extend(outline.to.head<2>());
    length += (outline.to - outline.from).head<2>().cwiseAbs().sum();
  }
  if (!outlines.empty()) {
    // Cells about as long as a segment, but no more than a few for each.
    const auto count = static_cast<double>(outlines.size());
    const double side =
        std::max({length / count, box.sizes().maxCoeff() / std::sqrt(4 * count), 1.0});
    origin_ = box.min();
    cells_per_pixel_ = static_cast<float>(1 / side);
    columns_ = 1 + static_cast<int>(box.sizes().x() * cells_per_pixel_);
    rows_ = 1 + static_cast<int>(box.sizes().y() * cells_per_pixel_);
  }

  starts_.assign(static_cast<std::size_t>(columns_) * rows_ + 2, 0);
  for (const Projected& outline : outlines) {
    for_rows(outline, [&](int first, int last) {
      for (int cell = first; cell <= last; ++cell) ++starts_[cell + 2];
    });
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(starts_.back());
  for (const Projected& outline : outlines) {
    for_rows(outline, [&](int first, int last) {
      for (int cell = first; cell <= last; ++cell) entries_[starts_[cell + 1]++] = outline;
    });
  }
}

void Crossings::find(const Projected& segment, std::vector<float>& shares) const {
  const Vec3f along = segment.to - segment.from;
  for_rows(segment, [&](int first, int last) {
    for (std::uint32_t i = starts_[first]; i < starts_[last + 1]; ++i) {
      const Projected& outline = entries_[i];
      const Vec2f start = outline.from.head<2>() - segment.from.head<2>();
      const Vec2f end = outline.to.head<2>() - segment.from.head<2>();
      const float start_side = along.x() * start.y() - along.y() * start.x();
      const float end_side = along.x() * end.y() - along.y() * end.x();
      const float turn = end_side - start_side;
      const float reach = start.x() * end.y() - start.y() * end.x();
      // One test, as nearly all fail it: each segment's ends lie on both sides of the other.
      if (std::max(start_side * end_side, reach * (reach - turn) + 1e-12F) > 0) continue;
      const float share = reach / turn;
      const float nearness =
          outline.from.z() - start_side / turn * (outline.to.z() - outline.from.z());
      if (nearness >= segment.from.z() + share * along.z()) shares.push_back(share);
    }
  });
}

}  // namespace inkcast
