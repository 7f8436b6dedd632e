#include "inkcast/trace/bvh.h"

#include <atomic>
#include <exception>
#include <map>
#include <new>
#include <stdexcept>
#include <string>

#include "inkcast/core/parallel.h"
#include "inkcast/trace/device.h"

namespace inkcast {
namespace {

Bvh::Handle new_scene() {
  Bvh::Handle scene(rtcNewScene(embree_device()), rtcReleaseScene);
  // Without ROBUST, rays slip between triangles, and each pinhole gets an outline.
  rtcSetSceneFlags(scene.get(),
                   RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
  return scene;
}

void attach(RTCScene scene, RTCGeometry geometry, unsigned id) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, id);
  rtcReleaseGeometry(geometry);
}

RTCGeometry triangles(const Mesh& mesh, const Vec3f* positions) {
  RTCGeometry geometry = rtcNewGeometry(embree_device(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, positions, 0,
                             sizeof(Vec3f), mesh.positions.size());
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                             mesh.faces.data(), 0, sizeof(Face), mesh.faces.size());
  rtcSetGeometryEnableFilterFunctionFromArguments(geometry, true);
  return geometry;
}

/// Builds the scene, letting an interrupt through Embree's C interface.
void commit(RTCScene scene) {
  struct Watch {
    std::exception_ptr error;
    std::atomic<bool> stopped = false;
  } watch;
  const auto proceed = [](void* data, double /*progress*/) {
    auto& state = *static_cast<Watch*>(data);
    try {
      if (!state.stopped) poll_interrupt();
    } catch (...) {
      state.error = std::current_exception();
      state.stopped = true;
    }
    return !state.stopped;
  };
  rtcSetSceneProgressMonitorFunction(scene, proceed, &watch);
  // Errors are kept for each thread, and a full arena builds on another than the one that attached.
  RTCError status = rtcGetDeviceError(embree_device());
  in_arena([&] {
    if (status != RTC_ERROR_NONE) return;
    rtcCommitScene(scene);
    status = rtcGetDeviceError(embree_device());
  });
  rtcSetSceneProgressMonitorFunction(scene, nullptr, nullptr);
  if (watch.error) std::rethrow_exception(watch.error);
  if (status == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != RTC_ERROR_NONE) {
    throw std::runtime_error(std::string("Embree could not build the scene: ") +
                             rtcGetErrorString(status));
  }
}

}  // namespace

Bvh::Bvh(const World& world) : scene(new_scene()) {
  std::map<const Mesh*, Handle> prototypes;
  unsigned id = 0;
  for (const Object& object : world.objects()) {
    const Mesh& mesh = *object.mesh;
    if (const Vec3f* positions = world.part_of(object.first_draw).unit_positions) {
      attach(scene.get(), triangles(mesh, positions), id++);
      continue;
    }
    if (!prototypes.contains(&mesh)) {
      RTCScene prototype = prototypes.emplace(&mesh, new_scene()).first->second.get();
      attach(prototype, triangles(mesh, mesh.positions.data()), 0);
      commit(prototype);
    }
    RTCGeometry instance = rtcNewGeometry(embree_device(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, prototypes.at(&mesh).get());
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, object.to_unit.data());
    attach(scene.get(), instance, id++);
  }
  commit(scene.get());
}

}  // namespace inkcast
