#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "inkcast/render/field.h"
#include "inkcast/render/shader.h"

namespace inkcast {

/// A View's shadows and ambient occlusion, cast when first asked for. The latest few are kept.
class Visibility {
 public:
  /// A light, or none for the sky.
  using Subject = std::optional<LightSource>;

  explicit Visibility(const View& view) : view_(view) {}

  std::vector<std::shared_ptr<const Field>> fields(const Pass& pass,
                                                   std::span<const Subject> subjects);
  std::size_t ray_count() const { return ray_count_; }

 private:
  struct Entry {
    const Pass* pass;
    Subject subject;
    std::shared_ptr<const Field> field;
  };

  std::shared_ptr<const Field> field(const Pass& pass, const Subject& subject, std::size_t keep);

  const View& view_;
  std::mutex mutex_;
  std::list<Entry> latest_;
  std::atomic<std::size_t> ray_count_ = 0;
};

/// Points a kernel's columns at places in `subjects`, adding those that are not there yet.
void link_fields(Kernel& kernel, const Lighting& lighting,
                 std::vector<Visibility::Subject>& subjects);

}  // namespace inkcast
