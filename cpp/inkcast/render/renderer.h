#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "inkcast/render/job.h"
#include "inkcast/render/shader.h"
#include "inkcast/render/visibility.h"
#include "inkcast/trace/view.h"

namespace inkcast {

/// Traces a View once, and shades it as often as asked. Threads may share one.
///
/// Pictures are height x width x 4, top row first.
class Renderer {
 public:
  Renderer(std::shared_ptr<const World> world, const Camera& camera, int samples = View::kAuto,
           const Vec2f& offset = Vec2f::Zero());

  const View& view() const { return view_; }
  std::size_t shadow_ray_count() const { return visibility_.ray_count(); }

  /// Draws each variant into its picture, as sRGB bytes with straight alpha.
  void shade(const Job& job, std::span<std::uint32_t* const> pictures);
  /// The same in linear light, unclamped, with premultiplied alpha.
  void shade(const Job& job, std::span<float* const> pictures);

  /// The look's surface shader, of any size, at each pixel's centre; `miss` where there is no hit.
  void evaluate(const Look& look, float miss, float* values);
  /// The object, the face and the mesh's material at each centre; all bits set on a miss.
  void identify(std::uint32_t* objects, std::uint32_t* faces, std::uint32_t* materials) const;
  /// The tape that shades the first draw, as text.
  std::string listing(const Job& job);

 private:
  View view_;
  Visibility visibility_;
};

/// Lays a premultiplied linear picture over a background, in place, leaving straight alpha. Unless
/// `pixels` is null, it also gets the picture as bytes.
void develop(std::span<float> picture, const std::optional<Rgb>& background, std::uint32_t* pixels);

}  // namespace inkcast
