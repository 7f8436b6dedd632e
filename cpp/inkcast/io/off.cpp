#include <cmath>
#include <initializer_list>
#include <span>
#include <vector>

#include "inkcast/io/table.h"
#include "inkcast/io/text.h"

namespace inkcast::io {
namespace {

void add_columns(Element& element, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    Column& column = element.columns.emplace_back();
    column.name = name;
    column.declared_type = "f8";
  }
}

void next_row(Scanner& line, const Element& element, std::size_t row) {
  if (!line.next_line()) {
    line.fail("the file ends after ", row, " of ", element.count, " ", element.name, " rows");
  }
}

void remaining_numbers(Scanner& line, std::vector<double>& numbers) {
  numbers.clear();
  while (line.has_word()) numbers.push_back(line.number());
}

/// Fewer than three numbers are no colour: one is an index into a palette that is not in the file.
void append_color(std::span<const double> numbers, Column* rgba) {
  for (std::size_t channel = 0; channel < 4; ++channel) {
    rgba[channel].append(numbers.size() >= 3 && channel < numbers.size() ? numbers[channel] : NAN);
  }
}

struct Header {
  bool has_uvs = false;
  bool has_colors = false;
  bool has_normals = false;
};

/// Reads the optional [ST][C][N]OFF, and stops before the counts.
Header read_header(Scanner& line) {
  if (!line.next_line()) line.fail("the file is empty");
  Header header;
  header.has_uvs = line.skip("ST");
  header.has_normals = line.skip("N");
  header.has_colors = line.skip("C");
  header.has_normals = line.skip("N") || header.has_normals;
  // The counts may follow with no space at all, as in much of ModelNet.
  if (!line.skip("OFF")) line.skip("off");
  if (!line.has_word()) line.next_line();
  if (line.skip("BINARY")) line.fail("binary OFF is not supported; save it as text");
  return header;
}

void read_vertices(Scanner& line, const Header& header, Element& vertices) {
  add_columns(vertices, {"x", "y", "z"});
  if (header.has_normals) add_columns(vertices, {"nx", "ny", "nz"});
  if (header.has_colors) add_columns(vertices, {"red", "green", "blue", "alpha"});
  if (header.has_uvs) add_columns(vertices, {"s", "t"});
  std::vector<double> numbers;
  for (std::size_t row = 0; row < vertices.count; ++row) {
    next_row(line, vertices, row);
    Column* column = vertices.columns.data();
    for (int axis = 0; axis < 3; ++axis) (column++)->append(line.coordinate());
    for (int axis = 0; header.has_normals && axis < 3; ++axis) (column++)->append(line.number());
    remaining_numbers(line, numbers);
    const std::size_t uv_count = header.has_uvs ? 2 : 0;
    if (numbers.size() < uv_count) line.expected("texture coordinates");
    if (header.has_colors) {
      append_color(std::span(numbers).first(numbers.size() - uv_count), column);
      column += 4;
    }
    for (const double value : std::span(numbers).last(uv_count)) (column++)->append(value);
  }
}

void read_faces(Scanner& line, std::size_t vertex_count, Element& faces) {
  add_columns(faces, {"vertex_indices", "red", "green", "blue", "alpha"});
  Column& corners = faces.columns[0];
  corners.is_list = true;
  std::vector<double> numbers;
  bool has_colors = false;
  for (std::size_t row = 0; row < faces.count; ++row) {
    next_row(line, faces, row);
    corners.sizes.push_back(line.count());
    for (std::uint32_t corner = 0; corner < corners.sizes.back(); ++corner) {
      const std::uint32_t index = line.count();
      if (index >= vertex_count) {
        line.fail("the face uses vertex ", index, ", but the file has ", vertex_count,
                  ", numbered from 0");
      }
      corners.append(index);
    }
    remaining_numbers(line, numbers);
    append_color(numbers, &faces.columns[1]);
    has_colors = has_colors || numbers.size() >= 3;
  }
  if (!has_colors) faces.columns.resize(1);
}

}  // namespace

Table read_off(std::string_view text) {
  Scanner line(text);
  const Header header = read_header(line);
  Table table;
  table.elements.push_back({"vertex", line.count(), {}});
  table.elements.push_back({"face", line.count(), {}});
  read_vertices(line, header, table.elements[0]);
  read_faces(line, table.elements[0].count, table.elements[1]);
  // A list of edges may follow, whose rows are too short to be faces.
  while (line.next_line()) {
    int words = 0;
    while (!line.word().empty()) ++words;
    if (words > 3) line.fail("there are more faces than the header declares");
  }
  return table;
}

}  // namespace inkcast::io
