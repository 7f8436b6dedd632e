#include "inkcast/expr/node.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "inkcast/core/error.h"

namespace inkcast {
namespace {

bool is_constant(const NodePtr& node) { return node->op == Op::Const; }

/// The identities that keep derivatives small and let absent inputs cost nothing.
NodePtr simplify(Op op, const Operands& args) {
  const auto& [a, b, c] = args;
  const bool both_constant = info(op).operands == 2 && is_constant(a) && is_constant(b);
  switch (op) {
    case Op::Neg:
      if (is_constant(a)) return constant(-a->value);
      return a->op == Op::Neg ? a->args[0] : nullptr;
    case Op::Add:
      if (both_constant) return constant(a->value + b->value);
      if (a->is(0)) return b;
      return b->is(0) ? a : nullptr;
    case Op::Sub:
      if (both_constant) return constant(a->value - b->value);
      if (a->is(0)) return make_node(Op::Neg, {b});
      return b->is(0) ? a : nullptr;
    case Op::Mul:
      if (both_constant) return constant(a->value * b->value);
      if (a->is(0) || b->is(1)) return a;
      return b->is(0) || a->is(1) ? b : nullptr;
    case Op::Div:
      return a->is(0) || b->is(1) ? a : nullptr;
    case Op::Mix:
      if (c->is(0) || (a->is(0) && b->is(0))) return a;
      return c->is(1) ? b : nullptr;
    case Op::Select:
      if (a->is(1) || (b->is(0) && c->is(0))) return b;
      return a->is(0) ? c : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

NodePtr constant(float value) {
  if (std::isnan(value)) fail("a constant in the shader is NaN");
  Node node;
  node.value = value;
  return std::make_shared<const Node>(std::move(node));
}

NodePtr make_node(Op op, Operands args, std::string name, int index) {
  Node node;
  node.op = op;
  node.varying = op == Op::Input || node.is_read();
  for (int k = 0; k < 3; ++k) {
    if ((args[k] != nullptr) != (k < info(op).operands)) {
      fail("op '", info(op).name, "' takes ", info(op).operands, " operands");
    }
    if (args[k] == nullptr) continue;
    if (args[k]->is_read() != (op == Op::Channel)) fail("a texture is read through 'channel'");
    node.depth = std::max(node.depth, args[k]->depth + 1);
    node.varying = node.varying || args[k]->varying;
  }
  if (index < 0 || (op != Op::Param && index > 3)) fail("component ", index, " does not exist");
  if (node.depth > Node::kMaxDepth) {
    fail("the shader is too deep: with its derivatives, over ", Node::kMaxDepth,
         " operations follow one another");
  }
  if (NodePtr simpler = simplify(op, args)) return simpler;
  node.args = std::move(args);
  node.name = std::move(name);
  node.index = index;
  return std::make_shared<const Node>(std::move(node));
}

Op op_named(std::string_view name) {
  const auto* found = std::ranges::find(kOps, name, &OpInfo::name);
  if (found == std::end(kOps)) fail("there is no op named '", name, "'");
  return static_cast<Op>(found - std::begin(kOps));
}

std::vector<NodePtr> flatten(std::span<const NodePtr> roots) {
  std::vector<NodePtr> order;
  std::unordered_set<const Node*> seen;
  const auto visit = [&](const auto& self, const NodePtr& node) -> void {
    if (node == nullptr || !seen.insert(node.get()).second) return;
    for (const NodePtr& arg : node->args) self(self, arg);
    order.push_back(node);
  };
  for (const NodePtr& root : roots) visit(visit, root);
  return order;
}

NodePtr Rewrite::operator()(const NodePtr& node) {
  if (const auto found = done_.find(node); found != done_.end()) return found->second;
  NodePtr result = rule_(node, *this);
  if (result == nullptr) {
    Operands args;
    for (int k = 0; k < info(node->op).operands; ++k) args[k] = (*this)(node->args[k]);
    result = args == node->args ? node : make_node(node->op, args, node->name, node->index);
  }
  done_.emplace(node, result);
  return result;
}

}  // namespace inkcast
