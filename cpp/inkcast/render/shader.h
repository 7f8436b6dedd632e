#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "inkcast/expr/program.h"
#include "inkcast/render/context.h"
#include "inkcast/render/surface.h"

namespace inkcast {

/// What a tape reads of each sample.
struct Column {
  enum Kind : std::uint8_t { X, Y, Depth, U, V, Face, Draw, Side, Sharpness, Visibility };
  Kind kind = X;
  /// For Visibility: the light whose shadow it is, or -1 for ambient occlusion.
  int light = -1;
  int component = 0;  ///< 0 for the value, 1 and 2 for its slopes.
  int field = -1;     ///< Which of the frame's fields holds it. The renderer sets this.
};

/// A shader made ready for one part.
struct Kernel {
  Program program;
  std::vector<Column> columns;  ///< One for each of the tape's inputs.
};

/// A graph, and the tapes made of it so far. Threads may share one.
class Shader {
 public:
  /// A graph over a shader's named inputs, of any size.
  explicit Shader(const Expr& graph);
  /// One of the renderer's own, which builds its outputs from the raw hit.
  explicit Shader(std::function<std::vector<Expr>(Triangle&)> build);

  /// The number of outputs of a graph.
  int size() const { return size_; }
  /// Whether it can differ between samples.
  bool varying() const { return varying_; }

  Kernel bind(const Context& context, Filtering filtering, std::size_t variants) const;

 private:
  struct Compiled {
    Facts facts;
    std::vector<bool> swept;
    std::shared_ptr<const Tape> tape;
    std::vector<Column> columns;
  };

  Compiled compile(const Context& context, Facts facts, std::vector<bool> swept) const;

  std::function<std::vector<Expr>(Triangle&)> build_;
  std::vector<Leaf> params_;
  int size_ = 0;
  bool varying_ = true;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<const Compiled>> compiled_;
};

}  // namespace inkcast
