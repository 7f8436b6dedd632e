#include "inkcast/expr/tape.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "inkcast/core/error.h"

namespace inkcast {
namespace {

enum class Stage : std::uint8_t { Uniform, Shared, Variant };

using Args = std::array<int, Instruction::kMostOperands>;

Args args_of(std::initializer_list<int> given) {
  Args args;
  args.fill(-1);
  std::ranges::copy(given, args.begin());
  return args;
}

/// A node after duplicates are merged. Its operands are indices of earlier values.
struct Value {
  int operands() const { return static_cast<int>(std::ranges::find(args, -1) - args.begin()); }

  Op op = Op::Copy;
  Args args = args_of({});
  const Node* node = nullptr;
  bool varying = true;
  bool swept = false;
  int uses = 0;
  std::array<int, 4> channels{-1, -1, -1, -1};
  Stage stage = Stage::Uniform;
  Slot slot{};
};

/// The graph as a list in which no two values are the same.
class Numbering {
 public:
  int number(const NodePtr& node) {
    if (const auto found = seen_.find(node.get()); found != seen_.end()) return found->second;
    if (seen_.size() > Tape::kMaxNodes) {
      fail("the shader is too large: with its lights and derivatives it has over ", Tape::kMaxNodes,
           " operations");
    }
    if (node->op > Op::Channel) fail("'", info(node->op).name, "' needs a view to be evaluated on");
    Value value{.op = node->op, .node = node.get(), .varying = node->varying};
    for (int k = 0; k < info(node->op).operands; ++k) {
      value.args[k] = number(node->args[k]);
      if (!is_elementwise(node->op)) value.args[k] = per_sample(value.args[k]);
    }
    if ((node->op == Op::Add || node->op == Op::Mul) && value.args[0] > value.args[1]) {
      std::swap(value.args[0], value.args[1]);
    }
    return seen_[node.get()] = add(value);
  }

  /// The value, spread over the samples if it is a uniform.
  int per_sample(int index) {
    return values[index].varying ? index : add({.op = Op::Copy, .args = args_of({index})});
  }

  std::vector<Value> values;

 private:
  int add(const Value& value) {
    static const Node kPlain;
    const Node& node = value.node != nullptr ? *value.node : kPlain;
    const auto [at, is_new] =
        known_.try_emplace({value.op, value.args, value.varying, std::bit_cast<int>(node.value),
                            node.index, node.name},
                           static_cast<int>(values.size()));
    if (!is_new) return at->second;
    for (const int arg : value.args) {
      if (arg >= 0) ++values[arg].uses;
    }
    if (value.op == Op::Channel) values[value.args[0]].channels[node.index] = at->second;
    values.push_back(value);
    return at->second;
  }

  std::unordered_map<const Node*, int> seen_;
  std::map<std::tuple<Op, Args, bool, int, int, std::string_view>, int> known_;
};

/// Folds each product whose only use is a sum or difference into it.
void fuse(std::vector<Value>& values) {
  for (Value& value : values) {
    if (value.op != Op::Add && value.op != Op::Sub) continue;
    for (const int side : {1, 0}) {
      Value& product = values[value.args[side]];
      if (product.op != Op::Mul || product.uses != 1 || !product.varying) continue;
      const Op difference = side == 0 ? Op::MulSub : Op::NegMulAdd;
      value.op = value.op == Op::Add ? Op::MulAdd : difference;
      value.args = args_of({product.args[0], product.args[1], value.args[1 - side]});
      product.uses = 0;
      break;
    }
  }
}

/// Says whether anything is swept.
bool assign_stages(std::vector<Value>& values, const std::function<bool(const Node&)>& is_swept) {
  bool any_swept = false;
  for (Value& value : values) {
    value.swept = value.op == Op::Param && is_swept(*value.node);
    for (const int arg : value.args) value.swept = value.swept || (arg >= 0 && values[arg].swept);
    any_swept = any_swept || value.swept;
  }
  // With nothing swept there is nothing to keep, and one stage stays in the cache.
  for (Value& value : values) {
    if (value.varying) value.stage = value.swept || !any_swept ? Stage::Variant : Stage::Shared;
  }
  return any_swept;
}

/// Makes one instruction of each dot product and the like, which then stores no partial sums. It
/// rounds as its parts would, so it may depend on their stages.
void chain(std::vector<Value>& values) {
  for (Value& value : values) {
    if (value.uses == 0 || (value.op != Op::MulAdd && value.op != Op::NegMulAdd)) continue;
    Value& inner = values[value.args[2]];
    const bool joins = inner.op == Op::Mul || (inner.op == Op::MulAdd && value.op == Op::MulAdd &&
                                               2 + inner.operands() <= std::ssize(value.args));
    if (!joins || inner.uses != 1 || inner.stage != value.stage) continue;
    std::copy_n(inner.args.begin(), inner.operands(), value.args.begin() + 2);
    inner.uses = 0;
    for (int k = 0; k + 1 < value.operands(); k += 2) {
      if (!values[value.args[k + 1]].varying) std::swap(value.args[k], value.args[k + 1]);
    }
  }
}

/// Has the shared stage copy each input that the variant stage or the outputs read.
void copy_inputs(std::vector<Value>& values, std::vector<int>& outputs) {
  std::map<int, int> copies;
  const auto through_copy = [&](int index) {
    if (index < 0 || values[index].op != Op::Input) return index;
    const auto [entry, is_new] = copies.try_emplace(index, static_cast<int>(values.size()));
    if (is_new) values.push_back({.args = args_of({index}), .stage = Stage::Shared});
    ++values[entry->second].uses;
    return entry->second;
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].stage != Stage::Variant || values[i].uses == 0) continue;
    Args args = values[i].args;
    std::ranges::transform(args, args.begin(), through_copy);
    values[i].args = args;
  }
  std::ranges::transform(outputs, outputs.begin(), through_copy);
}

template <class T>
std::uint32_t append(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  return static_cast<std::uint32_t>(list.size() - 1);
}

std::uint32_t intern(std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? found - names.begin() : append(names, name);
}

/// Gives a slot to everything but the temporaries.
void place_lasting(std::vector<Value>& values, const std::vector<int>& outputs, Tape& tape) {
  for (Value& value : values) {
    if (value.op != Op::Input && value.op != Op::Param) continue;
    const bool input = value.op == Op::Input;
    value.slot = {input ? Slot::Input : Slot::Uniform,
                  append(input ? tape.inputs : tape.params, {value.node->name, value.node->index})};
  }
  tape.uniform_count = tape.params.size();
  for (Value& value : values) {
    if (value.op != Op::Const) continue;
    tape.constants.push_back(value.node->value);
    value.slot = {Slot::Uniform, tape.uniform_count++};
  }
  const auto keep = [&](int index) {
    if (index >= 0 && values[index].stage == Stage::Shared &&
        values[index].slot.bank == Slot::None) {
      values[index].slot = {Slot::Kept, tape.kept_count++};
    }
  };
  for (Value& value : values) {
    if (value.stage == Stage::Uniform && value.slot.bank == Slot::None) {
      value.slot = {Slot::Uniform, tape.uniform_count++};
    }
    if (value.stage == Stage::Variant && value.uses > 0) std::ranges::for_each(value.args, keep);
  }
  std::ranges::for_each(outputs, keep);
}

/// Lists a stage's instructions, reusing each temporary after its last use.
std::vector<Instruction> schedule(std::vector<Value>& values, Stage stage, Tape& tape) {
  std::vector<Instruction> code;
  std::vector<std::uint32_t> free;
  std::uint32_t taken = 0;
  const auto slot_for = [&](Value& value) {
    if (value.slot.bank == Slot::None) {
      if (free.empty()) free.push_back(taken++);
      value.slot = {Slot::Temporary, free.back()};
      free.pop_back();
    }
    return value.slot;
  };
  for (Value& value : values) {
    const bool reads = value.op == Op::Gather || value.op == Op::Sample;
    if (value.stage != stage || value.uses == 0 || !(reads || is_elementwise(value.op))) continue;
    Instruction instruction;
    instruction.op = value.op;
    instruction.operands = static_cast<std::uint8_t>(value.operands());
    for (int k = 0; k < instruction.operands; ++k) {
      Value& arg = values[value.args[k]];
      instruction.args[k] = arg.slot;
      if (--arg.uses == 0 && arg.slot.bank == Slot::Temporary) free.push_back(arg.slot.index);
    }
    if (reads) {
      instruction.resource =
          intern(value.op == Op::Gather ? tape.tables : tape.textures, value.node->name);
      for (int k = 0; k < 4; ++k) {
        if (value.channels[k] >= 0) instruction.results[k] = slot_for(values[value.channels[k]]);
      }
    } else {
      instruction.results[0] = slot_for(value);
    }
    code.push_back(instruction);
  }
  tape.temporary_count = std::max(tape.temporary_count, taken);
  return code;
}

void find_gates(Tape& tape) {
  std::set<std::uint32_t> ungated;
  const auto read = [&](const Slot& slot) {
    if (slot.bank == Slot::Kept) ungated.insert(slot.index);
  };
  for (const Instruction& line : tape.variant) {
    Slot edge = line.args[0];
    Slot value = line.args[1];
    const Slot slope = line.args[2];
    if (edge.bank == Slot::Kept) std::swap(edge, value);
    const bool steps = line.op == Op::Step || (line.op == Op::Cover && slope.bank == Slot::Kept);
    if (steps && edge.bank == Slot::Uniform && value.bank == Slot::Kept) {
      tape.gates.push_back({edge.index, value.index,
                            line.op == Op::Cover ? std::optional(slope.index) : std::nullopt});
    } else {
      std::ranges::for_each(line.args, read);
    }
  }
  std::ranges::for_each(tape.outputs, read);
  tape.ungated.assign(ungated.begin(), ungated.end());
}

}  // namespace

Tape::Tape(std::span<const NodePtr> roots, const std::function<bool(const Node&)>& is_swept) {
  Numbering graph;
  std::vector<int> results;
  for (const NodePtr& root : roots) {
    results.push_back(graph.per_sample(graph.number(root)));
    ++graph.values[results.back()].uses;
  }
  std::vector<Value>& values = graph.values;
  fuse(values);
  swept = assign_stages(values, is_swept);
  chain(values);
  if (swept) copy_inputs(values, results);
  place_lasting(values, results, *this);
  uniform = schedule(values, Stage::Uniform, *this);
  shared = schedule(values, Stage::Shared, *this);
  variant = schedule(values, Stage::Variant, *this);
  for (const int result : results) outputs.push_back(values[result].slot);
  find_gates(*this);
}

std::string Tape::listing() const {
  const auto name = [this](const Slot& slot) {
    const auto leaf = [](const Leaf& l) { return l.name + "[" + std::to_string(l.index) + "]"; };
    if (slot.bank == Slot::Input) return leaf(inputs[slot.index]);
    if (slot.bank == Slot::Uniform && slot.index < params.size()) return leaf(params[slot.index]);
    if (slot.bank == Slot::Uniform && slot.index < params.size() + constants.size()) {
      return std::to_string(constants[slot.index - params.size()]);
    }
    return "_uikt"[slot.bank] + std::to_string(slot.index);
  };
  const auto names = [&name](std::span<const Slot> slots) {
    std::string text;
    for (const Slot& slot : slots) {
      if (slot.bank != Slot::None) text.append(" ").append(name(slot));
    }
    return text;
  };
  std::string text;
  for (const auto& [title, code] : {std::pair{"uniform", &uniform}, std::pair{"shared", &shared},
                                    std::pair{"variant", &variant}}) {
    text += std::string(title) + ":\n";
    for (const Instruction& line : *code) {
      text.append(" ").append(names(line.results)).append(" = ").append(info(line.op).name);
      if (line.op == Op::Gather) text += " " + tables[line.resource];
      if (line.op == Op::Sample) text += " " + textures[line.resource];
      text += names(line.args) + "\n";
    }
  }
  return text + "outputs:" + names(outputs) + "\n";
}

}  // namespace inkcast
