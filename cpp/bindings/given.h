#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/expr/program.h"

namespace inkcast {

/// A tape's names, bound to what Python passed.
class Given : public Bindings {
 public:
  using Params = std::map<std::string, std::vector<float>>;
  using Textures = std::map<std::string, std::shared_ptr<Texture>>;

  Given(Params params, Textures textures)
      : params_(std::move(params)), textures_(std::move(textures)) {}

  Values param(const Leaf& leaf) const override {
    const auto found = params_.find(leaf.name);
    if (found == params_.end() || leaf.index >= std::ssize(found->second)) {
      fail("no value was given for parameter '", leaf.name, "'");
    }
    return {&found->second[leaf.index]};
  }
  Table table(const std::string& name) const override { fail("there is no table '", name, "'"); }
  const Texture& texture(const std::string& name) const override {
    if (!textures_.contains(name) || !textures_.at(name)) fail("there is no texture '", name, "'");
    return *textures_.at(name);
  }

 private:
  Params params_;
  Textures textures_;
};

}  // namespace inkcast
