#include "inkcast/lines/ink_methods.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/error.h"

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

Ribbons image(const InkRequest& request) {
  const Jumps jumps{.depth = setting(request, "depth"),
                    .angle = setting(request, "angle"),
                    .objects = setting(request, "objects") != 0,
                    .materials = setting(request, "materials") != 0};
  Ribbons ribbons;
  ribbons.rule = InkRule::Over;
  for (const PictureEdge& edge :
       find_image_edges(request.view, request.pass, request.normals(), jumps, request.wanted)) {
    add(ribbons, request.view.world(), edge, edge.hits[0]);
  }
  return ribbons;
}

}  // namespace

Ribbons find_ribbons(const std::string& method, const InkRequest& request) {
  if (method == "hull") return hull(request);
  if (method == "image") return image(request);
  fail("there is no outline method '", method, "'");
}

}  // namespace inkcast
