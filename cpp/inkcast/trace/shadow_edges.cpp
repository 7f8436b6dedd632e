#include "inkcast/trace/shadow_edges.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "inkcast/core/lanes.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/scene/collect.h"
#include "inkcast/scene/silhouettes.h"

namespace inkcast {
namespace {

constexpr float kCellPixels = 16;
constexpr float kMostCells = 256;
constexpr float kNowhere = std::numeric_limits<float>::quiet_NaN();
/// In a light's own units.
constexpr float kRounding = 1e-6F;
/// A lamp's map holds the directions whose cosine with its axis is above this.
constexpr float kWidestCosine = -0.7F;
/// On it, a straight edge strays from its chord by less than this times the chord's square.
constexpr float kBend = 0.5F;

// Pixels are tested in patches, each with a box around it.
constexpr int kPatchWidth = 8;
constexpr int kPatchHeight = 4;
constexpr int kPatchesAcross = kTileWidth / kPatchWidth;
constexpr int kPatches = kTilePixels / (kPatchWidth * kPatchHeight);

// Where a point lies from a piece. The piece cannot pass over a step whose ends share a bit.
constexpr int kLeft = 1;
constexpr int kRight = 2;
constexpr int kBefore = 4;
constexpr int kAfter = 8;
constexpr int kAbove = 16;
constexpr int kTouched = 32;

}  // namespace

/// A lamp's map is Lambert's equal-area projection of the directions from it, which is bounded.
template <bool kLamp>
Vec3f ShadowEdges::place(float x, float y, float z) const {
  const auto along = [&](int k) {
    return to_light_(k, 0) * x + to_light_(k, 1) * y + to_light_(k, 2) * z + to_light_(k, 3);
  };
  if constexpr (!kLamp) return {along(0) * scale_, along(1) * scale_, along(2)};
  const float distance = std::sqrt(along(0) * along(0) + along(1) * along(1) + along(2) * along(2));
  const float scale = scale_ / std::sqrt(distance * (distance - along(2)));
  return {along(0) * scale, along(1) * scale, -distance};
}

Vec3f ShadowEdges::place(const Vec3f& point) const {
  return is_lamp_ ? place<true>(point.x(), point.y(), point.z())
                  : place<false>(point.x(), point.y(), point.z());
}

int ShadowEdges::cell_of(float at) const {
  const auto side = static_cast<float>(side_);
  return static_cast<int>(std::min(std::max(0.0F, at + side / 2), side - 1));
}

void ShadowEdges::cut(const Vec3f& a, const Vec3f& b, int halvings, std::vector<Piece>& out) const {
  const Vec3f from = place(a);
  const Vec3f to = place(b);
  const float longest = is_lamp_ ? 0.25F : 1;
  if ((to - from).head<2>().squaredNorm() <= longest * longest) {
    // Under a lamp, the middle of a piece may be a little nearer than its ends.
    const float top = std::max({from.z(), to.z(), is_lamp_ ? place((a + b) / 2).z() : -kFar});
    out.push_back({from.head<2>(), to.head<2>(), top + 16 * kRounding * (1 + std::abs(top))});
  } else if (halvings > 0 && (from.allFinite() || to.allFinite())) {
    cut(a, (a + b) / 2, halvings - 1, out);
    cut((a + b) / 2, b, halvings - 1, out);
  }
}

ShadowEdges::ShadowEdges(const World& world, const Vec4f& light, float pixel)
    : is_lamp_(light.w() != 0),
      side_(static_cast<int>(std::clamp(2 / (kCellPixels * pixel), 1.0F, kMostCells))) {
  const Vec3f position = light.head<3>();
  const float distance = position.norm();
  const Vec3f axis = distance > 1e-3F ? Vec3f(position / distance) : Vec3f::UnitY();
  const Vec3f across = axis.unitOrthogonal();
  to_light_.linear() << across.transpose(), axis.cross(across).transpose(), axis.transpose();
  to_light_.translation() = -light.w() * (to_light_.linear() * position);
  // The radius of the unit ball on the map.
  const float half_angle =
      distance > 1 ? std::asin(1 / distance) / 2 : std::numbers::pi_v<float> / 2;
  const float radius = is_lamp_ ? std::numbers::sqrt2_v<float> * std::sin(half_angle) : 1;
  scale_ = static_cast<float>(side_) / (2 * radius);

  const auto cut_all = [&](const Object& object, std::span<const HalfEdge> edges, auto& found) {
    constexpr int kMostHalvings = 20;
    found.reserve(edges.size());
    for (const HalfEdge edge : edges) {
      const auto corner = [&](std::uint32_t k) -> Vec3f {
        return object.to_unit * object.mesh->corner(edge / 3, static_cast<int>((edge + k) % 3));
      };
      const Vec3f a = corner(0);
      const Vec3f b = corner(1);
      const bool left = (b - a).cross(corner(2) - a).dot(position - light.w() * a) > 0;
      cut(left ? a : b, left ? b : a, kMostHalvings, found);
    }
  };
  const auto objects = world.objects();
  std::vector<Piece> all;
  collect(objects.size(), objects.size() / 256 + 1, all, [&](auto first, auto last, auto& some) {
    for (const Object& object : objects.subspan(first, last - first)) {
      const Vec3f local = object.from_unit.matrix() * light;
      std::vector<HalfEdge> edges;
      find_silhouettes(*object.mesh, {local.x(), local.y(), local.z(), light.w()}, edges);
      collect(edges.size(), 1024, some, [&](std::size_t begin, std::size_t end, auto& found) {
        cut_all(object, std::span(edges).subspan(begin, end - begin), found);
      });
    }
  });

  const auto cell = [this](const Piece& piece) {
    const Vec2f middle = (piece.from + piece.to) / 2;
    return cell_of(middle.y()) * side_ + cell_of(middle.x());
  };
  starts_.resize(static_cast<std::size_t>(side_) * side_ + 2);
  for (const Piece& piece : all) ++starts_[cell(piece) + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  pieces_.resize(all.size());
  for (const Piece& piece : all) pieces_[starts_[cell(piece) + 1]++] = piece;
}

/// A tile's points on the light's map, with a border that continues their surface. Those that are
/// not wanted are NaN, which no box holds and no piece touches.
class ShadowEdges::Sheet {
 public:
  template <bool kLamp>
  void fill(const ShadowEdges& edges, std::span<const Plane<float>, 3> points,
            const PixelMask& wanted) {
    const float widest = edges.scale_ * edges.scale_ * (1 - kWidestCosine);
    for (int y = 0; y < kTileHeight; ++y) {
      for (int left = 0; left < kTileWidth; left += kBundle) {
        const int pixel = y * kTileWidth + left;
        const unsigned bits = wanted.bits(pixel, kBundle);
        std::array<Lanes<float>, 3> placed;
#pragma GCC unroll 1
        for (int i = 0; i < kBundle; ++i) {
          const Vec3f p =
              edges.place<kLamp>(points[0][pixel + i], points[1][pixel + i], points[2][pixel + i]);
          const float reach = kLamp ? p.x() * p.x() + p.y() * p.y() : 0;
          const float blank = (bits & kLaneBits[i]) != 0 ? reach : kFar;
          // With a choice of values here, the compiler would make a branch and not vectorise.
          const float spoil = blank < widest ? 0 : kNowhere;
          for (int k = 0; k < 3; ++k) placed[k][i] = p[k] + spoil;
        }
        for (int k = 0; k < 3; ++k) std::ranges::copy(placed[k], row(k, y) + left);
      }
    }
    for (int k = 0; k < 3; ++k) {
      for (int x = 0; x < kTileWidth; ++x) {
        row(k, -1)[x] = 2 * row(k, 0)[x] - row(k, 1)[x];
        row(k, kTileHeight)[x] = 2 * row(k, kTileHeight - 1)[x] - row(k, kTileHeight - 2)[x];
      }
      for (int y = 0; y < kTileHeight; ++y) {
        float* at = row(k, y);
        at[-1] = 2 * at[0] - at[1];
        at[kTileWidth] = 2 * at[kTileWidth - 1] - at[kTileWidth - 2];
      }
      bound(k);
    }
  }

  Eigen::AlignedBox2f box() const {
    return {Vec2f(std::ranges::min(low_[0]), std::ranges::min(low_[1])),
            Vec2f(std::ranges::max(high_[0]), std::ranges::max(high_[1]))};
  }
  float lowest() const { return std::ranges::min(low_[2]); }

  /// Marks the pixels that a piece passes over, or beside. `slack` is how far it may be out.
  void mark(const Piece& piece, float slack) {
    const Vec2f low = piece.from.cwiseMin(piece.to).array() - slack;
    const Vec2f high = piece.from.cwiseMax(piece.to).array() + slack;
    for (int first = 0; first < kPatches; first += kBundle) {
      const unsigned near = lane_mask([&](int lane) {
        const int i = first + lane;
        return std::min(std::min(std::min(high.x() - low_[0][i], high_[0][i] - low.x()),
                                 std::min(high.y() - low_[1][i], high_[1][i] - low.y())),
                        piece.top - low_[2][i]) >= 0;
      });
      each_bit(near, [&](int lane) { mark_patch(piece, slack, first + lane); });
    }
  }

  Overhead overhead() const {
    Overhead found;
    for (int y = 0; y < kTileHeight; ++y) {
      const std::uint64_t placed = row_mask([&](int x) { return !std::isnan(row(0, y)[x]); });
      const auto with = [&](int bits) {
        const int* marks = &marks_[y * kTileWidth];
        return placed & row_mask([&](int x) { return (marks[x] & bits) == bits; });
      };
      found.touched.rows[y] = marked_ ? with(kTouched) : 0;
      found.enclosed.rows[y] = found.touched.rows[y] != 0 ? with(kLeft | kRight) : 0;
      found.clear.rows[y] = placed & ~found.touched.rows[y];
    }
    return found;
  }

 private:
  static constexpr int kMargin = 8;
  static constexpr int kPitch = kTileWidth + kMargin;

  float* row(int axis, int y) { return &values_[axis][(y + 1) * kPitch + kMargin]; }
  const float* row(int axis, int y) const { return &values_[axis][(y + 1) * kPitch + kMargin]; }

  /// Finds each patch's extent along an axis, with its neighbouring pixels.
  void bound(int axis) {
    for (int top = 0; top < kTileHeight; top += kPatchHeight) {
      std::array<float, kTileWidth> low;
      std::array<float, kTileWidth> high;
      for (int x = 0; x < kTileWidth; ++x) {
        float least = kFar;
        float most = -kFar;
        const auto take = [&](float value) {
          least = std::min(least, value);
          most = std::max(most, value);
        };
        take(row(axis, top - 1)[x]);
        take(row(axis, top + kPatchHeight)[x]);
        for (int y = top; y < top + kPatchHeight; ++y) {
          take(row(axis, y)[x - 1]);
          take(row(axis, y)[x + 1]);
        }
        low[x] = least;
        high[x] = most;
      }
      for (int k = 0; k < kPatchesAcross; ++k) {
        using Columns = Eigen::Array<float, kPatchWidth, 1>;
        const int patch = top / kPatchHeight * kPatchesAcross + k;
        low_[axis][patch] = Columns::Map(&low[k * kPatchWidth]).minCoeff();
        high_[axis][patch] = Columns::Map(&high[k * kPatchWidth]).maxCoeff();
      }
    }
  }

  void mark_patch(const Piece& piece, float slack, int patch) {
    if (!std::exchange(marked_, true)) marks_.fill(0);
    const Vec2f from = piece.from;
    const float length = (piece.to - from).norm();
    const Vec2f way = length > 0 ? Vec2f((piece.to - from) / length) : Vec2f::UnitX();
    const float top = piece.top;
    const auto code = [&](int x, int y) {
      const float dx = row(0, y)[x] - from.x();
      const float dy = row(1, y)[x] - from.y();
      const float side = way.x() * dy - way.y() * dx;
      const float along = way.x() * dx + way.y() * dy;
      return (side <= slack ? 0 : kLeft) | (side >= -slack ? 0 : kRight) |
             (along >= -slack ? 0 : kBefore) | (along <= length + slack ? 0 : kAfter) |
             (row(2, y)[x] <= top ? 0 : kAbove);
    };
    const int left = patch % kPatchesAcross * kPatchWidth;
    const int first = patch / kPatchesAcross * kPatchHeight;
    std::array<std::array<int, kPatchWidth>, kPatchHeight + 2> codes;
    for (int y = 0; y < kPatchHeight + 2; ++y) {
#pragma GCC unroll 1
      for (int i = 0; i < kPatchWidth; ++i) codes[y][i] = code(left + i, first + y - 1);
    }
    for (int y = 0; y < kPatchHeight; ++y) {
      int* marks = &marks_[(first + y) * kTileWidth + left];
#pragma GCC unroll 1
      for (int i = 0; i < kPatchWidth; ++i) {
        const int own = codes[y + 1][i];
        const int apart = std::min(
            std::min(own & code(left + i - 1, first + y), own & code(left + i + 1, first + y)),
            std::min(own & codes[y][i], own & codes[y + 2][i]));
        marks[i] |= apart == 0 ? kTouched | own : 0;
      }
    }
  }

  alignas(64) std::array<std::array<float, kPitch*(kTileHeight + 2) + kMargin>, 3> values_;
  std::array<std::array<float, kPatches>, 3> low_;
  std::array<std::array<float, kPatches>, 3> high_;
  Plane<int> marks_;
  bool marked_ = false;
};

ShadowEdges::Overhead ShadowEdges::over(std::span<const Plane<float>, 3> points,
                                        const PixelMask& wanted) const {
  if (!wanted.any()) return {};
  return vectorised([&] {
    Sheet sheet;
    is_lamp_ ? sheet.fill<true>(*this, points, wanted) : sheet.fill<false>(*this, points, wanted);
    constexpr float kReach = 0.6F;  // Of a piece from its middle, in cells.
    const Eigen::AlignedBox2f box = sheet.box();
    const float lowest = sheet.lowest();
    const int left = cell_of(box.min().x() - kReach);
    const int right = cell_of(box.max().x() + kReach);
    for (int y = cell_of(box.min().y() - kReach); y <= cell_of(box.max().y() + kReach); ++y) {
      for (std::uint32_t i = starts_[y * side_ + left]; i < starts_[y * side_ + right + 1]; ++i) {
        const Piece& piece = pieces_[i];
        if (piece.top < lowest) continue;
        const float bend = is_lamp_ ? kBend * (piece.to - piece.from).squaredNorm() / scale_ : 0;
        sheet.mark(piece, kRounding * scale_ + bend);
      }
    }
    return sheet.overhead();
  });
}

}  // namespace inkcast
