#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "inkcast/expr/ops.h"

namespace inkcast {

struct Node;
using NodePtr = std::shared_ptr<const Node>;
using Operands = std::array<NodePtr, 3>;

/// One scalar in an immutable expression graph.
struct Node {
  /// Passes over a graph recurse, so its depth is limited.
  static constexpr int kMaxDepth = 6000;

  Op op = Op::Const;
  Operands args;
  float value = 0;   ///< Of a Const.
  int index = 0;     ///< The component of an Input or Param; the one that a Channel picks.
  std::string name;  ///< Of an Input, a Param or a resource.
  int depth = 1;
  bool varying = false;  ///< Whether it can differ between samples.

  bool is(float constant) const { return op == Op::Const && value == constant; }
  /// Whether it gives four numbers, for Channel to pick from.
  bool is_read() const { return op == Op::Gather || op == Op::Sample || op == Op::Lookup; }
};

NodePtr constant(float value);

/// Makes a node, or a simpler equal one: x * 1 is x.
NodePtr make_node(Op op, Operands args = {}, std::string name = {}, int index = 0);

/// The op of that name.
Op op_named(std::string_view name);

/// Every node under the roots, once, with operands before their users.
std::vector<NodePtr> flatten(std::span<const NodePtr> roots);

/// Maps a graph to a new one, visiting each node once.
class Rewrite {
 public:
  /// Gives a node's replacement, or null to keep it with its operands rewritten.
  using Rule = std::function<NodePtr(const NodePtr& node, Rewrite& self)>;

  explicit Rewrite(Rule rule) : rule_(std::move(rule)) {}
  NodePtr operator()(const NodePtr& node);

 private:
  Rule rule_;
  std::unordered_map<NodePtr, NodePtr> done_;
};

}  // namespace inkcast
