#include "inkcast/render/frame.h"

#include <algorithm>
#include <map>
#include <utility>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/lines/ink_methods.h"
#include "inkcast/render/batch.h"

namespace inkcast {
namespace {

void check(const Job& job, const World& world) {
  const bool covered = job.look_of_draw.empty()
                           ? !job.looks.empty()
                           : job.look_of_draw.size() == world.draws().size() &&
                                 std::ranges::max(job.look_of_draw) < job.looks.size();
  if (!covered) fail("every draw needs a look");
  const auto gives = [](const std::shared_ptr<const Shader>& shader, int size) {
    return shader && shader->size() == size;
  };
  for (const Look& look : job.looks) {
    if (look.arguments.values.size() != job.variants * look.arguments.row_width) {
      fail("a look needs one row of values for each variant");
    }
    const auto is_sound = [&](const Outline& o) { return gives(o.color, 3) && gives(o.width, 1); };
    if (!gives(look.surface, 3) || !std::ranges::all_of(look.outlines, is_sound)) {
      fail("a colour's shader gives three numbers, and a width's one");
    }
  }
}

PassNormals normals_of(const View& view, const Pass& pass) {
  static const Shader shader([](Triangle& triangle) {
    Surface surface = Surface::at_sample(triangle);
    return std::vector{surface.smooth_normal(), surface.face_normal()};
  });
  const PartKernels kernels(view, shader, Filtering::None);
  PassNormals normals(view.grid().count());
  parallel_for(normals.size(), 4, [&](std::size_t tile) {
    if (!pass.tiles[tile]) return;
    normals[tile] = Pool<NormalPlanes>::take();
    evaluate_centres(kernels, Source(view, pass, tile), *normals[tile]);
  });
  return normals;
}

void measure(const View& view, const Look& look, const Shader& width, Ribbons& ribbons) {
  const PartKernels kernels(view, width, Filtering::None, look.arguments, look.lighting);
  const std::size_t count = width.varying() ? ribbons.edges.size() : 1;
  ribbons.widths.resize(count);
  parallel_ranges(count, 512, [&](std::size_t begin, std::size_t end) {
    std::vector<Fragment> ends;
    for (const PictureEdge& edge : std::span(ribbons.edges).subspan(begin, end - begin)) {
      for (const int k : {0, 1}) ends.push_back({edge.hits[k], edge.ends[k]});
    }
    const std::span<float> widths(ribbons.widths[begin].data(), ends.size());
    evaluate_fragments(kernels, ends, widths);
    for (float& each : widths) each = each > 0 ? std::min(each, kMaxOutlineWidth) : 0;
  });
  ribbons.widths.resize(ribbons.edges.size(), ribbons.widths[0]);
}

Vec3f light_direction(const Look& look, const World& world) {
  if (look.lighting.lights.empty()) return Vec3f::Zero();
  const LightSource& source = look.lighting.lights[0].source;
  const Vec3d place(source.place.data());
  return (source.kind == LightKind::Sun ? place : Vec3d(place - world.centre()))
      .normalized()
      .cast<float>();
}

std::vector<Frame::Inking> find_ink(const View& view, const Pass& pass, const Job& job) {
  std::vector<Frame::Inking> inkings;
  PassNormals normals;
  const auto lazy_normals = [&]() -> const PassNormals& {
    if (normals.empty()) normals = normals_of(view, pass);
    return normals;
  };
  std::uint32_t owners = 0;
  for (std::size_t index = 0; index < job.looks.size(); ++index) {
    const Look& look = job.looks[index];
    const auto wanted = [&job, index](std::uint32_t draw) { return job.look_of(draw) == index; };
    for (std::size_t k = 0; k < look.outlines.size(); ++k) {
      const Outline& outline = look.outlines[k];
      Ribbons ribbons =
          find_ribbons(outline.method, {view, pass, outline.settings, wanted, lazy_normals,
                                        light_direction(look, view.world())});
      const auto count = static_cast<std::uint32_t>(ribbons.edges.size());
      if (count == 0) continue;
      measure(view, look, *outline.width, ribbons);
      inkings.push_back({RibbonRaster(view, std::move(ribbons), owners), owners, k});
      owners += count;
    }
  }
  return inkings;
}

}  // namespace

Frame::Frame(const View& seen, Visibility& visibility, const Job& wanted)
    : view(seen), job(wanted) {
  const World& world = view.world();
  check(job, world);

  struct Pairing {
    const Look* look;
    const Part* part;
    std::uint32_t first_kernel;
  };
  std::vector<Pairing> pairings;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> known;
  for (std::uint32_t draw = 0; draw < world.draws().size(); ++draw) {
    const Look& look = job.looks[job.look_of(draw)];
    const auto next = static_cast<std::uint32_t>(kernels.size());
    const auto [entry, is_new] =
        known.try_emplace({job.look_of(draw), world.draws()[draw].part}, next);
    surface_of_draw.push_back(entry->second);
    if (!is_new) continue;
    pairings.push_back({&look, &world.part_of(draw), next});
    kernels.resize(next + 1 + look.outlines.size());
  }
  parallel_for(pairings.size(), 8, [&](std::size_t i) {
    const auto& [look, part, first] = pairings[i];
    const Context context(view, *part, look->arguments, look->lighting);
    const Filtering filtering = view.is_auto() ? Filtering::Edges : Filtering::Textures;
    kernels[first] =
        std::make_unique<Kernel>(look->surface->bind(context, filtering, job.variants));
    for (std::size_t k = 0; k < look->outlines.size(); ++k) {
      kernels[first + 1 + k] = std::make_unique<Kernel>(
          look->outlines[k].color->bind(context, Filtering::None, job.variants));
    }
  });

  std::vector<Visibility::Subject> subjects;
  for (const Pairing& pairing : pairings) {
    link_fields(*kernels[pairing.first_kernel], pairing.look->lighting, subjects);
  }
  for (const Pass& pass : view.passes()) {
    passes.push_back({visibility.fields(pass, subjects), find_ink(view, pass, job)});
  }
}

bool Frame::shows(std::size_t tile) const {
  for (std::size_t k = 0; k < passes.size(); ++k) {
    const auto inks = [tile](const Inking& inking) { return inking.raster.reaches(tile); };
    if (view.passes()[k].tiles[tile] || std::ranges::any_of(passes[k].inkings, inks)) return true;
  }
  return false;
}

}  // namespace inkcast
