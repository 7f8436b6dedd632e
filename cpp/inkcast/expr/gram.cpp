#include "inkcast/expr/gram.h"

#include <algorithm>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/core/simd.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkcast/expr/gram.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/dot/dot-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace inkcast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

/// Fills a whole batch with the first `count` values, and 0 for the rest and for any whose square
/// could overflow.
void copy_sound(const float* from, std::size_t count, float* to) {
  const Floats d;
  std::size_t i = 0;
  for (; i < count; i += hn::Lanes(d)) {
    const auto value = hn::Load(d, from + i);
    hn::Store(hn::IfThenElseZero(hn::Lt(hn::Abs(value), hn::Set(d, 1e15F)), value), d, to + i);
  }
  std::fill(to + count, to + kBatch, 0.0F);
}

float batch_dot(const float* a, const float* b) {
  constexpr int kWhole = hn::Dot::kAtLeastOneVector | hn::Dot::kMultipleOfVector;
  return hn::Dot::Compute<kWhole>(Floats(), a, b, kBatch);
}

}  // namespace
}  // namespace inkcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace inkcast {

HWY_EXPORT(copy_sound);
HWY_EXPORT(batch_dot);

Gram::Gram(const std::vector<std::vector<NodePtr>>& rows)
    : columns_(rows.empty() ? 0 : rows[0].size()) {
  std::vector<NodePtr> entries;
  std::vector<std::size_t> column_of;
  for (const auto& row : rows) {
    if (row.size() != columns_) fail("the rows of a matrix must have one length");
    const std::size_t first = entries.size();
    for (std::size_t column = 0; column < columns_; ++column) {
      if (row[column]->is(0)) continue;
      entries.push_back(row[column]);
      column_of.push_back(column);
      for (std::size_t left = first; left < entries.size(); ++left) {
        products_.push_back({left, entries.size() - 1, column_of[left], column});
      }
    }
  }
  tape_ = std::make_shared<const Tape>(entries, [](const Node&) { return false; });
}

void Gram::add_samples(const Program& program, std::span<const float* const> inputs,
                       std::size_t begin, std::size_t end, std::span<double> sums) const {
  // The evaluator wants its inputs aligned and padded.
  const std::size_t pitch = padded(end - begin);
  Buffer<float> copies(pitch * inputs.size());
  std::vector<const float*> aligned;
  for (const float* input : inputs) {
    float* copy = copies.data() + aligned.size() * pitch;
    std::fill(std::copy(input + begin, input + end, copy), copy + pitch, 0.0F);
    aligned.push_back(copy);
  }
  Buffer<float> entries(kBatch * tape_->outputs.size());
  const auto entry = [&entries](std::size_t k) { return entries.data() + k * kBatch; };
  const auto copy = HWY_DYNAMIC_POINTER(copy_sound);
  const auto dot = HWY_DYNAMIC_POINTER(batch_dot);
  Evaluator evaluator;
  evaluator.start(program, aligned, end - begin);
  evaluator.run(0, [&](std::size_t /*first*/, std::size_t count, const float* const* outputs) {
    for (std::size_t k = 0; k < tape_->outputs.size(); ++k) copy(outputs[k], count, entry(k));
    for (const Product& each : products_) {
      sums[each.row * columns_ + each.column] += dot(entry(each.left), entry(each.right));
    }
  });
}

std::vector<double> Gram::operator()(const Bindings& bindings, std::span<const float* const> inputs,
                                     std::size_t count) const {
  constexpr std::size_t kRun = 4 * kBatch;
  constexpr std::size_t kMostShares = 32;
  const Program program(tape_, bindings, 1);
  const std::size_t size = columns_ * columns_;
  const std::size_t shares = std::min((count + kRun - 1) / kRun, kMostShares);
  std::vector<double> partial(shares * size);
  parallel_for(shares, 1, [&](std::size_t share) {
    for (std::size_t begin = share * kRun; begin < count; begin += shares * kRun) {
      add_samples(program, inputs, begin, std::min(begin + kRun, count),
                  std::span(partial).subspan(share * size, size));
    }
  });
  std::vector<double> sums(size);
  for (std::size_t k = 0; k < partial.size(); ++k) sums[k % size] += partial[k];
  for (const Product& each : products_) {
    sums[each.column * columns_ + each.row] = sums[each.row * columns_ + each.column];
  }
  return sums;
}

}  // namespace inkcast
#endif
