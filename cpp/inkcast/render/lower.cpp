#include "inkcast/render/lower.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/expr/functions.h"
#include "inkcast/expr/smooth.h"

namespace inkcast {
namespace {

/// A pixel that covers a long, thin strip of a texture is filtered over this share of its length.
constexpr float kAnisotropy = 0.7F;

/// A coordinate in the world as its offset from the scene's centre, and that centre's component.
std::pair<Expr, int> about_centre(const NodePtr& x) {
  const NodePtr& last = x->op == Op::Add ? x->args[1] : x;
  if (last->op != Op::Param || last->name != "@centre") return {x, -1};
  return {last == x ? Expr(0) : Expr(x->args[0]), last->index};
}

/// Between two positions the scene's centre cancels, which may be too large for a float's digits.
NodePtr difference(const NodePtr& a, const NodePtr& b) {
  const auto [first, axis] = about_centre(a);
  const auto [second, other_axis] = about_centre(b);
  return (axis == other_axis ? first - second : Expr(a) - b).node();
}

/// Lowers graphs at one point, with one light standing for "each".
class Lowering {
 public:
  /// `sharpness` is the reciprocal of the sample's width in pixels.
  Lowering(Surface surface, Expr sharpness, std::optional<std::size_t> each = std::nullopt)
      : surface_(std::move(surface)),
        sharpness_(std::move(sharpness)),
        each_(each),
        rewrite_([this](const NodePtr& node, Rewrite& /*self*/) { return rule(node); }) {}

  Expr operator()(const Expr& graph) { return graph.map(rewrite_); }

 private:
  NodePtr rule(const NodePtr& node) {
    Triangle& triangle = surface_.triangle();
    switch (node->op) {
      case Op::Input:
        return input(*node);
      case Op::Ddx:
      case Op::Ddy:
        return triangle.derivative(rewrite_(node->args[0]), node->op == Op::Ddx ? 0 : 1).node();
      case Op::Sub:
        return difference(rewrite_(node->args[0]), rewrite_(node->args[1]));
      case Op::Channel:
        return node->args[0]->op == Op::Lookup ? sharpened(*node) : nullptr;
      case Op::Lookup:
        return lookup(*node);
      case Op::PerVertex: {
        Triangle::Corners values;
        for (int k = 0; k < 3; ++k) {
          if (!corners_[k]) {
            corners_[k] =
                std::make_unique<Lowering>(Surface::at_corner(triangle, k), sharpness_, each_);
          }
          values[k] = (*corners_[k])(node->args[0]);
        }
        return surface_.interpolate(values).node();
      }
      case Op::SumLights: {
        Expr sum = 0;
        for (std::size_t k = 0; k < triangle.facts().lights.size(); ++k) {
          if (k == lit_.size()) lit_.push_back(std::make_unique<Lowering>(surface_, sharpness_, k));
          sum = sum + (*lit_[k])(node->args[0]);
        }
        return sum.node();
      }
      default:
        return nullptr;
    }
  }

  NodePtr input(const Node& leaf) {
    if (leaf.name.starts_with('@')) return nullptr;
    const bool is_each = leaf.name.starts_with("each.");
    if (!is_each && !leaf.name.starts_with("light.")) {
      return rewrite_(surface_.input(leaf.name)[leaf.index].node());  // It may hold lookups.
    }
    if (is_each && !each_) fail("a light that sum_lights gave is used outside of it");
    const std::size_t index = is_each ? *each_ : 0;
    if (!lights_.contains(index)) lights_.emplace(index, surface_.light(index));
    const Incoming& light = lights_.at(index);
    if (leaf.name.ends_with(".direction")) return light.direction[leaf.index].node();
    if (leaf.name.ends_with(".color")) return light.color[leaf.index].node();
    if (leaf.name.ends_with(".attenuation")) return light.attenuation.node();
    if (leaf.name.ends_with(".shadow")) return light.shadow.node();
    fail("a shader has no input '", leaf.name, "'");
  }

  NodePtr lookup(const Node& node) {
    Triangle& triangle = surface_.triangle();
    const Facts& facts = triangle.facts();
    const Expr uv = vec(rewrite_(node.args[0]), rewrite_(node.args[1]));
    Expr width = 0;
    if (facts.filtering != Filtering::None) {
      const Expr across = triangle.derivative(uv, 0) * texture_size(node.name);
      const Expr down = triangle.derivative(uv, 1) * texture_size(node.name);
      const Expr a = dot(across, across);
      const Expr b = dot(down, down);
      width = sqrt(max(min(a, b), kAnisotropy * kAnisotropy * max(a, b))) / sharpness_;
    }
    if (facts.filtering == Filtering::Textures &&
        std::ranges::count(facts.nearest, node.name) > 0) {
      width = width * step(1, width);
    }
    return make_node(Op::Sample, {uv.node(0), uv.node(1), width.node()}, node.name);
  }

  /// One read of a mip-map blurs over two pixels. A finer one in each quarter keeps to one pixel.
  NodePtr sharpened(const Node& channel) {
    constexpr float kWidth = 0.46F;
    Triangle& triangle = surface_.triangle();
    const NodePtr whole = rewrite_(channel.args[0]);
    const auto& [u, v, width] = whole->args;
    const bool is_ramp = !u->varying || !v->varying;
    if (triangle.facts().filtering != Filtering::Edges || is_ramp) return nullptr;
    const Expr uv = vec(u, v);
    const Expr across = triangle.derivative(uv, 0) * (0.25 / sharpness_);
    const Expr down = triangle.derivative(uv, 1) * (0.25 / sharpness_);
    const NodePtr finer = (Expr(width) * kWidth).node();
    Expr sum = 0;
    for (const Expr& at :
         {uv - across - down, uv - across + down, uv + across - down, uv + across + down}) {
      sum = sum + read(Op::Sample, whole->name, {at.node(0), at.node(1), finer})[channel.index];
    }
    return (sum * 0.25).node();
  }

  Surface surface_;
  Expr sharpness_;
  std::optional<std::size_t> each_;
  Rewrite rewrite_;
  std::map<std::size_t, Incoming> lights_;
  std::vector<std::unique_ptr<Lowering>> lit_;
  std::array<std::unique_ptr<Lowering>, 3> corners_;
};

Expr lower_at(const Expr& graph, Triangle& triangle, const Expr& offset, const Expr& sharpness,
              bool floors) {
  Expr plain = Lowering(Surface::at_sample(triangle, offset), sharpness)(graph);
  if (triangle.facts().filtering != Filtering::Edges) return plain;
  // A ramp as wide as the gradient is long has the variance of the pixel's box, in any direction.
  const auto over_the_sample = [&](const Expr& difference) -> NodePtr {
    const Expr gradient =
        vec(triangle.derivative(difference, 0), triangle.derivative(difference, 1));
    const Expr squared = dot(gradient, gradient);
    return squared.node()->is(0) ? nullptr : (inversesqrt(squared) * sharpness).node();
  };
  return smooth(plain, over_the_sample, floors);
}

}  // namespace

Expr lower(const Expr& graph, Triangle& triangle) {
  const Expr sharpness = Expr::input("@sharpness");
  if (triangle.facts().filtering != Filtering::Edges || !has_patterned_floor(graph)) {
    return lower_at(graph, triangle, vec(0, 0), sharpness, true);
  }
  Expr sum = 0;
  for (const Expr& offset : {vec(-1, -3), vec(3, -1), vec(1, 3), vec(-3, 1)}) {  // A rotated grid.
    sum = sum + lower_at(graph, triangle, offset * 0.125 / sharpness, 2 * sharpness, false);
  }
  return sum * 0.25;
}

}  // namespace inkcast
