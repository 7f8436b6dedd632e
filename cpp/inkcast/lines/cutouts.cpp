#include "inkcast/lines/cutouts.h"

#include <algorithm>
#include <cmath>

#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

constexpr int kHalvings = 10;

/// Whether there is surface at a point. Glass counts, since it has edges to draw.
bool present(const World& world, const Object& object, std::uint32_t face, const Vec2f& at) {
  const std::uint32_t index = object.mesh->material_of(face);
  const Material& material = object.mesh->materials[index];
  const float full = material.alpha_mode == AlphaMode::Blend ? material.color[3] : 1;
  return world.alpha(object.first_draw + index, face, at.x(), at.y()) > full / 2;
}

/// Where `test` changes between a point where it holds and one where it does not.
template <class Point, class Test>
Point bisect(Point holds, Point fails, const Test& test) {
  for (int i = 0; i < kHalvings; ++i) {
    const Point middle = (holds + fails) / 2;
    (test(middle) ? holds : fails) = middle;
  }
  return holds;
}

/// The texels along a face's longest side, or 1 where only its corners' colours can cut it.
float texels_across(const Part& part, std::uint32_t face) {
  const Mesh& mesh = *part.mesh;
  const Map* map = part.color_map;
  const Attribute* uvs = part.uvs;
  if (uvs == nullptr) return 1;
  const Texture::Level& level = map->texture->levels()[0];
  const auto& m = map->transform;
  float longest = 1;
  for (int i = 0; i < 3; ++i) {
    const Vec2f side = Vec2f(mesh.at(*uvs, face, i)) - Vec2f(mesh.at(*uvs, face, (i + 1) % 3));
    longest = std::max(longest, std::hypot(level.width * (m[0] * side.x() + m[1] * side.y()),
                                           level.height * (m[3] * side.x() + m[4] * side.y())));
  }
  return longest;
}

/// Marches over a face divided into `steps` squared triangles.
void trace_face(const World& world, const Object& object, std::uint32_t face, int steps,
                std::vector<CutoutBorders::Piece>& out) {
  using Node = Eigen::Vector2i;
  const auto place = [steps](const Node& node) { return Vec2f(node.cast<float>() / steps); };
  const auto test = [&](const Vec2f& at) { return present(world, object, face, at); };
  std::vector<std::uint8_t> grid(static_cast<std::size_t>(steps + 1) * (steps + 1));
  const auto solid = [&](const Node& node) -> std::uint8_t& {
    return grid[node.y() * (steps + 1) + node.x()];
  };
  for (int y = 0; y <= steps; ++y) {
    for (int x = 0; x + y <= steps; ++x) solid({x, y}) = test(place({x, y})) ? 1 : 0;
  }
  const auto march = [&](const std::array<Node, 3>& cell) {
    CutoutBorders::Piece piece{{}, face};
    int found = 0;
    for (int i = 0; i < 3; ++i) {
      const Node& a = cell[i];
      const Node& b = cell[(i + 1) % 3];
      if (solid(a) == solid(b)) continue;
      piece.ends[found++] =
          solid(a) != 0 ? bisect(place(a), place(b), test) : bisect(place(b), place(a), test);
    }
    if (found == 2) out.push_back(piece);
  };
  for (int y = 0; y < steps; ++y) {
    for (int x = 0; x + y < steps; ++x) {
      march({Node(x, y), Node(x + 1, y), Node(x, y + 1)});
      if (x + y + 1 < steps) march({Node(x + 1, y), Node(x + 1, y + 1), Node(x, y + 1)});
    }
  }
}

void trim(const World& world, const Lens& lens, const Shape& shape, const Segment& segment,
          Segments& out) {
  const auto test = [&](float share) {
    return present(world, *shape.object, segment.face,
                   shape.locate(segment.face, segment.at(share)));
  };
  const auto keep = [&](float from, float to) { out.push_back(segment.part(from, to)); };
  const float pixels =
      (lens.project(segment.ends[0]) - lens.project(segment.ends[1])).head<2>().norm();
  const int steps = 1 + static_cast<int>(pixels);
  bool inside = test(0);
  float start = 0;
  for (int i = 1; i <= steps; ++i) {
    const float before = static_cast<float>(i - 1) / static_cast<float>(steps);
    const float here = static_cast<float>(i) / static_cast<float>(steps);
    if (test(here) == inside) continue;
    if (inside) keep(start, bisect(before, here, test));
    if (!inside) start = bisect(here, before, test);
    inside = !inside;
  }
  if (inside) keep(start, 1);
}

}  // namespace

CutoutBorders::CutoutBorders(const World& world) : of_part_(world.parts().size()) {
  constexpr float kMostSteps = 512;
  constexpr double kMostSamples = 1 << 23;  // For each part.
  for (std::size_t index = 0; index < of_part_.size(); ++index) {
    const Part& part = world.parts()[index];
    if (part.material->alpha_mode == AlphaMode::Opaque) continue;
    const Mesh& mesh = *part.mesh;
    std::vector<std::pair<std::uint32_t, float>> faces;
    double samples = 0;
    for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
      if (&mesh.materials[mesh.material_of(face)] != part.material) continue;
      const float steps = std::min(kMostSteps, texels_across(part, face));
      faces.emplace_back(face, steps);
      samples += steps * steps / 2;
    }
    const double thinning = std::min(1.0, std::sqrt(kMostSamples / samples));
    collect(faces.size(), 16, of_part_[index],
            [&](std::size_t begin, std::size_t end, auto& found) {
              for (std::size_t i = begin; i < end; ++i) {
                trace_face(world, world.objects()[part.first_object], faces[i].first,
                           static_cast<int>(std::ceil(faces[i].second * thinning)), found);
              }
            });
  }
}

void CutoutBorders::place(const World& world, const Shape& shape, Segments& out) const {
  for (std::size_t index = 0; index < shape.object->mesh->materials.size(); ++index) {
    for (const Piece& piece : of_part_[world.draws()[shape.object->first_draw + index].part]) {
      if (!shape.topology->live(piece.face) || shape.culled(piece.face)) continue;
      const Face& corners = shape.mesh->faces[piece.face];
      const Vec3f origin = shape.unit(corners[0]);
      const auto point = [&](const Vec2f& at) {
        return Vec3f(origin + at.x() * (shape.unit(corners[1]) - origin) +
                     at.y() * (shape.unit(corners[2]) - origin));
      };
      out.push_back({{point(piece.ends[0]), point(piece.ends[1])},
                     shape.normal_to_eye(piece.face),
                     shape.id,
                     piece.face,
                     LineKind::Border});
      out.back().stance = stance_of(shape.facing(piece.face), shape.facing(piece.face));
    }
  }
}

void trim_cutouts(const World& world, const Lens& lens, std::span<const Shape> shapes,
                  Segments& segments) {
  Segments kept;
  collect(segments.size(), 256, kept, [&](std::size_t begin, std::size_t end, Segments& found) {
    for (std::size_t i = begin; i < end; ++i) {
      const Shape& shape = shapes[segments[i].object];
      if (shape.material(segments[i].face).alpha_mode == AlphaMode::Opaque) {
        found.push_back(segments[i]);
      } else {
        trim(world, lens, shape, segments[i], found);
      }
    }
  });
  segments = std::move(kept);
}

}  // namespace inkcast
