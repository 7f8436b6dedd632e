#include "inkcast/expr/derivative.h"

#include <utility>

#include "inkcast/expr/functions.h"

namespace inkcast {
namespace {

/// 1 where x >= edge, made with a Cover so that later smoothing leaves it hard.
Expr branch(const Expr& edge, const Expr& x) { return apply_to(Op::Cover, edge, x, Expr(kSharp)); }

/// `change` where 0 < t < 1, for a t that is clamped to that range.
Expr if_unclamped(const Expr& t, const Expr& change) {
  return where(branch(t - t * t, 0), 0, change);
}

/// A texture's derivative, by differences: over half the filter where that follows the pixel, and
/// otherwise over a small part of a texel.
Expr texture_derivative(const NodePtr& channel, Rewrite& d) {
  const Node& source = *channel->args[0];
  if (source.op == Op::Gather) return 0;
  const bool follows_pixel = source.op == Op::Sample && source.args[2]->varying;
  const Expr texels = follows_pixel ? max(source.args[2], 0.1) * 0.5 : Expr(0.05);
  const Expr steps = texels / texture_size(source.name);
  Expr sum = 0;
  for (const int axis : {0, 1}) {
    Operands moved = source.args;
    moved[axis] = (moved[axis] + steps[axis]).node();
    const Expr beside = read(source.op, source.name, moved)[channel->index];
    sum = sum + (beside - channel) / steps[axis] * d(source.args[axis]);
  }
  return sum;
}

bool is_square(const Node& x) { return x.op == Op::Mul && x.args[0] == x.args[1]; }

/// Half the derivative of a sum of squares; null for anything else.
NodePtr half_change(const Node& x, Rewrite& d) {
  if (is_square(x)) return (Expr(x.args[0]) * d(x.args[0])).node();
  const NodePtr first = x.op == Op::Add ? half_change(*x.args[0], d) : nullptr;
  const NodePtr second = first ? half_change(*x.args[1], d) : nullptr;
  return second ? (Expr(first) + second).node() : nullptr;
}

/// The derivative of `y`, from its operands a, b, c and their derivatives. Lengths and dot products
/// are most of any shader, so their terms are grouped to take the fewest instructions.
Expr chain_rule(const NodePtr& node, const std::array<Expr, 3>& changes, Rewrite& d) {
  const Expr y = node;
  const auto operand = [&node](int k) { return node->args[k] ? Expr(node->args[k]) : Expr(); };
  const Expr a = operand(0);
  const Expr b = operand(1);
  const Expr c = operand(2);
  const auto& [da, db, dc] = changes;
  switch (node->op) {
    case Op::Copy:
    case Op::Neg:
    case Op::Ddx:
    case Op::Ddy:
    case Op::PerVertex:
    case Op::SumLights:
      return apply_to(node->op, da);
    case Op::Abs:
      return where(branch(0, a), da, -da);
    case Op::Sqrt:
      return where(branch(a, 0), 0, 0.5 * inversesqrt(a) * da);
    case Op::Rsqrt:
      if (const NodePtr half = half_change(*node->args[0], d)) return (half * y) * -(y * y);
      return where(branch(a, 0), 0, (-0.5 * da * y) * y * y);
    case Op::Exp:
      return y * da;
    case Op::Log:
      return where(branch(a, 0), 0, da / a);
    case Op::Sin:
      return cos(a) * da;
    case Op::Cos:
      return -sin(a) * da;
    case Op::Asin:
      return where(branch(1, abs(a)), 0, inversesqrt(1 - a * a) * da);
    case Op::Acos:
      return where(branch(1, abs(a)), 0, -inversesqrt(1 - a * a) * da);
    case Op::Saturate:
      return if_unclamped(y, da);
    case Op::Add:
      if (const Node& term = *node->args[1]; term.op == Op::Mul && !is_square(term)) {
        return da + Expr(d(term.args[0])) * term.args[1] + Expr(term.args[0]) * d(term.args[1]);
      }
      return da + db;
    case Op::Sub:
      return da - db;
    case Op::Mul:
      return is_square(*node) ? (a + a) * da : da * b + a * db;
    case Op::Div:
      return (da - y * db) / b;
    case Op::Min:
      return where(branch(b, a), db, da);
    case Op::Max:
      return where(branch(a, b), db, da);
    case Op::Pow:
      return where(branch(abs(a), 0), 0, y * (b * (da / a) + log(abs(a)) * db));
    case Op::Atan2:
      return (b * da - a * db) / max(a * a + b * b, 1e-30);
    case Op::Linstep:
      return if_unclamped(y, (dc - mix(da, db, y)) / (b - a));
    case Op::Smoothstep: {
      const Expr t = linstep(a, b, c);
      return if_unclamped(t, 6 * (t - t * t) * (dc - mix(da, db, t)) / (b - a));
    }
    case Op::Cover:  // The slope is held constant: it is a filter, not part of the function.
      return if_unclamped(y, (db - da) * c);
    case Op::Mix:
      return mix(da, db, c) + (b - a) * dc;
    case Op::Select:
      return where(a, db, dc) + if_unclamped(a, (b - c) * da);
    case Op::MulAdd:
      return da * b + a * db + dc;
    case Op::MulSub:
      return da * b + a * db - dc;
    case Op::NegMulAdd:
      return dc - da * b - a * db;
    default:
      return 0;
  }
}

}  // namespace

Derivative::Derivative(Seed seed)
    : rewrite_([seed = std::move(seed)](const NodePtr& node, Rewrite& d) -> NodePtr {
        if (node->op == Op::Input || node->op == Op::Param) {
          const NodePtr known = seed(*node);
          return known ? known : constant(0);
        }
        if (node->op == Op::Channel) return texture_derivative(node, d).node();
        const bool jumps = node->op == Op::Step || node->op == Op::Floor || node->op == Op::Cell ||
                           node->op == Op::Hash;
        if (jumps || (node->op == Op::Cover && node->args[2]->is(kSharp))) return constant(0);
        std::array<Expr, 3> changes;
        bool changing = false;
        for (int k = 0; k < (node->op == Op::Cover ? 2 : info(node->op).operands); ++k) {
          changes[k] = d(node->args[k]);
          changing = changing || !changes[k].node()->is(0);
        }
        return changing ? chain_rule(node, changes, d).node() : constant(0);
      }) {}

}  // namespace inkcast
