#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "inkcast/expr/program.h"

namespace inkcast {

/// AᵀA, for a tall matrix A that a graph gives a few rows of at each sample. With a Jacobian and
/// its residuals as the columns, that is all that a least-squares step needs, and A is never
/// stored.
class Gram {
 public:
  /// `rows` are one sample's, all of one length. Entries that are the constant 0 cost nothing.
  explicit Gram(const std::vector<std::vector<NodePtr>>& rows);

  const Tape& tape() const { return *tape_; }
  std::size_t columns() const { return columns_; }

  /// The product, row by row, over `count` samples. `inputs` follow the tape's. An entry of A that
  /// is not finite counts as 0. The result does not depend on the number of threads.
  std::vector<double> operator()(const Bindings& bindings, std::span<const float* const> inputs,
                                 std::size_t count) const;

 private:
  /// Two outputs of the tape, and where their product belongs.
  struct Product {
    std::size_t left;
    std::size_t right;
    std::size_t row;
    std::size_t column;
  };

  void add_samples(const Program& program, std::span<const float* const> inputs, std::size_t begin,
                   std::size_t end, std::span<double> sums) const;

  std::size_t columns_;
  std::shared_ptr<const Tape> tape_;
  std::vector<Product> products_;
};

}  // namespace inkcast
