#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/lines/segment.h"

namespace inkcast {

/// An end of one of a list of pieces: twice its index, plus 1 for its far end.
using End = std::uint32_t;
inline constexpr End kLoose = ~0U;

/// Pieces in order, end to end.
struct Chains {
  /// `partners` gives for each end the one that it is joined to, or kLoose.
  explicit Chains(std::span<const End> partners);

  std::size_t size() const { return closed.size(); }

  std::vector<End> entries;           ///< The end by which each piece is entered, chain by chain.
  std::vector<std::uint32_t> starts;  ///< Of each chain in `entries`, then their number.
  std::vector<bool> closed;
};

/// Joins segments of one kind and object where their ends are equal. Where over two meet, the
/// straightest pairs are joined.
std::vector<End> pair_equal_ends(const Segments& segments);

}  // namespace inkcast
