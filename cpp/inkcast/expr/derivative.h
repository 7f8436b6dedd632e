#pragma once

#include <functional>

#include "inkcast/expr/expr.h"

namespace inkcast {

/// Differentiates graphs with respect to one variable. Results share the nodes that they can.
///
/// Jumps have derivative zero: widen them first (see smooth.h) where they should count.
class Derivative {
 public:
  /// Gives the derivative of an Input or Param, or null for zero.
  using Seed = std::function<NodePtr(const Node& leaf)>;

  explicit Derivative(Seed seed);
  Expr operator()(const Expr& x) { return x.map(rewrite_); }

 private:
  Rewrite rewrite_;
};

}  // namespace inkcast
