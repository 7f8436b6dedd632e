#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "inkcast/expr/program.h"
#include "inkcast/render/job.h"
#include "inkcast/trace/view.h"

namespace inkcast {

/// How a shader treats what is smaller than a pixel.
enum class Filtering : std::uint8_t {
  None,      ///< Not at all, as for points on a silhouette, where derivatives mean nothing.
  Textures,  ///< Textures are mip-mapped.
  Edges,     ///< Steps are box-filtered too.
};

/// All that a graph's shape depends on, apart from the graph. Parts with equal Facts share a tape.
struct Facts {
  struct Layout {
    int width = 0;  ///< 0 where the mesh has no such attribute.
    Domain domain = Domain::Vertex;
    bool indexed = false;
    bool operator==(const Layout&) const = default;
  };
  struct Mapping {
    std::string uv;
    bool transformed = false;
    bool operator==(const Mapping&) const = default;
  };
  struct Lamp {
    LightKind kind;
    bool shadows;
    bool soft;
    bool operator==(const Lamp&) const = default;
  };

  Filtering filtering = Filtering::None;
  bool orthographic = false;
  bool instanced = false;
  bool turned = false;  ///< Whether directions in the mesh need transforming.
  bool emits = false;
  std::vector<Lamp> lights;
  std::map<std::string, Mapping> maps;
  std::vector<std::string> nearest;  ///< The textures that are not filtered when magnified.
  /// Only those asked about, since asking computes a derived attribute.
  std::map<std::string, Layout> attributes;

  bool operator==(const Facts&) const = default;
};

/// One part of a View's scene, with a look's arguments and lights. It binds the names that a
/// lowered graph uses; the renderer's own start with '@'.
class Context : public Bindings {
 public:
  Context(const View& view, const Part& part, const Arguments& arguments, const Lighting& lighting);

  /// With no attributes yet.
  Facts facts(Filtering filtering) const;
  Facts::Layout layout(const std::string& attribute) const;
  /// Whether a parameter's component differs between variants.
  bool is_swept(const Leaf& leaf) const;
  const Lighting& lighting() const { return lighting_; }

  Values param(const Leaf& leaf) const override;
  Table table(const std::string& name) const override;
  const Texture& texture(const std::string& name) const override;

 private:
  const View& view_;
  const Part& part_;
  const Arguments& arguments_;
  const Lighting& lighting_;
  /// The renderer's own parameters, made when first asked for.
  mutable std::map<std::string, std::vector<float>> made_;
};

}  // namespace inkcast
