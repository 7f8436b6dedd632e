// Expr, its functions, and graphs as plain lists.

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "expr_caster.h"
#include "given.h"
#include "inkcast/core/error.h"
#include "inkcast/core/simd.h"
#include "inkcast/expr/functions.h"
#include "inkcast/expr/program.h"

namespace inkcast {
namespace {

using py::literals::operator""_a;
using E = const Expr&;

/// (op, operands as earlier rows, name, index, value)
using Row = std::tuple<std::string, std::vector<std::size_t>, std::string, int, float>;
using Rows = std::pair<std::vector<Row>, std::vector<std::size_t>>;

Rows to_rows(E expr) {
  Rows result;
  std::unordered_map<const Node*, std::size_t> place;
  std::map<Row, std::size_t> known;
  for (const NodePtr& node : flatten(expr.nodes())) {
    std::vector<std::size_t> args(info(node->op).operands);
    for (std::size_t k = 0; k < args.size(); ++k) args[k] = place[node->args[k].get()];
    Row row(info(node->op).name, args, node->name, node->index, node->value);
    const auto [at, is_new] = known.try_emplace(row, result.first.size());
    if (is_new) result.first.push_back(std::move(row));
    place[node.get()] = at->second;
  }
  for (const NodePtr& node : expr.nodes()) result.second.push_back(place[node.get()]);
  return result;
}

Expr from_rows(const std::vector<Row>& rows, const std::vector<std::size_t>& outputs) {
  if (rows.size() > Tape::kMaxNodes) fail("the graph has over ", Tape::kMaxNodes, " operations");
  std::vector<NodePtr> nodes;
  const auto earlier = [&nodes](std::size_t row) {
    if (row >= nodes.size()) fail("the graph uses row ", row, " before it is defined");
    return nodes[row];
  };
  for (const auto& [op_name, places, name, index, value] : rows) {
    if (places.size() > 3) fail("op '", op_name, "' has too many operands");
    Operands args;
    std::ranges::transform(places, args.begin(), earlier);
    const Op op = op_named(op_name);
    // Its operand is an unchecked index into memory.
    if (op == Op::Gather) fail("op 'gather' is the renderer's own");
    nodes.push_back(op == Op::Const ? constant(value) : make_node(op, args, name, index));
  }
  std::vector<Expr> parts;
  for (const std::size_t row : outputs) {
    if (earlier(row)->is_read()) fail("a texture is read through 'channel'");
    parts.emplace_back(earlier(row));
  }
  return Expr::join(parts);
}

/// A string that two graphs share only if they are the same.
py::bytes fingerprint(E expr) {
  std::string text;
  std::unordered_map<const Node*, int> place{{nullptr, -1}};
  const auto add = [&text](auto value) {
    text.append(reinterpret_cast<char*>(&value), sizeof value);
  };
  for (const NodePtr& node : flatten(expr.nodes())) {
    add(node->op);
    for (const NodePtr& arg : node->args) add(place[arg.get()]);
    add(node->value);
    add(node->index);
    add(node->name.size());
    text += node->name;
    place.emplace(node.get(), static_cast<int>(place.size()));
  }
  for (const NodePtr& node : expr.nodes()) add(place[node.get()]);
  return text;
}

Expr substitute(E expr, const std::map<std::string, std::vector<Expr>>& leaves) {
  return expr.map(Rewrite([&](const NodePtr& node, Rewrite& /*self*/) -> NodePtr {
    const auto found = leaves.find(node->name);
    if ((node->op != Op::Input && node->op != Op::Param) || found == leaves.end()) return nullptr;
    if (node->index >= std::ssize(found->second)) fail("'", node->name, "' has too few components");
    return found->second[node->index].node();
  }));
}

py::array_t<float> evaluate(E expr, std::size_t count,
                            const std::map<std::string, Array<float>>& inputs, Given::Params params,
                            Given::Textures textures) {
  const Given given(std::move(params), std::move(textures));
  const auto tape = std::make_shared<const Tape>(expr.nodes(), [](const Node&) { return false; });
  std::vector<Buffer<float>> columns;
  std::vector<const float*> pointers;
  for (const Leaf& leaf : tape->inputs) {
    const auto found = inputs.find(leaf.name);
    if (found == inputs.end() || found->second.ndim() != 2 ||
        found->second.shape(0) != static_cast<py::ssize_t>(count) ||
        found->second.shape(1) <= leaf.index) {
      fail("input '", leaf.name, "' needs ", count, " rows of at least ", leaf.index + 1);
    }
    Buffer<float>& column = columns.emplace_back(padded(count), 0.0F);
    for (std::size_t i = 0; i < count; ++i) column[i] = *found->second.data(i, leaf.index);
    pointers.push_back(column.data());
  }
  const Program program(tape, given, 1);
  const std::size_t width = expr.size();
  Buffer<float> result(count * width);
  Evaluator evaluator;
  evaluator.start(program, pointers, count);
  evaluator.run(0, [&](std::size_t first, std::size_t size, const float* const* outputs) {
    for (std::size_t i = 0; i < size * width; ++i) {
      result[first * width + i] = outputs[i % width][i / width];
    }
  });
  return to_numpy<float>(std::move(result), {static_cast<py::ssize_t>(count), expr.size()});
}

void bind_operators(py::class_<Expr>& cls) {
  const auto both_ways = [&cls](const std::string& name, Expr (*op)(E, E)) {
    cls.def(("__" + name + "__").c_str(), op);
    cls.def(("__r" + name + "__").c_str(), [op](E a, E b) { return op(b, a); });
  };
  both_ways("add", [](E a, E b) { return a + b; });
  both_ways("sub", [](E a, E b) { return a - b; });
  both_ways("mul", [](E a, E b) { return a * b; });
  both_ways("truediv", [](E a, E b) { return a / b; });
  both_ways("floordiv", [](E a, E b) { return floor(a / b); });
  both_ways("mod", mod);
  both_ways("pow", pow);
  both_ways("matmul", dot);
  both_ways("and", [](E a, E b) { return a * b; });
  both_ways("or", [](E a, E b) { return mix(a, 1, b); });
  using Binary = Expr (*)(E, E);
  cls.def("__lt__", Binary{operator<}).def("__le__", Binary{operator<=});
  cls.def("__gt__", Binary{operator>}).def("__ge__", Binary{operator>=});
  // Equality holds on no area, so it is never smoothed.
  static constexpr Binary kEqual = [](E a, E b) {
    return apply_to(Op::Cover, abs(a - b), Expr(0), Expr(kSharp));
  };
  cls.def("__eq__", kEqual).def("__ne__", Binary{[](E a, E b) { return 1 - kEqual(a, b); }});
  cls.attr("__hash__") = py::module_::import("builtins").attr("object").attr("__hash__");
  cls.def("__neg__", [](E a) { return -a; }).def("__pos__", [](E a) { return a; });
  cls.def("__invert__", [](E a) { return 1 - a; }).def("__abs__", [](E a) { return abs(a); });

  const auto refuse = [&cls](const char* method, const char* advice) {
    cls.def(method,
            [advice](E, const py::args&, const py::kwargs&) { throw py::type_error(advice); });
  };
  refuse("__bool__",
         "a shader's values differ by pixel or by variant, so Python's if, and, or, not, min and "
         "max cannot decide on them. Write ink.sl.where(a > b, x, y) or ink.sl.mix(y, x, "
         "ink.sl.step(b, a)); combine conditions with &, | and ~; use ink.sl.min and ink.sl.max");
  refuse("__float__",
         "a shader's values are not Python numbers: use ink.sl's functions, not math's");
  refuse("__array__", "a shader's values are not arrays: use ink.sl's functions, not NumPy's");
  cls.attr("__array_ufunc__") = py::none();
}

void bind_functions(py::module_& m) {
  using Unary = Expr (*)(E);
  using Binary = Expr (*)(E, E);
  using Ternary = Expr (*)(E, E, E);
#define NAMED(function) \
  {                     \
    #function, function \
  }
  const std::pair<const char*, Unary> unary[] = {
      NAMED(abs),     NAMED(sqrt),  NAMED(inversesqrt), NAMED(exp),        NAMED(exp2),
      NAMED(log),     NAMED(log2),  NAMED(sin),         NAMED(cos),        NAMED(tan),
      NAMED(asin),    NAMED(acos),  NAMED(floor),       NAMED(ceil),       NAMED(round),
      NAMED(cell),    NAMED(fract), NAMED(sign),        NAMED(saturate),   NAMED(radians),
      NAMED(degrees), NAMED(dFdx),  NAMED(dFdy),        NAMED(fwidth),     NAMED(slope),
      NAMED(length),  NAMED(hash),  NAMED(normalize),   NAMED(per_vertex), NAMED(luminance)};
  const std::pair<const char*, Binary> binary[] = {
      NAMED(min),  NAMED(max), NAMED(pow),   NAMED(mod),      NAMED(atan2),
      NAMED(step), NAMED(dot), NAMED(cross), NAMED(distance), NAMED(reflect)};
  const std::pair<const char*, Ternary> ternary[] = {NAMED(mix), NAMED(clamp), NAMED(linstep),
                                                     NAMED(smoothstep), NAMED(where)};
#undef NAMED
  for (const auto& [name, function] : unary) m.def(name, function);
  for (const auto& [name, function] : binary) m.def(name, function);
  for (const auto& [name, function] : ternary) m.def(name, function);
}

}  // namespace

void bind_expr(py::module_ m) {
  py::class_<Expr> cls(m, "Expr", "A number or vector in a shader. See inkcast.sl.");
  cls.def(py::init([](E value) { return value; }))
      .def_static("input", &Expr::input, "name"_a, "size"_a = 1)
      .def_static("param", &Expr::param, "name"_a, "size"_a = 1, "first"_a = 0)
      .def_static("join", [](const std::vector<Expr>& parts) { return Expr::join(parts); })
      .def_property_readonly("size", &Expr::size)
      .def("sized", &Expr::sized, "size"_a, "what"_a)
      .def("__len__", &Expr::size)
      .def("__getitem__",
           [](E a, int k) {
             if (k < -a.size() || k >= a.size()) {
               throw py::index_error("this value has only " + std::to_string(a.size()) +
                                     " components");
             }
             return a[k < 0 ? k + a.size() : k];
           })
      .def("__getitem__",
           [](E a, const py::slice& slice) {
             const py::str letters(std::string("xyzw").substr(0, a.size()));
             return a.swizzle(letters[slice].cast<std::string>());
           })
      .def("__getattr__",
           [](E a, const std::string& letters) {
             try {
               return a.swizzle(letters);
             } catch (const Error& error) {
               throw py::attribute_error(error.what());
             }
           })
      .def("__repr__", [](E a) { return "<Expr of size " + std::to_string(a.size()) + ">"; });
  bind_operators(cls);
  bind_functions(m);

  m.def("texture", [](const std::string& name, E uv, const std::optional<Expr>& width) {
    return width ? texture(name, uv, *width) : texture(name, uv);
  });
  m.def("texture_size", texture_size);
  m.def("apply", [](const std::string& op, const std::vector<Expr>& operands) {
    return inkcast::apply(op_named(op), operands);
  });
  m.def("elementwise_ops", [] {
    std::map<std::string_view, int> ops;
    for (const OpInfo& op : std::span(kOps).first(static_cast<int>(Op::Const))) {
      ops[op.name] = op.operands;
    }
    return ops;
  });
  m.def("to_rows", to_rows).def("from_rows", from_rows).def("fingerprint", fingerprint);
  m.def("substitute", substitute);
  m.def("evaluate", evaluate, "expr"_a, "count"_a, "inputs"_a = py::dict(), "params"_a = py::dict(),
        "textures"_a = py::dict());
  m.def("simd_targets", simd_targets).def("use_simd_target", use_simd_target);
  if (!simd_limit().empty()) use_simd_target(simd_limit());
}

}  // namespace inkcast
