#pragma once

#include <vector>

#include "inkcast/scene/camera.h"
#include "inkcast/trace/packets.h"
#include "inkcast/trace/tile.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// What a bundle of camera rays saw.
struct Sight {
  struct Layer : Hit {
    float weight;
  };

  Hit at(int lane) const { return {depth[lane], u[lane], v[lane], face[lane], tag[lane]}; }

  // The nearest hit of each ray.
  alignas(64) Lanes<float> depth;
  Lanes<float> u;
  Lanes<float> v;
  Lanes<std::uint32_t> face;
  Lanes<std::uint32_t> tag;
  unsigned hit = 0;
  /// The rays whose nearest hit is translucent. `layers` has all that each sees, nearest first.
  unsigned layered = 0;
  Lanes<std::vector<Layer>> layers;
};

/// Casts rays into a World, with its materials' cut-outs, translucency and sidedness.
class Rays {
 public:
  explicit Rays(const World& world);

  /// Looks through the `active` places of the picture.
  void look(const Lens& lens, const Lanes<float>& x, const Lanes<float>& y, unsigned active,
            Sight& sight) const;

  /// The share of light that passes along each active ray.
  Lanes<float> transmittance(const Bundle& bundle, bool coherent = true) const;

 private:
  /// What each hit on an object needs.
  struct Target {
    std::uint32_t first_draw;
    const std::uint32_t* face_materials;
    const std::uint8_t* reversed;
    /// Takes a ray's direction to where a front face's normal, as Embree gives it, opposes it.
    Mat3f to_hit_space;
    bool inside_out;  ///< Whether its copy in unit space is mirrored.
    bool opaque;
    bool uniform;  ///< Whether every hit on a front face simply has the tag `first_draw`.

    std::uint32_t tag(std::uint32_t face, bool behind) const {
      const bool flipped = behind != (reversed != nullptr && reversed[face] != 0);
      return first_draw + (face_materials != nullptr ? face_materials[face] : 0) +
             (flipped ? Hit::kFlipped : 0);
    }
  };

  unsigned glance(const Bundle& bundle, Sight& sight) const;
  void look_closely(const Bundle& bundle, Sight& sight) const;

  const World& world_;
  RTCScene scene_;
  std::vector<Target> targets_;
};

}  // namespace inkcast
