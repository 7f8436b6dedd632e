#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/lines/segment.h"

namespace inkcast {

/// An end of one of a list of pieces: twice its index, plus 1 for its far end.
using End = std::uint32_t;
inline constexpr End kLoose = ~0U;

/// How a piece stands to the one before it.
enum class Link : std::uint8_t {
  Continues,
  PassesJunction,  ///< It continues, from a place where further segments end.
  StartsChain,
  StartsLoop,
};

inline bool starts(Link link) { return link >= Link::StartsChain; }

/// Pieces in order, end to end.
struct Chains {
  /// `partners` gives for each end the one that it is joined to, or kLoose.
  explicit Chains(std::span<const End> partners);

  std::vector<End> entries;  ///< The end by which each piece is entered, chain by chain.
  std::vector<Link> links;   ///< For each of those.
};

/// Joins segments of one kind and object where their ends are equal. Where over two meet, the
/// straightest pairs are joined.
Chains chain_segments(const Segments& segments);

}  // namespace inkcast
