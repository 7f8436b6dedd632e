#include "inkcast/scene/sharp_edges.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "inkcast/scene/collect.h"
#include "inkcast/scene/disjoint_sets.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

// In degrees, each clear of the angles of regular polygons.
constexpr float kBent = 31;
constexpr float kTip = 38;
constexpr float kHard = 69;
constexpr float kSquare = 0.05F;  // The largest cosine that counts as a right angle's.

float cosine_of(float degrees) { return std::cos(degrees * std::numbers::pi_v<float> / 180); }

struct Shell {
  float area = 0;
  float bent_length = 0;
  float hard_length = 0;
  float square_length = 0;

  bool machined() const {
    return hard_length > std::sqrt(area) / 2 &&
           (hard_length > 0.7F * bent_length || square_length > 0.25F * bent_length);
  }
};

/// Measures connected shells as they are asked for. All those over `largest` in area are shell 0,
/// and are not explored to the end: that spares a scan a walk over all its faces.
class Shells {
 public:
  Shells(const Mesh& mesh, float largest)
      : mesh_(mesh),
        topology_(mesh.derived<Topology>()),
        scale_(unit_scale(mesh)),
        largest_(largest),
        labels_(mesh.faces.size(), kUnseen) {}

  Shell& around(std::uint32_t face) {
    if (labels_[face] == kUnseen) explore(face);
    return shells_[labels_[face]];
  }
  bool machined(std::uint32_t face) const {
    return labels_[face] != kUnseen && shells_[labels_[face]].machined();
  }

 private:
  static constexpr std::uint32_t kUnseen = ~0U;

  void explore(std::uint32_t seed) {
    const auto label = static_cast<std::uint32_t>(shells_.size());
    std::vector<std::uint32_t> faces{seed};
    labels_[seed] = label;
    double area = 0;
    bool large = false;
    for (std::size_t i = 0; i < faces.size() && !large; ++i) {
      area += area_vector(mesh_, faces[i], scale_).norm() / 2;
      large = area > largest_;
      for (HalfEdge edge = 3 * faces[i]; edge < 3 * faces[i] + 3; ++edge) {
        const std::uint32_t beyond = topology_.ring[edge] / 3;
        large = large || labels_[beyond] == 0;
        if (labels_[beyond] != kUnseen) continue;
        labels_[beyond] = label;
        faces.push_back(beyond);
      }
    }
    if (large) {
      for (const std::uint32_t face : faces) labels_[face] = 0;
    } else {
      shells_.push_back({.area = static_cast<float>(area)});
    }
  }

  const Mesh& mesh_;
  const Topology& topology_;
  float scale_;
  float largest_;
  Buffer<std::uint32_t> labels_;
  std::vector<Shell> shells_{{.area = std::numeric_limits<float>::infinity()}};
};

}  // namespace

float bend_cosine(float degrees) { return cosine_of(std::min(degrees + 0.01F, 180.0F)) - 4e-7F; }

std::vector<Bend> find_bends(const Mesh& mesh, float degrees) {
  const auto& topology = mesh.derived<Topology>();
  const float limit = bend_cosine(degrees);
  std::vector<Bend> bends;
  collect(mesh.faces.size(), 8192, bends, [&](auto begin, auto end, auto& found) {
    for_regular_edges(topology, begin, end, [&](HalfEdge edge, HalfEdge other) {
      const float cosine = topology.normals[edge / 3].dot(topology.normals[other / 3]);
      if (cosine < limit) found.push_back({edge, cosine});
    });
  });
  return bends;
}

SharpEdges::SharpEdges(const Mesh& mesh)
    : tip_cosine(cosine_of(std::max(mesh.crease_angle.value_or(0), kTip)) - 1e-6F) {
  const std::vector<Bend> bends = find_bends(mesh, mesh.crease_angle.value_or(kBent));
  if (mesh.crease_angle) {
    for (const Bend& bend : bends) edges.push_back(bend.edge);
    machined.assign(mesh.faces.size(), 1);
    return;
  }
  const auto& topology = mesh.derived<Topology>();
  const float scale = unit_scale(mesh);
  const auto length_of = [&](HalfEdge edge) {
    return ((tail_position(mesh, edge) - tail_position(mesh, next_in_face(edge))) * scale).norm();
  };
  const float hard = cosine_of(kHard);
  DisjointSets ridges(mesh.positions.size());
  for (const auto& [edge, cosine] : bends) {
    if (cosine < hard) ridges.join(topology.tail(edge), topology.head(edge));
  }
  std::vector<float> ridge_lengths(mesh.positions.size());
  const auto ridge_length = [&](HalfEdge edge) -> float& {
    return ridge_lengths[ridges.find(topology.tail(edge))];
  };
  float longest = 0;
  for (const auto& [edge, cosine] : bends) {
    if (cosine < hard) longest = std::max(longest, ridge_length(edge) += length_of(edge));
  }
  if (longest == 0) return;

  // A shell whose side is many times the longest ridge has nothing sharp about it.
  Shells shells(mesh, 25 * longest * longest);
  for (const auto& [edge, cosine] : bends) {
    const float length = length_of(edge);
    Shell& shell = shells.around(edge / 3);
    shell.bent_length += length;
    if (cosine < hard) shell.hard_length += length;
    if (std::abs(cosine) < kSquare) shell.square_length += length;
  }
  for (const auto& [edge, cosine] : bends) {
    const Shell& shell = shells.around(edge / 3);
    if (shell.machined() || (cosine < hard && ridge_length(edge) > std::sqrt(shell.area)))
      edges.push_back(edge);
  }
  if (edges.empty()) return;
  machined.resize(mesh.faces.size());
  for (std::uint32_t face = 0; face < machined.size(); ++face) {
    machined[face] = shells.machined(face) ? 1 : 0;
  }
}

}  // namespace inkcast
