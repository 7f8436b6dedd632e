#include "inkcast/lines/ink_methods.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/lines/stroke_ink.h"
#include "inkcast/lines/thin_parts.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// The length in pixels of the pieces into which an edge is cut where alpha varies along it.
constexpr float kPiece = 2;
/// The gap behind a cut-out's border, in pixel widths, that gives it an outline.
constexpr float kCutOutGap = 3;

float setting(const InkRequest& request, const std::string& name) {
  const auto found = request.settings.find(name);
  if (found == request.settings.end()) fail("the outline lacks its setting '", name, "'");
  return found->second;
}

void add(Ribbons& ribbons, const World& world, const PictureEdge& edge, const Hit& middle) {
  const float alpha = world.alpha(middle.draw(), middle.face, middle.u, middle.v);
  if (alpha <= 0) return;
  ribbons.edges.push_back(edge);
  ribbons.opacities.push_back(alpha);
}

/// Of a shell pushed out from the surface, only the skirt around the silhouettes can show. Drawing
/// just that keeps the width even at corners, where pushing out vertices would pinch it.
Ribbons hull(const InkRequest& request) {
  const World& world = request.view.world();
  const bool orthographic = request.view.lens().orthographic;
  Ribbons ribbons;
  ribbons.edges.reserve(request.view.silhouettes().size());
  for (const PictureEdge& edge : request.view.silhouettes()) {
    const std::uint32_t draw = edge.hits[0].draw();
    if (!request.wanted(draw)) continue;
    if (world.part_of(draw).opaque) {
      add(ribbons, world, edge, edge.hits[0]);
      continue;
    }
    const int pieces = 1 + static_cast<int>((edge.ends[1] - edge.ends[0]).norm() / kPiece);
    const float step = 1 / static_cast<float>(pieces);
    for (int k = 0; k < pieces; ++k) {
      const float from = static_cast<float>(k) * step;
      add(ribbons, world,
          {{edge.place_at(from), edge.place_at(from + step)},
           {edge.hit_at(from, orthographic), edge.hit_at(from + step, orthographic)},
           edge.outside},
          edge.hit_at(from + step / 2, orthographic));
    }
  }

  // A cut-out ends where no edge of its mesh does.
  const auto is_cut_out = [&](std::uint32_t draw) {
    const Part& part = world.part_of(draw);
    return !part.opaque && (part.color_map != nullptr || part.colors != nullptr) &&
           request.wanted(draw);
  };
  bool any = false;
  for (std::uint32_t draw = 0; draw < world.draws().size() && !any; ++draw) any = is_cut_out(draw);
  if (!any) return ribbons;
  for (const PictureEdge& edge : find_image_edges(request.view, request.pass, request.normals(),
                                                  {.depth = kCutOutGap}, is_cut_out)) {
    add(ribbons, world, edge, edge.hits[0]);
  }
  return ribbons;
}

Ribbons stencil(const InkRequest& request) {
  Ribbons ribbons = hull(request);
  ribbons.mask = setting(request, "whole") != 0 ? InkMask::Background : InkMask::OffItsObject;
  return ribbons;
}

Buffer<PictureEdge> image_edges(const InkRequest& request) {
  const Jumps jumps{.depth = setting(request, "depth"),
                    .angle = setting(request, "angle"),
                    .objects = setting(request, "objects") != 0,
                    .materials = setting(request, "materials") != 0};
  return find_image_edges(request.view, request.pass, request.normals(), jumps, request.wanted);
}

Ribbons image(const InkRequest& request) {
  Ribbons ribbons;
  ribbons.rule = InkRule::Over;
  for (const PictureEdge& edge : image_edges(request))
    add(ribbons, request.view.world(), edge, edge.hits[0]);
  return ribbons;
}

/// A back face that is moved towards the eye shows in a band inside its silhouette. With no bias
/// given, each is moved just so far that the band has the width wanted (Raskar and Cohen 1999).
Ribbons zbias(const InkRequest& request) {
  const float bias = setting(request, "bias");
  if (bias >= 0) return find_thin_parts(request.view, request.pass, bias, request.wanted);
  LineOptions options = default_line_options(request.view.lens());
  for (const LineKind kind : {LineKind::Silhouette, LineKind::Border})
    options.kinds[static_cast<std::size_t>(kind)] = true;
  Ribbons ribbons = stroke_ribbons(request.view, options, 0, request.wanted);
  ribbons.rule = InkRule::Inside;
  ribbons.mask = InkMask::OnItsObject;
  return ribbons;
}

Ribbons edges(const InkRequest& request) {
  LineOptions options = default_line_options(request.view.lens());
  for (std::size_t kind = 0; kind < kLineKindNames.size(); ++kind) {
    // A kind that is wanted has a setting, which is its threshold.
    const auto found = request.settings.find("kind." + std::string(kLineKindNames[kind]));
    options.kinds[kind] = found != request.settings.end();
    if (options.kinds[kind]) options.thresholds[kind] = found->second;
  }
  options.crease_angle = setting(request, "crease_angle");
  options.smoothing = static_cast<int>(setting(request, "smoothing"));
  options.light = request.light;
  return stroke_ribbons(request.view, options, setting(request, "taper"), request.wanted);
}

/// Some edges, laid out to find quickly whether one runs through a place.
class Inked {
 public:
  void assign(std::span<const PictureEdge> edges, std::span<const std::uint32_t> indices) {
    groups_.resize((indices.size() + kBundle - 1) / kBundle);
    for (std::size_t i = 0; i < groups_.size() * kBundle; ++i) {
      const auto& [from, to] = edges[indices[std::min(i, indices.size() - 1)]].ends;
      Group& group = groups_[i / kBundle];
      for (const int axis : {0, 1}) {
        group.from[axis][i % kBundle] = from[axis];
        group.span[axis][i % kBundle] = to[axis] - from[axis];
      }
      group.scale[i % kBundle] = 1 / std::max((to - from).squaredNorm(), 1e-12F);
    }
  }

  bool within(float reach, const Vec2f& place) const {
    return vectorised([&] {
      return std::ranges::any_of(groups_, [&](const Group& group) {
        return 0 != lane_mask([&](int i) {
                 const float x = place.x() - group.from[0][i];
                 const float y = place.y() - group.from[1][i];
                 const float along = (x * group.span[0][i] + y * group.span[1][i]) * group.scale[i];
                 const float share = std::min(std::max(along, 0.0F), 1.0F);
                 const float dx = x - share * group.span[0][i];
                 const float dy = y - share * group.span[1][i];
                 return dx * dx + dy * dy < reach * reach;
               });
      });
    });
  }

 private:
  struct Group {
    std::array<Lanes<float>, 2> from;
    std::array<Lanes<float>, 2> span;
    Lanes<float> scale;
  };
  Buffer<Group> groups_;
};

/// The strokes, and those edges of the picture that no stroke runs along.
Ribbons hybrid(const InkRequest& request) {
  constexpr float kSameLine = 0.75F;  // In pixels.
  Ribbons ribbons = edges(request);
  const TileGrid& grid = request.view.grid();
  const EdgeBins bins(grid, ribbons.edges, std::vector(ribbons.edges.size(), kSameLine));
  const Buffer<PictureEdge> all = image_edges(request);
  Buffer<PictureEdge> others;
  collect(all.size(), 1024, others, [&](std::size_t begin, std::size_t end, auto& found) {
    Inked inked;
    std::size_t held = grid.count();
    for (const PictureEdge& edge : std::span(all).subspan(begin, end - begin)) {
      // The corner of its cell, so that the tile changes only as the list goes on to the next.
      const Vec2f corner = edge.place_at(0.5F) - request.pass.offset - Vec2f(0.5F, 0.5F);
      const std::size_t tile =
          grid.tile_at(std::clamp(static_cast<int>(corner.x()), 0, grid.width - 1),
                       std::clamp(static_cast<int>(corner.y()), 0, grid.height - 1));
      if (std::exchange(held, tile) != tile) inked.assign(ribbons.edges, bins.near(tile));
      if (!inked.within(kSameLine, edge.ends[0]) || !inked.within(kSameLine, edge.ends[1]))
        found.push_back(edge);
    }
  });
  for (const PictureEdge& edge : others) add(ribbons, request.view.world(), edge, edge.hits[0]);
  ribbons.scales.resize(ribbons.edges.size(), {1, 1});
  return ribbons;
}

}  // namespace

Ribbons find_ribbons(const std::string& method, const InkRequest& request) {
  if (method == "hull") return hull(request);
  if (method == "stencil") return stencil(request);
  if (method == "zbias") return zbias(request);
  if (method == "image") return image(request);
  if (method == "edges") return edges(request);
  if (method == "hybrid") return hybrid(request);
  fail("there is no outline method '", method, "'");
}

}  // namespace inkcast
