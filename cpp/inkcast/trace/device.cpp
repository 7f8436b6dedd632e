#include "inkcast/trace/device.h"

#include <new>
#include <stdexcept>
#include <string>

#include "inkcast/core/simd.h"

namespace inkcast {

RTCDevice embree_device() {
  static auto* const device = [] {
    const std::string limit = simd_limit();
    // Embree's default keeps to 256 bits on some CPUs. `threads=` would limit TBB for the process.
    std::string config = "frequency_level=simd512";
    if (!limit.empty()) config += ",max_isa=" + (limit == "sse4" ? "sse4.2" : limit);
    RTCDevice made = rtcNewDevice(config.c_str());
    if (made == nullptr) {
      if (rtcGetDeviceError(nullptr) == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
      throw std::runtime_error(std::string("Embree did not start: ") +
                               rtcGetDeviceLastErrorMessage(nullptr));
    }
    return made;
  }();
  return device;
}

int packet_width() {
  static const int width = [] {
    const auto has = [](RTCDeviceProperty p) { return rtcGetDeviceProperty(embree_device(), p); };
    if (has(RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0) return 16;
    return has(RTC_DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED) != 0 ? 8 : 4;
  }();
  return width;
}

}  // namespace inkcast
