#include "inkcast/lines/finder.h"

#include <algorithm>
#include <map>

#include "inkcast/core/parallel.h"
#include "inkcast/lines/contours.h"
#include "inkcast/lines/cutouts.h"
#include "inkcast/lines/edge_lines.h"
#include "inkcast/lines/feature_lines.h"
#include "inkcast/scene/silhouettes.h"
#include "inkcast/trace/edges.h"

namespace inkcast {
namespace {

/// Projected::covers for a silhouette: the side from which its normal points away.
std::int8_t covered_side(const Segment& segment, const Vec4f& eye, bool mirrored) {
  const Vec3f view = eye.head<3>() - eye.w() * segment.ends[0];
  return ((segment.ends[1] - segment.ends[0]).cross(segment.normal).dot(view) > 0) != mirrored ? 1
                                                                                               : -1;
}

/// Finds the lines of one shape.
class Finder {
 public:
  Finder(const World& world, const Lens& lens, const LinePlan& plan, const Shape& shape,
         Segments& lines, Outlines& outlines)
      : world_(world),
        lens_(lens),
        plan_(plan),
        shape_(shape),
        topology_(*shape.topology),
        lines_(lines),
        outlines_(outlines),
        drawn_(topology_.ring.size()) {}

  void find_all() {
    find_outlines();
    if (!world_.opaque()) find_cutouts();
    if (plan_.contours) find_smooth_outlines();
    if (plan_.wants(LineKind::Crease)) {
      const auto creases = creases_of(*shape_.mesh, plan_.crease_angle);
      for (const auto& [edge, network] : *creases) {
        const float pixel = lens_.pixel_size(lens_.depth(shape_.unit(topology_.tail(edge))));
        if (network * shape_.size >= plan_.shortest_network * pixel)
          draw_rest(edge, LineKind::Crease);
      }
    }
    if (plan_.wants(LineKind::Material)) {
      for (const HalfEdge edge : shape_.object->mesh->derived<MaterialEdges>().edges) {
        draw_rest(edge, LineKind::Material);
      }
    }
    find_surface_lines();
  }

 private:
  enum Role : std::uint8_t { kLine = 1, kPlainOutline = 2, kSmoothOutline = 4 };

  void add(Segment& segment, unsigned roles, Segments& lines, Outlines& outlines) const {
    Projected picture;  // NOLINT(*-member-init)
    if (!clip(lens_, plan_.margin, segment, picture)) return;
    segment.smooth = plan_.smooth || segment.kind == LineKind::Contour;
    // Silhouettes are noticed only as lines, where they make junctions.
    if (segment.corner >= 0 && (segment.smooth || !plan_.wants(LineKind::Silhouette)))
      segment.stance = Segment::kAlone;
    if ((roles & kLine) != 0) lines.push_back(segment);
    if ((roles & kPlainOutline) != 0 && !plan_.smooth) outlines[0].push_back(picture);
    if ((roles & kSmoothOutline) != 0 && plan_.contours) outlines[1].push_back(picture);
  }
  void add(Segment segment, unsigned roles) { add(segment, roles, lines_, outlines_); }

  /// Marks an edge as drawn. Says whether it was not before.
  bool claim(HalfEdge edge) {
    HalfEdge each = edge;
    do {
      if (drawn_[each]) return false;
      each = topology_.ring[each];
    } while (each != edge);
    drawn_[edge] = true;
    return true;
  }

  /// What some of the silhouettes give.
  struct Share {
    Segments lines;
    Outlines outlines;
  };

  Share outlines_on(std::span<const HalfEdge> edges) const {
    const bool mirrored = lens_.to_picture.linear().determinant() < 0;
    const Vec4f eye = lens_.homogeneous_eye();
    const bool solid = std::ranges::all_of(shape_.object->mesh->materials, stops_rays);
    // An edge that the smooth surface does not cross serves as a contour too.
    const LineKind inner =
        plan_.wants(LineKind::Silhouette) ? LineKind::Silhouette : LineKind::Contour;
    // This waits on memory, so it asks ahead.
    for (const HalfEdge edge : edges) {
      for (const std::uint32_t vertex : shape_.mesh->faces[edge / 3]) {
        __builtin_prefetch(&topology_.weld[vertex]);
        if (shape_.unit_positions != nullptr) __builtin_prefetch(&shape_.unit_positions[vertex]);
      }
    }
    Share share;
    if (!plan_.smooth) {
      share.lines.reserve(edges.size());
      share.outlines[0].reserve(edges.size());
    }
    for (const HalfEdge edge : edges) {
      const bool border = topology_.ring[edge] == edge;
      const bool regular = topology_.manifold(edge) && topology_.agree(edge, topology_.ring[edge]);
      if ((regular || border) && plan_.smooth) continue;
      Segment segment = edge_segment(shape_, edge, border ? LineKind::Border : inner);
      if (regular && solid) segment.covers = covered_side(segment, eye, mirrored);
      const bool wanted =
          segment.kind == LineKind::Contour ? plan_.contours : plan_.wants(segment.kind);
      const bool line = wanted && (solid || edge_shows(shape_, edge));
      add(segment, (line ? kLine : 0) | kPlainOutline | (regular ? 0 : kSmoothOutline), share.lines,
          share.outlines);
    }
    return share;
  }

  void find_outlines() {
    const SilhouetteSearch search(*shape_.mesh, shape_.eye);
    std::vector<Share> shares(search.parts());
    parallel_for(shares.size(), 1,
                 [&](std::size_t part) { shares[part] = outlines_on(search.find(part)); });
    if (lines_.empty()) {
      std::size_t count = 0;
      for (const Share& share : shares) count += share.lines.size();
      lines_.reserve(count * 5 / 4);
    }
    for (const Share& share : shares) {
      for (const Segment& segment : share.lines) drawn_[3 * segment.face + segment.corner] = true;
      lines_.insert(lines_.end(), share.lines.begin(), share.lines.end());
      for (int i = 0; i < 2; ++i)
        outlines_[i].insert(outlines_[i].end(), share.outlines[i].begin(), share.outlines[i].end());
    }
  }

  void find_cutouts() {
    Segments cutouts;
    world_.derived<CutoutBorders>().place(world_, shape_, cutouts);
    const unsigned roles =
        (plan_.wants(LineKind::Border) ? kLine : 0) | kPlainOutline | kSmoothOutline;
    for (const Segment& segment : cutouts) add(segment, roles);
  }

  void find_smooth_outlines() {
    Segments contours;
    find_contours(shape_, contours);
    for (const Segment& segment : contours) add(segment, kLine | kSmoothOutline);
    for (const HalfEdge edge : topology_.borders) {
      if (!plan_.smooth) break;
      for (const auto& [segment, front] : border_stretches(shape_, edge)) {
        const bool line = plan_.wants(LineKind::Border) && (front || edge_shows(shape_, edge));
        add(segment, (line ? kLine : 0) | kSmoothOutline);
      }
    }
    for (const HalfEdge edge : shape_.surface->cuts) {
      const std::vector<EdgeStretch> stretches = contour_stretches(shape_, edge);
      if (std::ranges::none_of(stretches, [](const EdgeStretch& each) {
            return each.contour || each.segment.tucked;
          }))
        continue;
      const bool line = claim(edge);
      for (const auto& [segment, contour] : stretches) {
        if (contour) add(segment, (line ? kLine : 0) | kSmoothOutline);
        if (!contour && line) remainders_.emplace(edge, segment);
      }
    }
  }

  /// Draws whatever of an edge has not been drawn as another kind.
  void draw_rest(HalfEdge edge, LineKind kind) {
    if (!edge_shows(shape_, edge)) return;
    if (claim(edge)) add(edge_segment(shape_, edge, kind), kLine);
    const auto [first, last] = remainders_.equal_range(edge);
    for (auto each = first; each != last; ++each) {
      each->second.kind = kind;
      add(each->second, kLine);
    }
    remainders_.erase(first, last);
  }

  void find_surface_lines() {
    Segments lines;
    if (plan_.curvature) {
      const auto curvature = curvature_of(*shape_.mesh, plan_.smoothing);
      if (plan_.wants(LineKind::Suggestive))
        find_suggestive_contours(shape_, *curvature, plan_.threshold(LineKind::Suggestive), lines);
      for (const LineKind kind : {LineKind::Ridge, LineKind::Valley}) {
        if (plan_.wants(kind)) find_ridges(shape_, *curvature, kind, plan_.threshold(kind), lines);
      }
      if (plan_.wants(LineKind::ApparentRidge))
        find_apparent_ridges(shape_, *curvature, plan_.threshold(LineKind::ApparentRidge), lines);
    }
    if (plan_.wants(LineKind::Isophote)) find_isophotes(shape_, plan_.light, plan_.levels, lines);
    for (const Segment& segment : lines) add(segment, kLine);
  }

  const World& world_;
  const Lens& lens_;
  const LinePlan& plan_;
  const Shape& shape_;
  const Topology& topology_;
  Segments& lines_;
  Outlines& outlines_;
  std::vector<bool> drawn_;  ///< For one half-edge of each edge.
  /// The stretches of claimed edges that are no contour.
  std::multimap<HalfEdge, Segment> remainders_;
};

}  // namespace

LinePlan::LinePlan(const LineOptions& options)
    : LineOptions(options),
      curvature(wants(LineKind::Suggestive) || wants(LineKind::Ridge) || wants(LineKind::Valley) ||
                wants(LineKind::ApparentRidge)),
      contours(wants(LineKind::Contour) ||
               (wants(LineKind::ApparentRidge) && !wants(LineKind::Silhouette))),
      surface(contours || curvature || wants(LineKind::Isophote)),
      smooth(contours && !wants(LineKind::Silhouette)) {}

bool clip(const Lens& lens, float margin, Segment& segment, Projected& picture) {
  picture = project(lens, segment);
  const auto inside = [&](const Vec3f& place) {
    const float depth = lens.orthographic ? -place.z() : 1 / place.z();
    return std::min({place.x(), place.y(), static_cast<float>(lens.width) - place.x(),
                     static_cast<float>(lens.height) - place.y(), depth - lens.near,
                     lens.far - depth}) > 0;
  };
  if (!inside(picture.from) || !inside(picture.to)) {
    const Vec2f kept = lens.clip(segment.ends[0], segment.ends[1], margin);
    if (!(kept.x() < kept.y())) return false;
    segment = segment.part(kept.x(), kept.y());
    picture = project(lens, segment);
    // Right at the eye, rounding can throw a point anywhere.
    const float reach = 2 * (static_cast<float>(lens.width + lens.height) + margin);
    if (!(picture.from.head<2>().norm() < reach && picture.to.head<2>().norm() < reach))
      return false;
    if (!lens.orthographic && std::min(picture.from.z(), picture.to.z()) <= 0) return false;
  }
  return segment.ends[0] != segment.ends[1];
}

void find_shape_lines(const World& world, const Lens& lens, const LinePlan& plan,
                      const Shape& shape, Segments& lines, Outlines& outlines) {
  if (in_view(lens, plan.margin, *shape.object))
    Finder(world, lens, plan, shape, lines, outlines).find_all();
}

}  // namespace inkcast
