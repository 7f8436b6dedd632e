// What fitting needs of a graph: soft steps, derivatives, and their sums over samples.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expr_caster.h"
#include "given.h"
#include "inkcast/expr/derivative.h"
#include "inkcast/expr/functions.h"
#include "inkcast/expr/gram.h"
#include "inkcast/expr/smooth.h"

namespace inkcast {
namespace {

NodePtr node_or_null(const py::object& result) {
  return result.is_none() ? nullptr : result.cast<Expr>().node();
}

Expr derivative(const Expr& x, const py::function& seed) {
  return Derivative([&](const Node& leaf) { return node_or_null(seed(leaf.name, leaf.index)); })(x);
}

Expr soften(const Expr& x, const py::function& sharpness) {
  const auto of = [&](const Expr& difference) { return node_or_null(sharpness(difference)); };
  // A Cover's derivative leaves out its slope, which here may hold a parameter: a blend's width.
  const auto spell_out = [](const NodePtr& node, Rewrite& self) -> NodePtr {
    const auto& [edge, value, slope] = node->args;
    if (node->op != Op::Cover || slope->is(kSharp)) return nullptr;
    return saturate((Expr(self(value)) - self(edge)) * self(slope) + 0.5).node();
  };
  return smooth(x, of, !has_patterned_floor(x)).map(Rewrite(spell_out));
}

Gram make_gram(const std::vector<std::vector<Expr>>& rows) {
  std::vector<std::vector<NodePtr>> nodes;
  for (const auto& row : rows) {
    nodes.emplace_back();
    for (const Expr& entry : row) nodes.back().push_back(entry.sized(1, "an entry").node());
  }
  return Gram(nodes);
}

py::array_t<double> run_gram(const Gram& gram, std::size_t count,
                             const std::map<std::string, Array<float>>& inputs,
                             Given::Params params, Given::Textures textures) {
  std::vector<const float*> columns;
  for (const Leaf& leaf : gram.tape().inputs) {
    const auto found = inputs.find(leaf.name);
    if (found == inputs.end() || leaf.index != 0 ||
        found->second.size() < static_cast<py::ssize_t>(count)) {
      fail("input '", leaf.name, "' needs one number for each of ", count, " samples");
    }
    columns.push_back(found->second.data());
  }
  const Given given(std::move(params), std::move(textures));
  const auto side = static_cast<py::ssize_t>(gram.columns());
  return to_numpy<double>(released([&] { return gram(given, columns, count); }), {side, side});
}

}  // namespace

void bind_fit(py::module_ m) {
  m.def("derivative", derivative).def("soften", soften);
  py::class_<Gram>(m, "Gram").def(py::init(&make_gram)).def("__call__", run_gram);
}

}  // namespace inkcast
