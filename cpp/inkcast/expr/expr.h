#pragma once

#include <array>
#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inkcast/expr/node.h"

namespace inkcast {

/// A number or a vector of up to four, as in GLSL: arithmetic works by component, and a number
/// goes with a vector of any size. It records the arithmetic; a Tape carries it out.
class Expr {
 public:
  Expr() : Expr(0) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Expr(Number value) : Expr(constant(static_cast<float>(value))) {}  // NOLINT(*-explicit-*)
  Expr(NodePtr node) : nodes_{std::move(node)} {}                    // NOLINT(*-explicit-*)

  static Expr input(const std::string& name, int size = 1);
  /// Components `first` onwards of the named parameter.
  static Expr param(const std::string& name, int size = 1, int first = 0);
  /// The parts' components, end to end.
  static Expr join(std::span<const Expr> parts);

  int size() const { return size_; }
  std::span<const NodePtr> nodes() const { return {nodes_.data(), nodes_.data() + size_}; }
  /// A component's node. A number gives its only one for any.
  const NodePtr& node(int component = 0) const { return nodes_[size_ == 1 ? 0 : component]; }

  Expr operator[](int component) const;
  Expr x() const { return (*this)[0]; }
  Expr y() const { return (*this)[1]; }
  Expr z() const { return (*this)[2]; }
  Expr w() const { return (*this)[3]; }
  /// Components by their letters in "xyzw" or "rgba".
  Expr swizzle(std::string_view letters) const;
  /// This with `size` components: a number is repeated, and a vector of another size is an error
  /// that names `what`.
  Expr sized(int size, std::string_view what) const;

  /// Applies `change(NodePtr) -> NodePtr` to each component.
  template <class Change>
  Expr map(Change&& change) const {
    Expr result = *this;
    for (int k = 0; k < size_; ++k) result.nodes_[k] = change(nodes_[k]);
    return result;
  }

 private:
  std::array<NodePtr, 4> nodes_;
  int size_ = 1;
};

/// vec(x, y, z), vec(uv, 0) and so on.
template <class... Parts>
Expr vec(const Parts&... parts) {
  return Expr::join(std::array<Expr, sizeof...(Parts)>{Expr(parts)...});
}

/// An op on each component of its operands.
Expr apply(Op op, std::span<const Expr> operands);

template <class... Parts>
Expr apply_to(Op op, const Parts&... operands) {
  return inkcast::apply(op, std::array<Expr, sizeof...(Parts)>{operands...});
}

/// The four channels of a Gather, Sample or Lookup of the named resource.
Expr read(Op op, const std::string& resource, Operands args);

inline Expr operator-(const Expr& a) { return apply_to(Op::Neg, a); }
inline Expr operator+(const Expr& a, const Expr& b) { return apply_to(Op::Add, a, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return apply_to(Op::Sub, a, b); }
inline Expr operator*(const Expr& a, const Expr& b) { return apply_to(Op::Mul, a, b); }
inline Expr operator/(const Expr& a, const Expr& b) { return apply_to(Op::Div, a, b); }

// A comparison is 1 where it holds and 0 elsewhere, and is smoothed like any step.
inline Expr operator>=(const Expr& a, const Expr& b) { return apply_to(Op::Step, b, a); }
inline Expr operator<=(const Expr& a, const Expr& b) { return b >= a; }
inline Expr operator<(const Expr& a, const Expr& b) { return 1 - (a >= b); }
inline Expr operator>(const Expr& a, const Expr& b) { return b < a; }

}  // namespace inkcast
