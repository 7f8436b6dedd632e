// A face is a point in the space of planes, and the eye a hyperplane there: an edge is a silhouette
// where the eye separates its two faces (Hertzmann and Zorin 2000). So edges are sorted by their
// planes, rounded to bytes, and boxed in runs. Only what the bytes cannot rule out is looked up.

#include "inkcast/scene/silhouettes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "inkcast/core/parallel.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/scene/collect.h"
#include "inkcast/scene/topology.h"

namespace inkcast {
namespace {

constexpr std::size_t kRun = 32;  // Edges in a leaf, and leaves in a branch.
constexpr std::size_t kGrain = 8192;
constexpr std::size_t kPart = 8;  // Branches that are searched together.
constexpr float kSteps = 127;

/// A unit normal and an offset in radii from the centre, as four bytes of 128 + kSteps * value.
using PlaneCode = std::uint32_t;

int byte_of(PlaneCode code, unsigned index) {
  return static_cast<int>((code >> (8 * index)) & 255U);
}

struct CodeBox {
  PlaneCode low;
  PlaneCode high;
};

CodeBox box_around(const PlaneCode* first, const PlaneCode* second) {
  // Four codes abreast, so that the compiler uses vector minima.
  std::array<std::uint8_t, 16> low{};
  std::array<std::uint8_t, 16> high{};
  low.fill(255);
  for (const PlaneCode* codes : {first, second}) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(codes);
    for (std::size_t at = 0; at < 4 * kRun; at += 16) {
#pragma GCC unroll 1
      for (std::size_t i = 0; i < 16; ++i) {
        low[i] = std::min(low[i], bytes[at + i]);
        high[i] = std::max(high[i], bytes[at + i]);
      }
    }
  }
  for (std::size_t i = 4; i < 16; ++i) {
    low[i % 4] = std::min(low[i % 4], low[i]);
    high[i % 4] = std::max(high[i % 4], high[i]);
  }
  CodeBox box{};
  std::memcpy(&box.low, low.data(), 4);
  std::memcpy(&box.high, high.data(), 4);
  return box;
}

std::uint32_t spread_bits(std::uint32_t bits) {
  bits = (bits | bits << 4U) & 0x0F0FU;
  bits = (bits | bits << 2U) & 0x3333U;
  return (bits | bits << 1U) & 0x5555U;
}

/// A number that is close for close planes: `bits` for each octahedral coordinate of the normal,
/// with the offset's `bits - 1` above the finest two of those.
std::uint32_t plane_key(const Vec3f& normal, PlaneCode code, unsigned bits) {
  const Vec3f n = normal * (1 / normal.cwiseAbs().sum());
  const float half = 0.4999F * static_cast<float>(1U << bits);
  const auto u = static_cast<std::uint32_t>((n.x() + n.y() + 1) * half);
  const auto v = static_cast<std::uint32_t>((n.x() - n.y() + 1) * half);
  const std::uint32_t direction =
      static_cast<unsigned>(n.z() < 0) << (2 * bits) | spread_bits(u) << 1U | spread_bits(v);
  const std::uint32_t offset = code >> (32 - (bits - 1));
  return ((direction >> 4U) << (bits - 1) | offset) << 4U | (direction & 15U);
}

std::size_t runs_in(std::size_t count) { return (count + kRun - 1) / kRun; }

}  // namespace

struct SilhouetteTree {
  explicit SilhouetteTree(const Mesh& mesh);

  Vec3f centre;
  double radius;
  std::size_t count = 0;
  Buffer<HalfEdge> edges;
  /// The planes on either side of each edge, then the corners of each leaf's box, then of each
  /// branch's. All are padded to whole runs.
  std::array<std::array<Buffer<PlaneCode>, 2>, 3> levels;

 private:
  void pad(int level, std::size_t used) {
    for (Buffer<PlaneCode>& codes : levels[level]) {
      std::fill(codes.begin() + static_cast<std::ptrdiff_t>(used), codes.end(), codes[used - 1]);
    }
  }
};

SilhouetteTree::SilhouetteTree(const Mesh& mesh)
    : centre(mesh.bounds().center()),
      radius(std::max(mesh.bounds().sizes().cast<double>().norm() / 2, 1e-37)) {
  const auto& topology = mesh.derived<Topology>();
  const std::size_t faces = mesh.faces.size();
  const unsigned bits =
      static_cast<unsigned>(std::clamp((static_cast<int>(std::bit_width(faces)) - 2) / 3, 2, 6));
  const auto per_radius = static_cast<float>(1 / radius);
  Buffer<PlaneCode> planes(faces);
  Buffer<std::uint32_t> keys(faces);
  parallel_for(faces, kGrain, [&](std::size_t face) {
    const Vec3f& n = topology.normals[face];
    const float offset = n.dot(centre - mesh.positions[mesh.faces[face][0]]) * per_radius;
    const auto byte = [](float value) {
      return static_cast<PlaneCode>(static_cast<int>(value * kSteps + 128.5F));
    };
    planes[face] = byte(n.x()) | byte(n.y()) << 8U | byte(n.z()) << 16U |
                   byte(std::clamp(offset, -1.0F, 1.0F)) << 24U;
    keys[face] = plane_key(n, planes[face], bits);
  });

  // A counting sort, in which a face brings its regular edges with it.
  constexpr std::array<std::uint8_t, 8> kBitCounts{0, 1, 1, 2, 1, 2, 2, 3};
  std::vector<std::uint32_t> starts(std::size_t{1} << (3 * bits));
  for (std::size_t face = 0; face < faces; ++face) {
    starts[keys[face]] += kBitCounts[topology.regular[face]];
  }
  count = starts.back();
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  count += starts.back();
  if (count == 0) return;
  edges.resize(count);
  for (Buffer<PlaneCode>& codes : levels[0]) codes.resize(kRun * runs_in(count));
  for_regular_edges(topology, 0, faces, [&](HalfEdge edge, HalfEdge other) {
    const std::uint32_t at = starts[keys[edge / 3]]++;
    edges[at] = edge;
    levels[0][0][at] = planes[edge / 3];
    levels[0][1][at] = planes[other / 3];
  });
  pad(0, count);

  for (int level = 1; level < 3; ++level) {
    const auto& below = levels[level - 1];
    const std::size_t boxes = below[0].size() / kRun;
    for (Buffer<PlaneCode>& codes : levels[level]) codes.resize(kRun * runs_in(boxes));
    parallel_for(boxes, kGrain, [&](std::size_t i) {
      const CodeBox box = box_around(&below[0][i * kRun], &below[1][i * kRun]);
      levels[level][0][i] = box.low;
      levels[level][1][i] = box.high;
    });
    pad(level, boxes);
  }
}

namespace {

/// The eye, as a test on plane codes.
class CodeTest {
 public:
  CodeTest(const SilhouetteTree& tree, const Vec4f& eye) {
    const Vec3d offset = eye.head<3>().cast<double>() - eye.w() * tree.centre.cast<double>();
    const Eigen::Vector4d scaled(offset.x(), offset.y(), offset.z(), eye.w() * tree.radius);
    weights_ = (scaled / scaled.cwiseAbs().sum()).cast<float>();
    zero_ = 128 * weights_.sum();
    for (unsigned i = 0; i < 4; ++i) negative_ |= weights_[i] < 0 ? 255U << (8 * i) : 0;
  }

  /// A bit for each place in a run where the eye may lie between two planes or, for boxes, between
  /// any two in the box.
  std::uint32_t straddling(const std::array<Buffer<PlaneCode>, 2>& level, std::size_t run,
                           bool boxes) const {
    constexpr float kRounding = 0.52F;
    static constexpr auto kBits = [] {
      std::array<std::uint32_t, kRun> bits{};
      for (std::size_t i = 0; i < kRun; ++i) bits[i] = 1U << i;
      return bits;
    }();
    const PlaneCode* first = &level[0][run * kRun];
    const PlaneCode* second = &level[1][run * kRun];
    const PlaneCode swapped = boxes ? negative_ : 0;
    std::uint32_t passed = 0;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kRun; ++i) {
      const PlaneCode swap = (first[i] ^ second[i]) & swapped;
      const float a = side(first[i] ^ swap);
      const float b = side(second[i] ^ swap);
      passed |= kBits[i] & (std::max(std::min(a, b), -std::max(a, b)) <= kRounding ? ~0U : 0U);
    }
    return passed;
  }

  /// The places under `limit` that `straddling` passes, in some runs. All are tested first, so that
  /// their loads overlap.
  std::vector<std::uint32_t> descend(const std::array<Buffer<PlaneCode>, 2>& level, bool boxes,
                                     std::span<const std::uint32_t> runs, std::size_t limit) const {
    std::vector<std::uint32_t> passed(runs.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      passed[i] = straddling(level, runs[i], boxes);
      count += std::popcount(passed[i]);
    }
    std::vector<std::uint32_t> places(count);
    count = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      for (std::uint32_t bits = passed[i]; bits != 0; bits &= bits - 1)
        places[count++] = runs[i] * kRun + std::countr_zero(bits);
    }
    while (!places.empty() && places.back() >= limit) places.pop_back();
    return places;
  }

 private:
  float side(PlaneCode code) const {
    float sum = -zero_;
    for (unsigned i = 0; i < 4; ++i) sum += weights_[i] * static_cast<float>(byte_of(code, i));
    return sum;
  }

  Vec4f weights_;
  float zero_;
  PlaneCode negative_ = 0;
};

Vec3f towards(const Vec4f& eye, const Vec3f& point) { return eye.head<3>() - eye.w() * point; }

/// Keeps those of `edges` that part a front from a back face, each as its nearer half-edge.
void keep_silhouettes(const Mesh& mesh, const Topology& topology, const Vec4f& eye,
                      std::vector<HalfEdge>& edges) {
  // A face seen edge-on is a back face, whichever way it is rounded.
  const auto front = [&](std::uint32_t face) {
    const Vec3f view = towards(eye, mesh.corner(face, 0));
    return topology.normals[face].dot(view) > 1e-6F * view.cwiseAbs().sum();
  };
  // This waits on memory, so each step of the way to the data is asked for in a pass of its own.
  const auto ask = [&](HalfEdge edge) {
    __builtin_prefetch(&topology.corners[edge]);
    __builtin_prefetch(&topology.normals[edge / 3]);
    __builtin_prefetch(&topology.flags[edge / 3]);
    __builtin_prefetch(&topology.ring[edge]);
  };
  for (const HalfEdge edge : edges) ask(edge);
  for (const HalfEdge edge : edges) {
    ask(topology.ring[edge]);
    for (const std::uint32_t vertex : mesh.faces[edge / 3])
      __builtin_prefetch(&mesh.positions[vertex]);
  }
  std::size_t kept = 0;
  for (const HalfEdge edge : edges) {
    const HalfEdge other = topology.ring[edge];
    const bool in_front = front(edge / 3);
    const Vec3f along = tail_position(mesh, next_in_face(edge)) - tail_position(mesh, edge);
    const float turn = topology.normals[edge / 3].cross(topology.normals[other / 3]).dot(along);
    const bool convex = (turn >= 0) != topology.flipped(edge / 3);
    edges[kept] = in_front == convex ? edge : other;
    kept += in_front != front(other / 3) ? 1 : 0;
  }
  edges.resize(kept);
}

/// Appends the half-edge of the nearest face, if all the faces on an edge lie to one side.
void test_irregular(const Mesh& mesh, const Topology& topology, const Vec4f& eye, HalfEdge first,
                    std::vector<HalfEdge>& out) {
  const Vec3d start = tail_position(mesh, first).cast<double>();
  const Vec3d along = tail_position(mesh, next_in_face(first)).cast<double>() - start;
  const Vec3d across = along.cross(towards(eye, tail_position(mesh, first)).cast<double>());
  const Vec3d out_of_picture = across.cross(along);
  std::array<bool, 2> sides{};
  HalfEdge nearest = first;
  double steepest = -std::numeric_limits<double>::infinity();
  HalfEdge edge = first;
  do {
    const Vec3d apex = tail_position(mesh, previous_in_face(edge)).cast<double>() - start;
    const double side = apex.dot(across);
    if (side != 0) {
      sides[side > 0 ? 1 : 0] = true;
      const double slope = apex.dot(out_of_picture) / std::abs(side);
      if (slope > steepest) nearest = edge;
      steepest = std::max(steepest, slope);
    }
    edge = topology.ring[edge];
  } while (edge != first);
  if (sides[0] != sides[1]) out.push_back(nearest);
}

}  // namespace

SilhouetteSearch::SilhouetteSearch(const Mesh& mesh, const Vec4f& eye)
    : mesh_(mesh),
      topology_(mesh.derived<Topology>()),
      tree_(mesh.derived<SilhouetteTree>()),
      eye_(eye) {}

std::size_t SilhouetteSearch::parts() const {
  return std::max<std::size_t>((runs_in(runs_in(tree_.count)) + kPart - 1) / kPart, 1);
}

std::vector<HalfEdge> SilhouetteSearch::find(std::size_t part) const {
  const CodeTest test(tree_, eye_);
  std::vector<std::uint32_t> edges;
  if (tree_.count > 0) {
    edges = vectorised([&] {
      const std::size_t leaves = runs_in(tree_.count);
      const std::array run{static_cast<std::uint32_t>(part * kPart / kRun)};
      std::vector<std::uint32_t> branches =
          test.descend(tree_.levels[2], true, run, runs_in(leaves));
      std::erase_if(branches, [part](std::uint32_t branch) { return branch / kPart != part; });
      return test.descend(tree_.levels[0], false,
                          test.descend(tree_.levels[1], true, branches, leaves), tree_.count);
    });
  }
  for (std::uint32_t& each : edges) each = tree_.edges[each];
  keep_silhouettes(mesh_, topology_, eye_, edges);
  if (part > 0) return edges;
  std::vector<HalfEdge> all = topology_.borders;
  for (const HalfEdge edge : topology_.irregular) test_irregular(mesh_, topology_, eye_, edge, all);
  all.insert(all.end(), edges.begin(), edges.end());
  return all;
}

void find_silhouettes(const Mesh& mesh, const Vec4f& eye, std::vector<HalfEdge>& out) {
  const SilhouetteSearch search(mesh, eye);
  collect(search.parts(), 1, out,
          [&](std::size_t part, std::size_t /*end*/, auto& found) { found = search.find(part); });
}

}  // namespace inkcast
