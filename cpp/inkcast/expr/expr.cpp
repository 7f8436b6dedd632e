#include "inkcast/expr/expr.h"

#include <algorithm>

#include "inkcast/core/error.h"

namespace inkcast {
namespace {

std::string describe(int size) { return size == 1 ? "a number" : "a vec" + std::to_string(size); }

Expr leaves(Op op, const std::string& name, int size, int first) {
  std::vector<Expr> parts;
  for (int k = 0; k < std::min(size, 5); ++k)
    parts.emplace_back(make_node(op, {}, name, first + k));
  return Expr::join(parts);
}

}  // namespace

Expr Expr::input(const std::string& name, int size) { return leaves(Op::Input, name, size, 0); }

Expr Expr::param(const std::string& name, int size, int first) {
  return leaves(Op::Param, name, size, first);
}

Expr Expr::join(std::span<const Expr> parts) {
  int total = 0;
  for (const Expr& part : parts) total += part.size_;
  if (total < 1 || total > 4) fail("a vector has 1 to 4 components, not ", total);
  Expr result = parts[0];
  for (const Expr& part : parts.subspan(1)) {
    for (const NodePtr& node : part.nodes()) result.nodes_[result.size_++] = node;
  }
  return result;
}

Expr Expr::operator[](int component) const {
  if (component < 0 || component >= size_) {
    fail(describe(size_), " has no component ", component, "; widen it first, as in sl.vec3(x)");
  }
  return nodes_[component];
}

Expr Expr::swizzle(std::string_view letters) const {
  std::vector<Expr> parts;
  for (const char letter : letters) {
    const std::size_t at = std::string_view("xyzwrgba").find(letter);
    if (at == std::string_view::npos || static_cast<int>(at % 4) >= size_) {
      fail(describe(size_), " has no .", letters, "; use the letters ",
           std::string_view("xyzw").substr(0, size_), " or ",
           std::string_view("rgba").substr(0, size_));
    }
    parts.emplace_back(nodes_[at % 4]);
  }
  return join(parts);
}

Expr Expr::sized(int size, std::string_view what) const {
  if (size_ == size) return *this;
  if (size_ != 1) {
    fail(what, " must be ", describe(size), ", not ", describe(size_),
         size < size_ ? "; pick components, as in ." + std::string("xyzw").substr(0, size)
                      : "; add components, as in sl.vec" + std::to_string(size) + "(v, 0)");
  }
  return join(std::vector<Expr>(size, *this));
}

Expr apply(Op op, std::span<const Expr> operands) {
  if (static_cast<int>(operands.size()) != info(op).operands || operands.empty()) {
    fail("'", info(op).name, "' takes ", info(op).operands, " operands, not ", operands.size());
  }
  const Expr& widest = *std::ranges::max_element(operands, {}, &Expr::size);
  for (const Expr& operand : operands) {
    if (operand.size() != 1 && operand.size() != widest.size()) {
      fail("'", info(op).name, "' cannot combine ", describe(widest.size()), " with ",
           describe(operand.size()), "; make them one size, with a swizzle such as .",
           std::string_view("xyzw").substr(0, operand.size()), " or with sl.vec", widest.size(),
           "(...)");
    }
  }
  int component = 0;
  return widest.map([&](const NodePtr& /*unused*/) {
    Operands args;
    for (std::size_t k = 0; k < operands.size(); ++k) args[k] = operands[k].node(component);
    ++component;
    return make_node(op, args);
  });
}

Expr read(Op op, const std::string& resource, Operands args) {
  const NodePtr source = make_node(op, std::move(args), resource);
  const auto channel = [&source](int k) { return make_node(Op::Channel, {source}, {}, k); };
  return vec(channel(0), channel(1), channel(2), channel(3));
}

}  // namespace inkcast
