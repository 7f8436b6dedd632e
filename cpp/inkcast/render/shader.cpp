#include "inkcast/render/shader.h"

#include <algorithm>
#include <set>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/render/lower.h"

namespace inkcast {
namespace {

constexpr std::size_t kTapesKept = 64;

Column column_of(const Leaf& leaf) {
  static const std::map<std::string, Column::Kind> kPlain = {
      {"@depth", Column::Depth},        {"@u", Column::U},       {"@v", Column::V},
      {"@face", Column::Face},          {"@draw", Column::Draw}, {"@side", Column::Side},
      {"@sharpness", Column::Sharpness}};
  if (leaf.name == "@pixel") return {leaf.index == 0 ? Column::X : Column::Y};
  if (kPlain.contains(leaf.name)) return {kPlain.at(leaf.name)};
  const std::size_t dot = leaf.name.find('.');
  const int light = dot == std::string::npos ? -1 : std::stoi(leaf.name.substr(dot + 1));
  return {Column::Visibility, light, leaf.index};
}

}  // namespace

Shader::Shader(const Expr& graph)
    : build_([graph](Triangle& triangle) { return std::vector{lower(graph, triangle)}; }),
      size_(graph.size()),
      varying_(false) {
  std::set<std::pair<std::string, int>> params;
  for (const NodePtr& node : flatten(graph.nodes())) {
    // These would let a stored graph read any memory.
    if (node->op == Op::Gather || node->name.starts_with('@') ||
        node->name.starts_with("texels.@")) {
      fail("a shader may not read '", node->name, "'");
    }
    varying_ = varying_ || node->varying;
    if (node->op == Op::Param && params.emplace(node->name, node->index).second) {
      params_.push_back({node->name, node->index});
    }
  }
}

Shader::Shader(std::function<std::vector<Expr>(Triangle&)> build) : build_(std::move(build)) {}

Shader::Compiled Shader::compile(const Context& context, Facts facts,
                                 std::vector<bool> swept) const {
  std::vector<NodePtr> roots;
  Triangle triangle(context, facts);
  for (const Expr& output : build_(triangle)) {
    roots.insert(roots.end(), output.nodes().begin(), output.nodes().end());
  }
  const auto tape = std::make_shared<const Tape>(
      roots, [&](const Node& param) { return context.is_swept({param.name, param.index}); });
  std::vector<Column> columns(tape->inputs.size());
  std::ranges::transform(tape->inputs, columns.begin(), column_of);
  return {std::move(facts), std::move(swept), tape, std::move(columns)};
}

Kernel Shader::bind(const Context& context, Filtering filtering, std::size_t variants) const {
  std::vector<bool> swept(params_.size());
  for (std::size_t k = 0; k < params_.size() && variants > 1; ++k)
    swept[k] = context.is_swept(params_[k]);
  Facts facts = context.facts(filtering);
  const auto fits = [&](const std::shared_ptr<const Compiled>& known) {
    facts.attributes = known->facts.attributes;
    return known->swept == swept && known->facts == facts &&
           std::ranges::all_of(facts.attributes, [&](const auto& asked) {
             return context.layout(asked.first) == asked.second;
           });
  };

  // Finding an attribute or compiling may take long, so neither holds the lock.
  std::unique_lock lock(mutex_);
  const auto candidates = compiled_;
  lock.unlock();
  const auto found = std::ranges::find_if(candidates, fits);
  std::shared_ptr<const Compiled> chosen = found != candidates.end() ? *found : nullptr;
  if (!chosen) {
    facts.attributes.clear();
    chosen = std::make_shared<const Compiled>(compile(context, facts, swept));
    lock.lock();
    if (compiled_.size() == kTapesKept) compiled_.pop_back();
    compiled_.insert(compiled_.begin(), chosen);
    lock.unlock();
  }
  return {Program(chosen->tape, context, variants), chosen->columns};
}

}  // namespace inkcast
