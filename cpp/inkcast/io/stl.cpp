#include "inkcast/io/stl.h"

#include <meshoptimizer.h>

#include <cmath>
#include <cstring>

#include "inkcast/io/text.h"

namespace inkcast::io {
namespace {

constexpr std::size_t kHeaderSize = 84;
constexpr std::size_t kFaceSize = 50;

template <class T>
T read_at(std::string_view file, std::size_t offset) {
  T value{};
  std::memcpy(&value, file.data() + offset, sizeof value);
  return value;
}

/// Binary files may start with "solid" too, but their count of faces has a zero byte.
bool is_text(std::string_view file) {
  if (file.size() >= kHeaderSize &&
      file.size() == kHeaderSize + kFaceSize * read_at<std::uint32_t>(file, 80)) {
    return false;
  }
  const bool is_utf16 = file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF");
  return is_utf16 || file.substr(0, kHeaderSize).find('\0') == std::string_view::npos;
}

Stl read_binary(std::string_view file) {
  if (file.size() < kHeaderSize) fail("byte ", file.size(), ": the file ends in its header");
  const std::size_t count = read_at<std::uint32_t>(file, 80);
  const std::size_t present = (file.size() - kHeaderSize) / kFaceSize;
  const std::size_t end = kHeaderSize + count * kFaceSize;
  if (present < count) {
    fail("byte ", file.size(), ": the file is cut short after ", present, " of ", count, " faces");
  }
  if (present > count && file.find_first_not_of('\0', end) != std::string_view::npos) {
    fail("byte 80: the header declares ", count, " faces, but the file holds ", present);
  }
  Stl soup;
  soup.positions.resize(9 * count);
  soup.tags.resize(count);
  for (std::size_t face = 0; face < count; ++face) {
    const std::size_t start = kHeaderSize + face * kFaceSize;
    for (std::size_t i = 0; i < 9; ++i) {
      const auto value = read_at<float>(file, start + 12 + 4 * i);
      if (!std::isfinite(value)) fail("byte ", start, ": face ", face, " is NaN or infinite");
      soup.positions[9 * face + i] = value;
    }
    soup.tags[face] = read_at<std::uint16_t>(file, start + 48);
  }
  return soup;
}

Stl read_text(std::string_view text) {
  Stl soup;
  Scanner line(text);
  std::size_t facet_start = 0;
  bool is_open = false;
  while (line.next_line()) {
    for (std::string_view word = line.word(); !word.empty(); word = line.word()) {
      if (is_keyword(word, "vertex")) {
        for (int axis = 0; axis < 3; ++axis) soup.positions.push_back(line.coordinate());
        is_open = true;
      } else if (is_keyword(word, "endloop")) {
        const std::size_t corners = (soup.positions.size() - facet_start) / 3;
        if (corners != 3) line.fail("the facet has ", corners, " vertices, not 3");
        facet_start = soup.positions.size();
      } else if (is_keyword(word, "solid") || is_keyword(word, "endsolid")) {
        is_open = false;
        line.rest();  // the name may be any word
      }
    }
  }
  if (is_open || facet_start != soup.positions.size()) {
    line.fail("the file is cut short: there is no 'endsolid' after the last whole facet");
  }
  return soup;
}

void weld(Stl& stl) {
  if (stl.positions.empty()) return;
  for (double& value : stl.positions) value += 0.0;  // -0 becomes 0, as bytes are compared
  const std::size_t corners = stl.positions.size() / 3;
  constexpr std::size_t kStride = 3 * sizeof(double);
  stl.faces.resize(corners);
  const std::size_t vertices = meshopt_generateVertexRemap(stl.faces.data(), nullptr, corners,
                                                           stl.positions.data(), corners, kStride);
  Buffer<double> welded(3 * vertices);
  meshopt_remapVertexBuffer(welded.data(), stl.positions.data(), corners, kStride,
                            stl.faces.data());
  stl.positions = std::move(welded);
}

}  // namespace

Stl read_stl(std::string_view file) {
  Stl stl = is_text(file) ? read_text(file) : read_binary(file);
  weld(stl);
  return stl;
}

}  // namespace inkcast::io
