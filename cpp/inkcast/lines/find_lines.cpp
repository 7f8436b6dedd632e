#include "inkcast/lines/find_lines.h"

#include <algorithm>
#include <map>
#include <optional>

#include "inkcast/lines/contours.h"
#include "inkcast/lines/cutouts.h"
#include "inkcast/lines/edge_lines.h"
#include "inkcast/lines/feature_lines.h"
#include "inkcast/lines/intersections.h"
#include "inkcast/scene/collect.h"
#include "inkcast/scene/silhouettes.h"

namespace inkcast {
namespace {

/// What is to be found, and how it is to be hidden.
struct Plan : LineOptions {
  explicit Plan(const LineOptions& options)
      : LineOptions(options),
        curvature(wants(LineKind::Suggestive) || wants(LineKind::Ridge) ||
                  wants(LineKind::Valley) || wants(LineKind::ApparentRidge)),
        contours(wants(LineKind::Contour) ||
                 (wants(LineKind::ApparentRidge) && !wants(LineKind::Silhouette))),
        surface(contours || curvature || wants(LineKind::Isophote)),
        smooth(contours && !wants(LineKind::Silhouette)) {}

  bool curvature;
  bool contours;  ///< A contour is also an apparent ridge, of infinite strength.
  bool surface;
  bool smooth;  ///< Whether lines end on contours, and not on silhouettes.
};

/// Segments to draw, and the outlines that may hide plain and smooth ones.
struct Found {
  Segments lines;
  std::array<std::vector<Projected>, 2> outlines;
};

/// Clips a segment to the picture. Says whether anything is left.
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

/// Projected::covers for a silhouette: the side from which its normal points away.
std::int8_t covered_side(const Segment& segment, const Vec4f& eye, bool mirrored) {
  const Vec3f view = eye.head<3>() - eye.w() * segment.ends[0];
  return ((segment.ends[1] - segment.ends[0]).cross(segment.normal).dot(view) > 0) != mirrored ? 1
                                                                                               : -1;
}

/// Finds the lines of one shape.
class Finder {
 public:
  Finder(const World& world, const Lens& lens, const Plan& plan, const Shape& shape, Found& found)
      : world_(world),
        lens_(lens),
        plan_(plan),
        shape_(shape),
        topology_(*shape.topology),
        found_(found) {}

  void find_all() {
    find_outlines();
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

  void add(Segment segment, unsigned roles) {
    Projected picture;
    if (clip(lens_, plan_.margin, segment, picture)) keep(segment, picture, roles);
  }

  void keep(Segment& segment, const Projected& picture, unsigned roles) {
    if (roles == 0) return;
    segment.smooth = plan_.smooth || segment.kind == LineKind::Contour;
    if ((roles & kLine) != 0) found_.lines.push_back(segment);
    if ((roles & kPlainOutline) != 0 && !plan_.smooth) found_.outlines[0].push_back(picture);
    if ((roles & kSmoothOutline) != 0 && plan_.contours) found_.outlines[1].push_back(picture);
  }

  /// Marks an edge as drawn. Says whether it was not before.
  bool claim(HalfEdge edge) {
    if (drawn_.empty()) drawn_.resize(topology_.ring.size());
    if (drawn_[edge]) return false;
    for (HalfEdge each = edge; !drawn_[each]; each = topology_.ring[each]) drawn_[each] = true;
    return true;
  }

  void find_outlines() {
    std::vector<HalfEdge> edges;
    find_silhouettes(*shape_.mesh, shape_.eye, edges);

    const bool mirrored = lens_.to_picture.linear().determinant() < 0;
    const Vec4f eye = lens_.homogeneous_eye();
    const bool solid = std::ranges::all_of(shape_.object->mesh->materials, stops_rays);
    struct Outline {
      Segment segment;
      Projected picture;
      unsigned roles;
    };
    Buffer<Outline> outlines(edges.size());
    parallel_for(edges.size(), 512, [&](std::size_t i) {
      // On a large mesh this loop waits on memory, so it asks ahead.
      constexpr std::size_t kAhead = 8;
      shape_.prefetch(edges[std::min(i + kAhead, edges.size() - 1)],
                      edges[std::min(i + 2 * kAhead, edges.size() - 1)]);
      auto& [segment, picture, roles] = outlines[i];
      const HalfEdge edge = edges[i];
      const bool border = topology_.ring[edge] == edge;
      const bool regular = topology_.manifold(edge) && topology_.agree(edge, topology_.ring[edge]);
      roles = 0;
      if ((regular || border) && plan_.smooth) return;
      // An edge that the smooth surface does not cross serves as a contour too.
      const LineKind inner =
          plan_.wants(LineKind::Silhouette) ? LineKind::Silhouette : LineKind::Contour;
      segment = edge_segment(shape_, edge, border ? LineKind::Border : inner);
      if (regular && solid) {
        segment.covers = covered_side(segment, eye, mirrored);
      }
      if (!clip(lens_, plan_.margin, segment, picture)) return;
      const bool wanted =
          segment.kind == LineKind::Contour ? plan_.contours : plan_.wants(segment.kind);
      roles = (wanted && edge_shows(shape_, edge) ? kLine : 0) | kPlainOutline |
              (regular ? 0 : kSmoothOutline);
    });
    if (found_.lines.empty()) found_.lines.reserve(edges.size() * 5 / 4);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if ((outlines[i].roles & kLine) != 0) claim(edges[i]);
      keep(outlines[i].segment, outlines[i].picture, outlines[i].roles);
    }
    if (world_.opaque()) return;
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
  const Plan& plan_;
  const Shape& shape_;
  const Topology& topology_;
  Found& found_;
  std::vector<bool> drawn_;
  /// The stretches of claimed edges that are no contour.
  std::multimap<HalfEdge, Segment> remainders_;
};

void add_intersections(const World& world, const Lens& lens, const Plan& plan,
                       std::span<const Shape> shapes, Segments& out) {
  for (const auto& [ends, objects, faces] : world.derived<Intersections>().cuts) {
    const Shape& first = shapes[objects[0]];
    const Shape& second = shapes[objects[1]];
    if (first.culled(faces[0]) || second.culled(faces[1])) continue;
    const Vec3f normal = first.normal_to_eye(faces[0]) + second.normal_to_eye(faces[1]);
    Segment segment{ends,     normal.normalized(),    objects[0],
                    faces[0], LineKind::Intersection, plan.smooth};
    Projected picture;
    if (clip(lens, plan.margin, segment, picture)) out.push_back(segment);
  }
}

template <class Vector>
void append(Vector& all, Vector& more) {
  if (all.empty()) {
    all = std::move(more);
  } else {
    all.insert(all.end(), more.begin(), more.end());
  }
}

}  // namespace

LineOptions default_line_options(const Lens& lens) {
  LineOptions options;
  const float speck = std::max(4.0F, static_cast<float>(std::min(lens.width, lens.height)) / 100);
  options.shortest_network = 2 * speck;
  for (std::size_t kind = 0; kind < kLineKindNames.size(); ++kind) {
    const auto which = static_cast<LineKind>(kind);
    const bool has_threshold = which >= LineKind::Suggestive && which <= LineKind::ApparentRidge;
    options.shortest[kind] = has_threshold ? speck : 2;
  }

  return options;
}

Strokes find_lines(const World& world, const Lens& lens, const LineOptions& options) {
  const Plan plan(options);
  const std::size_t count = world.objects().size();
  const std::size_t grain = count / 64 + 1;
  std::vector<Shape> shapes;
  collect(count, grain, shapes, [&](std::size_t begin, std::size_t end, auto& found) {
    for (auto id = static_cast<std::uint32_t>(begin); id < end; ++id) {
      found.emplace_back(world, id, lens.homogeneous_eye());
      if (plan.surface) found.back().smooth();
    }
  });
  std::vector<Found> batches((count + grain - 1) / grain);
  parallel_for(count, grain, [&](std::size_t id) {
    Finder(world, lens, plan, shapes[id], batches[id / grain]).find_all();
  });
  Found all;
  for (Found& batch : batches) {
    append(all.lines, batch.lines);
    for (int i = 0; i < 2; ++i) append(all.outlines[i], batch.outlines[i]);
  }
  if (plan.wants(LineKind::Intersection)) add_intersections(world, lens, plan, shapes, all.lines);
  if (!world.opaque()) trim_cutouts(world, lens, shapes, all.lines);

  std::optional<Chains> chains;
  std::optional<std::array<Crossings, 2>> crossings;
  parallel_for(2, 1, [&](std::size_t job) {
    if (job == 0) chains.emplace(pair_equal_ends(all.lines));
    if (job == 1) crossings = {Crossings(all.outlines[0]), Crossings(all.outlines[1])};
  });
  const std::vector<Stretch> stretches =
      split_by_sight(lens, LineSight(world, lens, shapes), all.lines, *chains, *crossings);
  Strokes strokes = make_strokes(lens, all.lines, stretches, plan.hidden, plan.shortest);
  for (Stroke& stroke : strokes.strokes) {
    if (stroke.kind == LineKind::Contour && !plan.wants(LineKind::Contour))
      stroke.kind = LineKind::ApparentRidge;
  }
  return strokes;
}

}  // namespace inkcast
