#include "inkcast/expr/smooth.h"

#include <algorithm>
#include <unordered_set>

#include "inkcast/expr/functions.h"

namespace inkcast {
namespace {

/// How many nested clamps a step is moved through. Each may double it.
constexpr int kClampDepth = 3;

/// A smoothstep is 1.5 times as steep in its middle as a linstep of the same width.
constexpr float kSmoothstepSlope = 1.5F;

Expr cover(const Expr& edge, const Expr& x, const Expr& slope) {
  return apply_to(Op::Cover, edge, x, slope);
}

/// A clamp hides the gradient on one side of an edge, so the step moves inside it:
/// [max(a, b) >= e] is [a >= e] or [b >= e].
Expr smooth_step(const NodePtr& edge, const NodePtr& x, const Sharpness& sharpness, int depth) {
  for (const bool in_x : {true, false}) {
    NodePtr clamped = in_x ? x : edge;
    if (depth == 0 || !clamped->varying) continue;
    const auto with = [&](const Expr& part) {
      return in_x ? smooth_step(edge, part.node(), sharpness, depth - 1)
                  : smooth_step(part.node(), x, sharpness, depth - 1);
    };
    if (clamped->op == Op::Saturate) clamped = clamp(clamped->args[0], 0, 1).node();
    if (clamped->op == Op::Abs) {  // Sums keep a line that is thinner than a pixel faint.
      const Expr both = with(clamped->args[0]) + with(-Expr(clamped->args[0]));
      return saturate(in_x ? both : both - 1);
    }
    if (clamped->op == Op::Min || clamped->op == Op::Max) {
      const Op join = (clamped->op == Op::Max) == in_x ? Op::Max : Op::Min;
      return apply_to(join, with(clamped->args[0]), with(clamped->args[1]));
    }
  }
  const NodePtr slope = sharpness(Expr(x) - edge);
  return slope ? cover(edge, x, slope) : step(edge, x);
}

Expr smooth_ramp(Op op, const Expr& a, const Expr& b, const Expr& x, const Sharpness& sharpness) {
  const Expr middle = 0.5 * (a + b);
  const NodePtr slope = sharpness(x - middle);
  if (slope == nullptr) return apply_to(op, a, b, x);
  const Expr steepest = op == Op::Smoothstep ? slope * Expr(1 / kSmoothstepSlope) : Expr(slope);
  const Expr t = cover(middle, x, clamp(1 / (b - a), -steepest, steepest));
  return op == Op::Smoothstep ? t * t * (3 - 2 * t) : t;
}

bool blends(Op op) {
  constexpr Op kBlending[] = {Op::Copy,   Op::Neg,      Op::Add, Op::Sub, Op::Mul,       Op::Div,
                              Op::Select, Op::Saturate, Op::Min, Op::Max, Op::SumLights, Op::Mix};
  return std::ranges::find(kBlending, op) != std::end(kBlending);
}

}  // namespace

Expr smooth(const Expr& x, const Sharpness& sharpness, bool floors) {
  return x.map(Rewrite([&](const NodePtr& node, Rewrite& self) -> NodePtr {
    const auto& [a, b, c] = node->args;
    if (node->op == Op::Step) return smooth_step(self(a), self(b), sharpness, kClampDepth).node();
    if (node->op == Op::Linstep || node->op == Op::Smoothstep) {
      return smooth_ramp(node->op, self(a), self(b), self(c), sharpness).node();
    }
    if (node->op == Op::Floor && floors) {
      const Expr value = self(a);
      const NodePtr slope = sharpness(value);
      const Expr nearest = cell(value + 0.5);
      if (slope) return (nearest - 1 + cover(nearest, value, slope)).node();
    }
    return nullptr;
  }));
}

bool has_patterned_floor(const Expr& x) {
  std::unordered_set<const Node*> jumping;
  for (const NodePtr& node : flatten(x.nodes())) {
    const auto jumps = [&](const NodePtr& arg) { return jumping.contains(arg.get()); };
    const bool inherits = std::ranges::any_of(node->args, jumps);
    const bool squares = node->op == Op::Mul && jumps(node->args[0]) && jumps(node->args[1]);
    if (inherits && (squares || !blends(node->op))) return true;
    if (inherits || (node->op == Op::Floor && node->varying)) jumping.insert(node.get());
  }
  return false;
}

}  // namespace inkcast
