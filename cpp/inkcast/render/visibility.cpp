#include "inkcast/render/visibility.h"

#include <algorithm>

#include "inkcast/render/shadows.h"
#include "inkcast/render/soft_shadows.h"

namespace inkcast {
namespace {

/// Beyond those in use.
constexpr std::size_t kSubjectsKept = 4;

}  // namespace

std::vector<std::shared_ptr<const Field>> Visibility::fields(const Pass& pass,
                                                             std::span<const Subject> subjects) {
  std::vector<std::shared_ptr<const Field>> found;
  const std::size_t keep = (subjects.size() + kSubjectsKept) * view_.passes().size();
  for (const Subject& subject : subjects) found.push_back(field(pass, subject, keep));
  return found;
}

std::shared_ptr<const Field> Visibility::field(const Pass& pass, const Subject& subject,
                                               std::size_t keep) {
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(
      latest_, [&](const Entry& entry) { return entry.pass == &pass && entry.subject == subject; });
  if (known != latest_.end()) {
    latest_.splice(latest_.begin(), latest_, known);
    return known->field;
  }
  lock.unlock();
  auto made = std::make_shared<const Field>(
      subject && subject->radius == 0 ? cast_shadows(view_, pass, *subject, ray_count_)
                                      : cast_soft_shadows(view_, pass, subject, ray_count_));
  lock.lock();
  latest_.push_front({&pass, subject, made});
  while (latest_.size() > keep) latest_.pop_back();
  return made;
}

void link_fields(Kernel& kernel, const Lighting& lighting,
                 std::vector<Visibility::Subject>& subjects) {
  for (Column& column : kernel.columns) {
    if (column.kind != Column::Visibility) continue;
    Visibility::Subject subject;
    if (column.light >= 0) subject = lighting.lights[column.light].source;
    column.field = static_cast<int>(std::ranges::find(subjects, subject) - subjects.begin());
    if (column.field == std::ssize(subjects)) subjects.push_back(subject);
  }
}

}  // namespace inkcast
