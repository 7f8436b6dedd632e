#pragma once

#include <cstddef>
#include <vector>

#include "inkcast/core/parallel.h"

namespace inkcast {

/// Calls `body(begin, end, found)` on pieces of [0, count), on all cores, and appends what each
/// put in `found` to `out`, in the pieces' order.
template <class Vector, class Body>
void collect(std::size_t count, std::size_t grain, Vector& out, const Body& body) {
  std::vector<Vector> pieces((count + grain - 1) / grain);
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    Vector found;  // Local, since neighbours in `pieces` share a cache line.
    body(begin, end, found);
    pieces[begin / grain] = std::move(found);
  });
  std::size_t total = out.size();
  for (const Vector& piece : pieces) total += piece.size();
  if (out.empty()) out.reserve(total);
  for (const Vector& piece : pieces) out.insert(out.end(), piece.begin(), piece.end());
}

}  // namespace inkcast
