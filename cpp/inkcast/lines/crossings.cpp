#include "inkcast/lines/crossings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inkcast {
namespace {

constexpr std::uint32_t kAbreast = 8;

}  // namespace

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

Crossings::Crossings(std::span<const Projected> outlines) : outlines_(outlines) {
  Eigen::AlignedBox2f box;
  double length = 0;
  for (const Projected& outline : outlines) {
    box.extend(outline.from.head<2>()).extend(outline.to.head<2>());
    length += (outline.to - outline.from).head<2>().cwiseAbs().sum();
  }
  if (!outlines.empty()) {
    // Cells about twice as long as a segment, but no more than a few for each.
    const auto count = static_cast<double>(outlines.size());
    const double side =
        std::max({2 * length / count, box.sizes().maxCoeff() / std::sqrt(2 * count), 1.0});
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
  for (Buffer<float>& column : ends_) column.resize(entries_.size() + kAbreast, 0);
  for (std::uint32_t index = 0; index < outlines.size(); ++index) {
    const Projected& outline = outlines[index];
    for_rows(outline, [&](int first, int last) {
      for (int cell = first; cell <= last; ++cell) {
        const std::uint32_t at = starts_[cell + 1]++;
        entries_[at] = index;
        ends_[0][at] = outline.from.x();
        ends_[1][at] = outline.from.y();
        ends_[2][at] = outline.to.x();
        ends_[3][at] = outline.to.y();
      }
    });
  }
}

void Crossings::find(const Projected& segment, float margin, bool farther,
                     std::vector<Crossing>& out) const {
  using Lanes = Eigen::Array<float, kAbreast, 1>;
  const Vec3f along = segment.to - segment.from;
  for_rows(segment, [&](int first, int last) {
    const std::uint32_t end = starts_[last + 1];
    for (std::uint32_t at = starts_[first]; at < end; at += kAbreast) {
      const auto offset = [&](int i) {
        return Lanes(Lanes::Map(&ends_[i][at]) - segment.from[i % 2]);
      };
      const Lanes from_side = along.x() * offset(1) - along.y() * offset(0);
      const Lanes to_side = along.x() * offset(3) - along.y() * offset(2);
      const Lanes turn = to_side - from_side;
      const Lanes reach = offset(0) * offset(3) - offset(1) * offset(2);
      // Not positive where each segment's ends lie on both sides of the other.
      const Lanes apart = (from_side * to_side).max(reach * (reach - turn) + 1e-12F);
      if (apart.minCoeff() > 0) continue;
      for (std::uint32_t i = 0; i < std::min(kAbreast, end - at); ++i) {
        if (apart[i] > 0) continue;
        const Projected& outline = outlines_[entries_[at + i]];
        const float share = reach[i] / turn[i];
        const float lead = outline.from.z() -
                           from_side[i] / turn[i] * (outline.to.z() - outline.from.z()) -
                           (segment.from.z() + share * along.z());
        const float hides = lead > margin ? (turn[i] < 0 ? outline.covers : -outline.covers) : 0;
        if (lead >= 0 || farther) out.push_back({share, static_cast<int>(hides)});
      }
    }
  });
}

}  // namespace inkcast
