#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "inkcast/core/buffer.h"

namespace inkcast::io {

/// One property of every row of an element. Types are NumPy's codes, such as "u1" and ">f4".
struct Column {
  std::string name;
  std::string declared_type;
  std::string stored_type = "f8";
  bool is_list = false;
  Buffer<char> bytes;
  Buffer<std::uint32_t> sizes;  // for a list, its length in each row

  void append(double value) {
    bytes.resize(bytes.size() + sizeof value);
    std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
  }
};

struct Element {
  std::string name;
  std::size_t count = 0;
  std::vector<Column> columns;
};

/// A mesh as PLY describes it: named elements with named properties.
struct Table {
  std::vector<std::string> comments;
  std::vector<Element> elements;
};

Table read_ply(std::string_view file);

/// Reads OFF into the elements and properties that a PLY of the same mesh would have.
/// A colour that a row lacks is NaN.
Table read_off(std::string_view text);

}  // namespace inkcast::io
