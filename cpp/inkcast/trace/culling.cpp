#include "inkcast/trace/culling.h"

#include <algorithm>
#include <cmath>

namespace inkcast {
namespace {

/// Cells along a mesh's longest side.
constexpr int kCells = 24;
/// An object smaller than this many pixels is not worth taking apart.
constexpr float kSmall = 128;

/// Boxes that together hold a mesh's triangles, far more tightly than one.
struct Patches {
  explicit Patches(const Mesh& mesh) : boxes(std::size_t{kCells} * kCells * kCells) {
    const float scale = (kCells - 0.5F) / std::max(mesh.bounds().sizes().maxCoeff(), 1e-30F);
    for (const Face& face : mesh.faces) {
      const Vec3f cell = (mesh.positions[face[0]] - mesh.bounds().min()) * scale;
      const Eigen::Vector3i at = cell.cast<int>().cwiseMax(0).cwiseMin(kCells - 1);
      Box3f& box = boxes[(at.z() * kCells + at.y()) * kCells + at.x()];
      for (const std::uint32_t vertex : face) box.extend(mesh.positions[vertex]);
    }
    std::erase_if(boxes, [](const Box3f& box) { return box.isEmpty(); });
    boxes.shrink_to_fit();
  }
  std::vector<Box3f> boxes;
};

/// Bounds the pictures of an object's boxes, by interval arithmetic about the picture's middle.
class BoxProjector {
 public:
  BoxProjector(const Lens& lens, const Object& object)
      : lens_(lens),
        middle_(static_cast<float>(lens.width) / 2, static_cast<float>(lens.height) / 2),
        transform_(lens.to_picture * object.to_unit) {
    for (const int axis : {0, 1}) {
      if (lens.orthographic) {
        transform_.translation()[axis] -= middle_[axis];
      } else {
        transform_.matrix().row(axis) -= middle_[axis] * transform_.matrix().row(2);
      }
    }
    spread_ = transform_.linear().cwiseAbs();
  }

  /// The part of the picture, with a pixel to spare.
  Eigen::AlignedBox2f operator()(const Box3f& box) const {
    const Eigen::AlignedBox2f picture(Vec2f::Zero(), 2 * middle_ - Vec2f::Constant(0.5F));
    const Vec3f centre = transform_ * box.center();
    const Vec3f half = spread_ * box.sizes() * 0.5001F;
    const Vec3f low = centre - half;
    const Vec3f high = centre + half;
    if (high.z() < lens_.near) return {};
    Vec2f from = low.head<2>();
    Vec2f to = high.head<2>();
    if (!lens_.orthographic) {
      if (low.z() < 1e-3F * high.z()) return picture;
      from = (from / low.z()).cwiseMin(from / high.z()).eval();
      to = (to / low.z()).cwiseMax(to / high.z()).eval();
    }
    return picture.intersection({from + middle_ - Vec2f::Ones(), to + middle_ + Vec2f::Ones()});
  }

 private:
  const Lens& lens_;
  Vec2f middle_;
  Affine3f transform_;
  Mat3f spread_;
};

void mark(const Eigen::AlignedBox2f& area, const TileGrid& grid,
          std::vector<std::uint64_t>& tiles) {
  if (!(area.min().array() <= area.max().array()).all()) return;
  constexpr int kBlocksDown = kTileHeight / kBlock;
  const Eigen::Vector2i first = area.min().cast<int>() / kBlock;
  const Eigen::Vector2i last = area.max().cast<int>() / kBlock;
  for (int column = first.x() / kBlocksAcross; column <= last.x() / kBlocksAcross; ++column) {
    const int from = std::max(first.x() - column * kBlocksAcross, 0);
    const int to = std::min(last.x() - column * kBlocksAcross + 1, kBlocksAcross);
    const std::uint64_t span = (1U << to) - (1U << from);
    for (int y = first.y(); y <= last.y(); ++y) {
      tiles[y / kBlocksDown * grid.columns + column] |= span << (y % kBlocksDown * kBlocksAcross);
    }
  }
}

}  // namespace

std::vector<std::uint64_t> blocks_in_reach(const World& world, const Lens& lens,
                                           const TileGrid& grid) {
  std::vector<std::uint64_t> tiles(grid.count());
  for (const Object& object : world.objects()) {
    const BoxProjector project(lens, object);
    const Eigen::AlignedBox2f whole = project(object.mesh->bounds());
    if (whole.isEmpty() || whole.sizes().maxCoeff() < kSmall) {
      mark(whole, grid, tiles);
      continue;
    }
    for (const Box3f& box : object.mesh->derived<Patches>().boxes) mark(project(box), grid, tiles);
  }
  return tiles;
}

}  // namespace inkcast
