#include "inkcast/core/simd.h"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdint>
#include <cstdlib>

#include "inkcast/core/error.h"
#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

std::string name_of(std::int64_t target) {
  if (target == HWY_AVX3) return "avx512";
  std::string name = hwy::TargetName(target);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

const std::vector<std::int64_t>& machine_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

int bits_of(std::int64_t target) {
  if (target == HWY_AVX3) return 512;
  return target == HWY_AVX2 ? 256 : 128;
}

std::atomic<int>& allowed_bits() {
  static std::atomic<int> bits = bits_of(machine_targets().front());
  return bits;
}

}  // namespace

int vector_bits() { return allowed_bits(); }

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : machine_targets()) names.push_back(name_of(target));
  return names;
}

void use_simd_target(const std::string& name) {
  std::string known;
  for (const std::int64_t target : machine_targets()) {
    if (name_of(target) == name) {
      hwy::DisableTargets(target - 1);  // Better targets have lower bits.
      allowed_bits() = bits_of(target);
      return;
    }
    known.append(" ").append(name_of(target));
  }
  fail("this machine has no SIMD target '", name, "'; it has", known);
}

std::string simd_limit() {
  const char* name = std::getenv("INKCAST_SIMD");
  return name != nullptr ? name : "";
}

}  // namespace inkcast
