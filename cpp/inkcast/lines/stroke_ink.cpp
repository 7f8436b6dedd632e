#include "inkcast/lines/stroke_ink.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "inkcast/lines/shape.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

constexpr float kStep = 3;  // Pixels, over which a taper is taken to be straight.

PictureEdge picture_edge(const World& world, const Lens& lens, const Shape& shape,
                         const StrokePoint& from, const StrokePoint& to) {
  const std::uint32_t face = from.face;
  const std::uint32_t draw = shape.object->first_draw + shape.object->mesh->material_of(face);
  const auto hit = [&](const StrokePoint& point) {
    const Vec2f at = shape.locate(face, point.unit);
    return Hit{point.depth, at.x(), at.y(), face, draw};
  };
  PictureEdge edge{{from.picture, to.picture}, {hit(from), hit(to)}};
  // A cut-out's border crosses its face, which so says nothing of sides.
  if (!world.part_of(draw).opaque) return edge;
  const Face& corners = shape.mesh->faces[face];
  const Vec3f inward =
      (shape.unit(corners[0]) + shape.unit(corners[1]) + shape.unit(corners[2])) / 3 - from.unit;
  const Vec3f change = lens.to_picture.linear() * inward;
  const Vec2f step = change.head<2>() - (lens.orthographic ? 0 : change.z()) * from.picture;
  const Vec2f span = to.picture - from.picture;
  edge.outside = span.x() * step.y() > span.y() * step.x() ? -1 : 1;
  return edge;
}

struct Ribbon {
  PictureEdge edge;
  std::array<float, 2> scales;
};

void add_stroke(const World& world, const Lens& lens, const Stroke& stroke,
                std::span<const StrokePoint> points, float taper, std::vector<Ribbon>& out) {
  const Shape shape(world, stroke.object, lens.homogeneous_eye());
  float length = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    length += (points[i].picture - points[i - 1].picture).norm();
  const bool tapers = taper > 0 && !stroke.closed;
  float along = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const PictureEdge edge = picture_edge(world, lens, shape, points[i - 1], points[i]);
    const float pixels = (edge.ends[1] - edge.ends[0]).norm();
    const auto scale_at = [&](float share) {
      const float strength = std::lerp(points[i - 1].strength, points[i].strength, share);
      const float inset = std::min(along + share * pixels, length - along - share * pixels);
      const float fullness =
          tapers ? std::sin(std::numbers::pi_v<float> / 2 * std::clamp(inset / taper, 0.0F, 1.0F))
                 : 1;
      return std::lerp(0.4F, 1.0F, strength) * std::lerp(0.15F, 1.0F, fullness);
    };
    const int parts = tapers ? 1 + static_cast<int>(pixels / kStep) : 1;
    for (int part = 0; part < parts; ++part) {
      const float from = static_cast<float>(part) / static_cast<float>(parts);
      const float to = static_cast<float>(part + 1) / static_cast<float>(parts);
      out.push_back({{{edge.place_at(from), edge.place_at(to)},
                      {edge.hit_at(from, lens.orthographic), edge.hit_at(to, lens.orthographic)},
                      edge.outside},
                     {scale_at(from), scale_at(to)}});
    }
    along += pixels;
  }
}

}  // namespace

Ribbons stroke_ribbons(const View& view, LineOptions options, float taper,
                       const std::function<bool(std::uint32_t)>& wanted) {
  const World& world = view.world();
  options.margin = kMaxOutlineWidth;
  const Strokes found = find_lines(world, view.lens(), options);
  std::vector<Ribbon> all;
  collect(found.strokes.size(), 64, all, [&](std::size_t begin, std::size_t end, auto& some) {
    for (const Stroke& stroke : std::span(found.strokes).subspan(begin, end - begin)) {
      add_stroke(world, view.lens(), stroke,
                 std::span(found.points).subspan(stroke.first, stroke.end - stroke.first), taper,
                 some);
    }
  });
  Ribbons ribbons;
  ribbons.rule = InkRule::Over;
  for (const auto& [edge, scales] : all) {
    const std::uint32_t draw = edge.hits[0].draw();
    if (!wanted(draw)) continue;
    const Material& material = *world.part_of(draw).material;
    ribbons.edges.push_back(edge);
    ribbons.scales.push_back(scales);
    ribbons.opacities.push_back(material.alpha_mode == AlphaMode::Blend ? material.color[3] : 1);
  }
  return ribbons;
}

}  // namespace inkcast
