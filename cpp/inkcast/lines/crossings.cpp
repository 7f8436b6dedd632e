#include "inkcast/lines/crossings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "inkcast/core/lanes.h"
#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

constexpr int kAbreast = 16;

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

Crossings::Crossings(std::span<const std::span<const Projected>> lists) {
  const auto for_outlines = [lists](const auto& visit) {
    for (const std::span<const Projected> list : lists) std::ranges::for_each(list, visit);
  };
  Eigen::AlignedBox2f box;
  double length = 0;
  double count = 0;
  for_outlines([&](const Projected& outline) {
    box.extend(outline.from.head<2>()).extend(outline.to.head<2>());
    length += (outline.to - outline.from).head<2>().cwiseAbs().sum();
    ++count;
  });
  if (count > 0) {
    // Cells about twice as long as a segment, but no more than a few for each.
    const double side =
        std::max({2 * length / count, box.sizes().maxCoeff() / std::sqrt(2 * count), 1.0});
    origin_ = box.min();
    cells_per_pixel_ = static_cast<float>(1 / side);
    columns_ = 1 + static_cast<int>(box.sizes().x() * cells_per_pixel_);
    rows_ = 1 + static_cast<int>(box.sizes().y() * cells_per_pixel_);
  }

  starts_.assign(static_cast<std::size_t>(columns_) * rows_ + 2, 0);
  for_outlines([&](const Projected& outline) {
    for_rows(outline, [&](int first, int last) {
      for (int cell = first; cell <= last; ++cell) ++starts_[cell + 2];
    });
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  covers_.resize(starts_.back());
  for (int axis = 0; axis < 3; ++axis) {
    for (Buffer<float>* column : {&from_[axis], &to_[axis]}) {
      column->resize(covers_.size() + kAbreast);
      std::fill(column->end() - kAbreast, column->end(), 0.0F);
    }
  }
  for_outlines([&](const Projected& outline) {
    for_rows(outline, [&](int first, int last) {
      for (int cell = first; cell <= last; ++cell) {
        const std::uint32_t at = starts_[cell + 1]++;
        covers_[at] = outline.covers;
        for (int axis = 0; axis < 3; ++axis) {
          from_[axis][at] = outline.from[axis];
          to_[axis][at] = outline.to[axis];
        }
      }
    });
  });
}

void Crossings::search(const Projected& segment, float margin, bool farther, std::uint32_t first,
                       std::uint32_t end, std::vector<Crossing>& out) const {
  const Vec3f start = segment.from;
  const Vec3f along = segment.to - segment.from;
  const float least_lead = farther ? -std::numeric_limits<float>::infinity() : 0;
  for (std::size_t at = first; at < end; at += kAbreast) {
    std::array<float, kAbreast> shares;  // NOLINT(*-member-init)
    std::array<float, kAbreast> leads;   // NOLINT(*-member-init)
    std::array<float, kAbreast> turns;   // NOLINT(*-member-init)
    unsigned met = lane_mask<kAbreast>([&](int i) {
      const float ax = from_[0][at + i] - start.x();
      const float ay = from_[1][at + i] - start.y();
      const float bx = to_[0][at + i] - start.x();
      const float by = to_[1][at + i] - start.y();
      const float from_side = along.x() * ay - along.y() * ax;
      const float to_side = along.x() * by - along.y() * bx;
      const float turn = turns[i] = to_side - from_side;
      const float reach = ax * by - ay * bx;
      shares[i] = reach / turn;
      leads[i] = from_[2][at + i] - from_side / turn * (to_[2][at + i] - from_[2][at + i]) -
                 (start.z() + shares[i] * along.z());
      // Not positive where each segment's ends lie on both sides of the other.
      const float apart = std::max(from_side * to_side, reach * (reach - turn) + 1e-12F);
      return std::max(apart, least_lead - leads[i]) <= 0;
    });
    met &= (1U << std::min<std::size_t>(end - at, kAbreast)) - 1;
    for (; met != 0; met &= met - 1) {
      const int i = std::countr_zero(met);
      const int side = (turns[i] < 0 ? 1 : -1) * (leads[i] > margin ? 1 : 0);
      out.push_back({shares[i], side * covers_[at + i]});
    }
  }
}

void Crossings::find(const Projected& segment, float margin, bool farther,
                     std::vector<Crossing>& out) const {
  vectorised([&] {
    for_rows(segment, [&](int first, int last) {
      search(segment, margin, farther, starts_[first], starts_[last + 1], out);
    });
  });
}

}  // namespace inkcast
