#include <algorithm>
#include <array>
#include <cstring>

#include "inkcast/io/table.h"
#include "inkcast/io/text.h"

namespace inkcast::io {
namespace {

enum class Format : std::uint8_t { Ascii, LittleEndian, BigEndian };

struct Type {
  std::string_view name;
  std::string_view sized_name;
  std::string_view code;

  [[nodiscard]] std::size_t size() const { return code[1] - '0'; }
};

constexpr std::array<Type, 10> kTypes{{{"char", "int8", "i1"},
                                       {"uchar", "uint8", "u1"},
                                       {"short", "int16", "i2"},
                                       {"ushort", "uint16", "u2"},
                                       {"int", "int32", "i4"},
                                       {"uint", "uint32", "u4"},
                                       {"long", "int64", "i8"},
                                       {"ulong", "uint64", "u8"},
                                       {"float", "float32", "f4"},
                                       {"double", "float64", "f8"}}};

/// The bytes that a column's value takes in a binary file, and those of its length if a list.
struct Layout {
  std::size_t value = 0;
  std::size_t length = 0;
};

class PlyReader {
 public:
  explicit PlyReader(std::string_view file) : file_(file), line_(file) {}

  Table read() {
    header();
    body_ = file_.substr(line_.next_offset());
    for (std::size_t e = 0; e < table_.elements.size(); ++e) {
      Element& element = table_.elements[e];
      if (element.columns.empty()) continue;
      if (format_ == Format::Ascii) {
        ascii_rows(element);
      } else {
        binary_rows(element, layouts_[e]);
      }
    }
    if (format_ == Format::Ascii) {
      if (line_.next_line()) line_.fail("there are more rows than the header declares");
    } else if (body_.find_first_not_of(std::string_view(" \r\n\0", 4)) != std::string_view::npos) {
      fail("byte ", file_.size() - body_.size(), ": there is more data than the header declares");
    }
    return std::move(table_);
  }

 private:
  void header() {
    if (!line_.next_line() || !is_keyword(line_.word(), "ply")) {
      line_.fail("a PLY file starts with 'ply'");
    }
    while (line_.next_line()) {
      const std::string_view keyword = line_.word();
      if (keyword == "end_header") return;
      if (keyword == "format") {
        format();
      } else if (keyword == "element") {
        Element& element = table_.elements.emplace_back();
        element.name = line_.word();
        element.count = line_.count();
        layouts_.emplace_back();
      } else if (keyword == "property") {
        property();
      } else if (keyword == "comment") {
        table_.comments.emplace_back(line_.rest());
      } else if (keyword.find("element") != std::string_view::npos ||
                 keyword.find("property") != std::string_view::npos ||
                 keyword.starts_with("format")) {
        // Other lines are skipped, since exporters sign their work in them.
        line_.fail("expected a keyword and a plain space, but found ", quote(keyword));
      }
    }
    line_.fail("the file ends before 'end_header'");
  }

  void format() {
    const std::string_view name = line_.word();
    if (name == "binary_little_endian") {
      format_ = Format::LittleEndian;
    } else if (name == "binary_big_endian") {
      format_ = Format::BigEndian;
    } else if (name != "ascii") {
      line_.fail("unknown format ", quote(name));
    }
  }

  const Type& type_named(std::string_view name) {
    for (const Type& type : kTypes) {
      if (name == type.name || name == type.sized_name) return type;
    }
    line_.fail("unknown type ", quote(name));
  }

  void property() {
    if (table_.elements.empty()) line_.fail("a property comes before any element");
    Column& column = table_.elements.back().columns.emplace_back();
    Layout& layout = layouts_.back().emplace_back();
    std::string_view word = line_.word();
    if (word == "list") {
      const Type& length = type_named(line_.word());
      if (length.code[0] == 'f') line_.fail("a list's length must be an integer");
      column.is_list = true;
      layout.length = length.size();
      word = line_.word();
    }
    const Type& type = type_named(word);
    layout.value = type.size();
    column.declared_type = type.code;
    column.name = line_.word();
    if (column.name.empty()) line_.expected("the property's name");
  }

  void ascii_rows(Element& element) {
    for (std::size_t row = 0; row < element.count; ++row) {
      if (!line_.next_line()) {
        line_.fail("the file ends after ", row, " of ", element.count, " ", quote(element.name),
                   " rows");
      }
      for (Column& column : element.columns) {
        const std::uint32_t size = column.is_list ? line_.count() : 1;
        if (column.is_list) column.sizes.push_back(size);
        for (std::uint32_t i = 0; i < size; ++i) column.append(line_.number());
      }
      if (line_.has_word()) {
        line_.fail(quote(element.name), " row ", row, " has more values than the header declares");
      }
    }
  }

  void binary_rows(Element& element, const std::vector<Layout>& layouts) {
    // Nothing is allocated for rows that the file is too short to hold.
    std::size_t shortest_row = 0;
    std::size_t lists = 0;
    for (const Layout& layout : layouts) {
      lists += layout.length > 0 ? 1 : 0;
      shortest_row += layout.length > 0 ? layout.length : layout.value;
    }
    if (element.count > body_.size() / shortest_row) {
      fail("byte ", file_.size(), ": the file is cut short of its ", element.count, " ",
           quote(element.name), " rows");
    }
    for (std::size_t c = 0; c < layouts.size(); ++c) {
      Column& column = element.columns[c];
      column.stored_type = (format_ == Format::BigEndian ? ">" : "<") + column.declared_type;
      const std::size_t one_each = element.count * layouts[c].value;
      column.bytes.resize(column.is_list ? std::min(3 * one_each, body_.size() / lists) : one_each);
      if (column.is_list) column.sizes.resize(element.count);
    }

    std::vector<std::size_t> filled(layouts.size());
    std::string_view rest = body_;  // a local, which the copies below cannot alias
    for (std::size_t row = 0; row < element.count; ++row) {
      const auto take = [&](std::size_t count, std::size_t size) {
        if (count > UINT32_MAX || count * size > rest.size()) {
          fail("byte ", file_.size() - rest.size(), ": the file is cut short in ",
               quote(element.name), " row ", row, " of ", element.count);
        }
        const std::string_view taken = rest.substr(0, count * size);
        rest.remove_prefix(taken.size());
        return taken;
      };
      for (std::size_t c = 0; c < layouts.size(); ++c) {
        Column& column = element.columns[c];
        const std::size_t size = column.is_list ? to_unsigned(take(1, layouts[c].length)) : 1;
        const std::string_view values = take(size, layouts[c].value);
        if (filled[c] + values.size() > column.bytes.size()) {
          column.bytes.resize(2 * filled[c] + values.size());
        }
        filled[c] += values.copy(column.bytes.data() + filled[c], values.size());
        if (column.is_list) column.sizes[row] = static_cast<std::uint32_t>(size);
      }
    }
    for (std::size_t c = 0; c < layouts.size(); ++c) element.columns[c].bytes.resize(filled[c]);
    body_ = rest;
  }

  [[nodiscard]] std::size_t to_unsigned(std::string_view bytes) const {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const char byte = bytes[format_ == Format::BigEndian ? i : bytes.size() - 1 - i];
      value = value << 8U | static_cast<unsigned char>(byte);
    }
    return value;
  }

  std::string_view file_;
  std::string_view body_;  // what is left of a binary file
  Scanner line_;
  Format format_ = Format::Ascii;
  Table table_;
  std::vector<std::vector<Layout>> layouts_;
};

}  // namespace

Table read_ply(std::string_view file) { return PlyReader(file).read(); }

}  // namespace inkcast::io
