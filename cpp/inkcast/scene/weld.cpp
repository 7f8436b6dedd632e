#include "inkcast/scene/weld.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <utility>

#include "inkcast/core/parallel.h"
#include "inkcast/scene/disjoint_sets.h"

namespace inkcast {
namespace {

constexpr std::uint32_t kEmpty = ~0U;
constexpr std::size_t kGrain = 8192;

}  // namespace

Buffer<std::uint32_t> weld_equal(std::span<const Vec3f> positions) {
  const std::size_t slots = std::bit_ceil(2 * positions.size() + 2);
  const int shift = 64 - std::countr_zero(slots);
  Buffer<std::uint32_t> table(slots, kEmpty);
  Buffer<std::uint32_t> weld(positions.size());
  parallel_for(positions.size(), kGrain, [&](std::size_t v) {
    const auto vertex = static_cast<std::uint32_t>(v);
    std::size_t slot = hash_position(positions[v]) >> shift;
    for (;;) {
      const std::atomic_ref<std::uint32_t> entry(table[slot]);
      std::uint32_t held = entry.load(std::memory_order_relaxed);
      if (held != kEmpty && positions[held] != positions[v]) {
        slot = (slot + 1) & (slots - 1);
      } else if (held < vertex ||
                 entry.compare_exchange_weak(held, vertex, std::memory_order_relaxed)) {
        break;
      }
    }
    weld[v] = static_cast<std::uint32_t>(slot);
  });
  parallel_for(weld.size(), 4 * kGrain, [&](std::size_t v) { weld[v] = table[weld[v]]; });
  return weld;
}

bool weld_borders(const Mesh& mesh, std::span<const HalfEdge> borders,
                  Buffer<std::uint32_t>& weld) {
  if (borders.empty()) return false;
  // Text formats keep about six digits, and floats far from the origin fewer.
  const Box3f& box = mesh.bounds();
  const double farthest = box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs()).maxCoeff();
  const double rounding =
      std::max(1e-5 * box.sizes().maxCoeff(), 4 * std::numeric_limits<float>::epsilon() * farthest);
  const auto place = [&](std::uint32_t v) { return Vec3d(mesh.positions[v].cast<double>()); };

  struct End {
    double along;
    float reach;
    std::uint32_t vertex;
  };
  const Vec3d skew = Vec3d(0.5377, 0.6934, 0.4797).normalized();  // Along no likely border.
  std::vector<End> ends;
  ends.reserve(2 * borders.size());
  for (const HalfEdge edge : borders) {
    const std::uint32_t a = weld[mesh.faces[edge / 3][edge % 3]];
    const std::uint32_t b = weld[mesh.faces[edge / 3][(edge + 1) % 3]];
    // A small part of a large mesh must not collapse.
    const auto reach = static_cast<float>(std::min(rounding, 0.05 * (place(a) - place(b)).norm()));
    for (const std::uint32_t v : {a, b}) ends.push_back({skew.dot(place(v)), reach, v});
  }
  std::ranges::sort(ends, [](const End& a, const End& b) {
    return std::tie(a.along, a.vertex, b.reach) < std::tie(b.along, b.vertex, a.reach);
  });
  ends.erase(std::ranges::unique(ends, {}, &End::vertex).begin(), ends.end());

  constexpr std::size_t kMostNeighbours = 256;
  DisjointSets sets(weld.size());
  bool joined = false;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const std::size_t last = std::min(ends.size(), i + kMostNeighbours);
    for (std::size_t j = i + 1; j < last && ends[j].along - ends[i].along <= ends[i].reach; ++j) {
      const double gap = (place(ends[i].vertex) - place(ends[j].vertex)).norm();
      if (gap > std::min(ends[i].reach, ends[j].reach)) continue;
      sets.join(ends[i].vertex, ends[j].vertex);
      joined = true;
    }
  }
  if (joined) {
    for (std::uint32_t& vertex : weld) vertex = sets.find(vertex);
  }
  return joined;
}

}  // namespace inkcast
