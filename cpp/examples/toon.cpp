// inkcast without Python: a torus in three bands, with its own shadow and an outline.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <memory>
#include <numbers>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/kernels/cel.h"
#include "inkcast/render/renderer.h"

namespace {

using namespace inkcast;

constexpr int kSize = 512;

std::shared_ptr<const Mesh> torus() {
  constexpr std::uint32_t kSteps = 64;
  constexpr float kTurn = 2 * std::numbers::pi_v<float> / kSteps;
  const auto vertex = [](std::uint32_t i, std::uint32_t j) {
    return i % kSteps * kSteps + j % kSteps;
  };
  MeshData data;
  for (std::uint32_t i = 0; i < kSteps; ++i) {
    for (std::uint32_t j = 0; j < kSteps; ++j) {
      const float radius = 0.7F + 0.3F * std::cos(j * kTurn);
      data.positions.emplace_back(radius * std::sin(i * kTurn), 0.3F * std::sin(j * kTurn),
                                  radius * std::cos(i * kTurn));
      data.faces.push_back({vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1)});
      data.faces.push_back({vertex(i, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return std::make_shared<Mesh>(std::move(data));
}

Camera looking_at_origin(const Vec3d& eye) {
  const Vec3d forward = -eye.normalized();
  const Vec3d right = forward.cross(Vec3d::UnitY()).normalized();
  Camera camera;
  camera.eye = eye;
  camera.axes << right, forward.cross(right), forward;
  camera.intrinsics << 2 * kSize, 0, 0.5 * kSize, 0, 2 * kSize, 0.5 * kSize, 0, 0, 1;
  camera.width = camera.height = kSize;
  return camera;
}

Look toon() {
  const Expr facing = dot(Expr::input("normal", 3), Expr::input("light.direction", 3));
  const Expr tone =
      kernels::bands(facing * Expr::input("light.shadow"), {0.15, 0.6}, {0.2, 0.55, 1}, {});
  Look look;
  look.surface = std::make_shared<Shader>(tone * vec(0.8, 0.3, 0.12));
  look.outlines.push_back({.method = "hull",
                           .settings = {},
                           .color = std::make_shared<Shader>(vec(0, 0, 0)),
                           .width = std::make_shared<Shader>(Expr(3))});
  look.lighting.lights.push_back({.source = {.place = {0.8, 0.48, 0.36}}});
  return look;
}

void write_ppm(const char* path, const std::vector<std::uint32_t>& pixels) {
  std::ofstream file(path, std::ios::binary);
  file << "P6 " << kSize << ' ' << kSize << " 255\n";
  for (const std::uint32_t& rgba : pixels) file.write(reinterpret_cast<const char*>(&rgba), 3);
  if (!file.flush()) fail("cannot write ", path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) fail("usage: toon PICTURE.ppm");

  const auto world = std::make_shared<World>(std::vector<Instance>{{torus()}});
  Renderer renderer(world, looking_at_origin({0, 2.8, 3.6}));  // Traces once.
  Job job;
  job.looks.push_back(toon());
  std::vector<std::uint32_t> pixels(kSize * kSize);
  renderer.shade(job, std::array{pixels.data()});  // Shades as often as you like.

  const auto drawn = std::ranges::count_if(pixels, [](auto rgba) { return rgba != 0xFFFFFFFF; });
  if (drawn == 0) fail("the picture is blank");
  write_ppm(argv[1], pixels);
  std::cout << "Drew " << drawn << " pixels into " << argv[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
