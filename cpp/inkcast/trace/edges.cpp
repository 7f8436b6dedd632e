#include "inkcast/trace/edges.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inkcast/scene/collect.h"
#include "inkcast/scene/silhouettes.h"

namespace inkcast {
namespace {

/// (u, v) at a face's corner; 3 is corner 0 again.
Vec2f corner_uv(std::uint32_t k) { return {k == 1 ? 1.0F : 0.0F, k == 2 ? 1.0F : 0.0F}; }

void project(const World& world, const Lens& lens, const Object& object,
             std::span<const HalfEdge> edges, Buffer<PictureEdge>& out) {
  const Mesh& mesh = *object.mesh;
  const Vec3f* placed = world.part_of(object.first_draw).unit_positions;
  const float handedness = lens.to_picture.linear().determinant() > 0 ? 1 : -1;
  collect(edges.size(), 1024, out, [&](std::size_t begin, std::size_t end, auto& found) {
    found.reserve(end - begin);
    for (const HalfEdge edge : edges.subspan(begin, end - begin)) {
      const std::uint32_t face = edge / 3;
      const auto corner = [&](std::uint32_t k) -> Vec3f {
        const std::uint32_t vertex = mesh.faces[face][(edge + k) % 3];
        return placed != nullptr ? placed[vertex] : object.to_unit * mesh.positions[vertex];
      };
      const Vec3f a = corner(0);
      const Vec3f b = corner(1);
      const Vec2f kept = lens.clip(a, b, kMaxOutlineWidth);
      if (kept.x() >= kept.y()) continue;
      PictureEdge made;
      for (const int k : {0, 1}) {
        const Vec3f seen = lens.project(a + kept[k] * (b - a));
        const Vec2f uv = (1 - kept[k]) * corner_uv(edge % 3) + kept[k] * corner_uv(edge % 3 + 1);
        made.ends[k] = seen.head<2>();
        made.hits[k] = {seen.z(), uv.x(), uv.y(), face, object.first_draw + mesh.material_of(face)};
      }
      const Vec3f sight = lens.orthographic ? Vec3f(lens.axes.col(2)) : Vec3f(a - lens.eye);
      made.outside = (b - a).cross(corner(2) - a).dot(sight) > 0 ? -handedness : handedness;
      if (made.ends[0].allFinite() && made.ends[1].allFinite()) found.push_back(made);
    }
  });
}

/// `edges_of(object, scratch)` gives the half-edges to project.
template <class EdgesOf>
Buffer<PictureEdge> project_all(const World& world, const Lens& lens, const EdgesOf& edges_of) {
  Buffer<PictureEdge> all;
  const auto objects = world.objects();
  collect(objects.size(), objects.size() / 256 + 1, all,
          [&](std::size_t begin, std::size_t end, auto& found) {
            std::vector<HalfEdge> scratch;
            for (const Object& object : objects.subspan(begin, end - begin)) {
              scratch.clear();
              if (in_view(lens, kMaxOutlineWidth, object))
                project(world, lens, object, edges_of(object, scratch), found);
            }
          });
  return all;
}

}  // namespace

bool in_view(const Lens& lens, float margin, const Object& object) {
  const Box3f box = object.mesh->bounds();
  const Affine3f to_picture = lens.to_picture * object.to_unit;
  const float reach = margin + 1;
  Eigen::Array<float, 6, 1> inside = Eigen::Array<float, 6, 1>::Constant(-1);
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3f h = to_picture * box.corner(static_cast<Box3f::CornerType>(corner));
    const float w = lens.orthographic ? 1 : h.z();
    inside = inside.max(Eigen::Array<float, 6, 1>(
        h.x() + reach * w, (static_cast<float>(lens.width) + reach) * w - h.x(), h.y() + reach * w,
        (static_cast<float>(lens.height) + reach) * w - h.y(), h.z() - lens.near,
        lens.far - h.z()));
  }
  return !(inside < 0).any();
}

Hit PictureEdge::hit_at(float along, bool orthographic) const {
  const auto& [a, b] = hits;
  const float t =
      orthographic ? along : along * a.depth / (along * a.depth + (1 - along) * b.depth);
  Hit between = t < 0.5F ? a : b;
  between.depth = a.depth + t * (b.depth - a.depth);
  if (a.face == b.face && a.tag == b.tag) {
    between.u = a.u + t * (b.u - a.u);
    between.v = a.v + t * (b.v - a.v);
  }
  return between;
}

Buffer<PictureEdge> project_silhouettes(const World& world, const Lens& lens) {
  return project_all(world, lens, [&](const Object& object, std::vector<HalfEdge>& found) {
    const Vec4f eye = lens.homogeneous_eye();
    const Vec3f local = object.from_unit.matrix() * eye;
    find_silhouettes(*object.mesh, {local.x(), local.y(), local.z(), eye.w()}, found);
    return std::span<const HalfEdge>(found);
  });
}

Buffer<PictureEdge> project_seams(const World& world, const Lens& lens) {
  return project_all(world, lens, [](const Object& object, std::vector<HalfEdge>& /*unused*/) {
    return std::span(object.mesh->derived<ShadingSeams>().edges);
  });
}

EdgeBins::EdgeBins(const TileGrid& grid, std::span<const PictureEdge> edges,
                   std::span<const float> reach)
    : starts_(grid.count() + 2) {
  const Vec2f last(static_cast<float>(grid.width - 1), static_cast<float>(grid.height - 1));
  const auto each_pair = [&](const auto& visit) {
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const auto& [a, b] = edges[i].ends;
      const Vec2f margin = Vec2f::Constant(reach.empty() ? 1 : 1 + reach[i]);
      const Vec2f low = (a.cwiseMin(b) - margin).cwiseMax(0);
      const Vec2f high = (a.cwiseMax(b) + margin).cwiseMin(last);
      if (low.x() > high.x() || low.y() > high.y()) continue;
      const int left = static_cast<int>(low.x()) / kTileWidth;
      const int right = static_cast<int>(high.x()) / kTileWidth;
      for (int y = static_cast<int>(low.y()) / kTileHeight;
           y <= static_cast<int>(high.y()) / kTileHeight; ++y) {
        for (int x = left; x <= right; ++x) visit(y * grid.columns + x, i);
      }
    }
  };
  each_pair([&](std::size_t tile, std::size_t /*edge*/) { ++starts_[tile + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  each_pair([&](std::size_t tile, std::size_t edge) { members_[starts_[tile + 1]++] = edge; });
}

}  // namespace inkcast
