#include "inkcast/lines/find_lines.h"

#include <algorithm>
#include <optional>

#include "inkcast/lines/cutouts.h"
#include "inkcast/lines/doubts.h"
#include "inkcast/lines/finder.h"
#include "inkcast/lines/intersections.h"
#include "inkcast/lines/visibility.h"
#include "inkcast/scene/collect.h"

namespace inkcast {
namespace {

/// Adds each intersection to the sheaf of its first object.
void add_intersections(const World& world, const Lens& lens, const LinePlan& plan,
                       std::span<const Shape> shapes, std::size_t per_sheaf,
                       std::span<Sheaf> sheaves) {
  for (const auto& [ends, objects, faces] : world.derived<Intersections>().cuts) {
    const Shape& first = shapes[objects[0]];
    const Shape& second = shapes[objects[1]];
    if (first.culled(faces[0]) || second.culled(faces[1])) continue;
    const Vec3f normal = first.normal_to_eye(faces[0]) + second.normal_to_eye(faces[1]);
    Segment segment{ends,     normal.normalized(),    objects[0],
                    faces[0], LineKind::Intersection, plan.smooth};
    segment.stance = stance_of(first.facing(faces[0]), second.facing(faces[1]));
    Projected picture;  // NOLINT(*-member-init)
    if (clip(lens, plan.margin, segment, picture))
      sheaves[objects[0] / per_sheaf].segments.push_back(segment);
  }
}

Crossings index_outlines(std::span<const Outlines> outlines, int which) {
  std::vector<std::span<const Projected>> lists;
  for (const Outlines& each : outlines) lists.emplace_back(each[which]);
  return Crossings(lists);
}

Strokes gather(std::span<Strokes> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  Strokes all;
  std::vector<std::uint32_t> starts{0};
  for (const Strokes& part : parts) {
    for (Stroke stroke : part.strokes) {
      stroke.first += starts.back();
      stroke.end += starts.back();
      all.strokes.push_back(stroke);
    }
    starts.push_back(starts.back() + static_cast<std::uint32_t>(part.points.size()));
  }
  all.points.resize(starts.back());
  parallel_for(parts.size(), 1, [&](std::size_t i) {
    std::ranges::copy(parts[i].points, all.points.begin() + starts[i]);
  });
  return all;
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
  const LinePlan plan(options);
  const std::size_t count = world.objects().size();
  const std::size_t per_sheaf = count / 256 + 1;
  std::vector<Shape> shapes;
  collect(count, per_sheaf, shapes, [&](std::size_t begin, std::size_t end, auto& found) {
    for (auto id = static_cast<std::uint32_t>(begin); id < end; ++id) {
      found.emplace_back(world, id, lens.homogeneous_eye());
      if (plan.surface) found.back().smooth();
    }
  });
  std::vector<Sheaf> sheaves((count + per_sheaf - 1) / per_sheaf);
  std::vector<Outlines> outlines(sheaves.size());
  parallel_for(count, per_sheaf, [&](std::size_t id) {
    find_shape_lines(world, lens, plan, shapes[id], sheaves[id / per_sheaf].segments,
                     outlines[id / per_sheaf]);
  });
  if (plan.wants(LineKind::Intersection))
    add_intersections(world, lens, plan, shapes, per_sheaf, sheaves);

  std::optional<std::array<Crossings, 2>> crossings;
  parallel_for(sheaves.size() + 1, 1, [&](std::size_t job) {
    if (job == 0) {
      crossings = {index_outlines(outlines, 0), index_outlines(outlines, 1)};
      return;
    }
    Sheaf& sheaf = sheaves[job - 1];
    if (!world.opaque()) trim_cutouts(world, lens, shapes, sheaf.segments);
    sheaf.chains = chain_segments(sheaf.segments);
  });
  const LineSight sight(world, lens, shapes);
  parallel_for(sheaves.size(), 1,
               [&](std::size_t i) { split_by_sight(lens, sight, *crossings, sheaves[i]); });
  if (plan.contours) settle_doubts(lens, sheaves);

  std::vector<Strokes> parts(sheaves.size());
  parallel_for(sheaves.size(), 1, [&](std::size_t i) {
    parts[i] = make_strokes(lens, std::move(sheaves[i]), plan.hidden, plan.shortest);
  });
  Strokes strokes = gather(parts);
  for (Stroke& stroke : strokes.strokes) {
    if (stroke.kind == LineKind::Contour && !plan.wants(LineKind::Contour))
      stroke.kind = LineKind::ApparentRidge;
  }
  return strokes;
}

}  // namespace inkcast
