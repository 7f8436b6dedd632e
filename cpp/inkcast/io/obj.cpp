#include "inkcast/io/obj.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <iterator>

#include "inkcast/core/parallel.h"
#include "inkcast/io/text.h"

namespace inkcast::io {
namespace {

struct Counts {
  std::size_t vertices = 0;
  std::size_t uvs = 0;
  std::size_t normals = 0;
  std::size_t polygons = 0;
};

/// Whole lines of the file. A first pass counts what each piece holds, so that the second can
/// write it in place and resolve relative indices.
struct Piece {
  std::size_t begin = 0;
  std::size_t end = 0;
  Counts own;
  Counts before;
  // These are joined afterwards, as only parsing shows their lengths.
  Buffer<float> colors;
  Buffer<std::uint32_t> vertex_indices;
  Buffer<std::uint32_t> uv_indices;
  Buffer<std::uint32_t> normal_indices;
  std::vector<ObjStatement> statements;
  std::exception_ptr error;
};

std::vector<Piece> split(std::string_view text, std::size_t piece_size) {
  std::vector<Piece> pieces;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = text.find('\n', begin + piece_size);
    while (end != std::string_view::npos && Scanner::is_continued(text.substr(0, end))) {
      end = text.find('\n', end + 1);
    }
    pieces.emplace_back().begin = begin;
    begin = pieces.back().end = end == std::string_view::npos ? text.size() : end + 1;
  }
  return pieces;
}

std::string_view keyword_of(Scanner& line) {
  const std::string_view keyword = line.word();
  // A name or a path may well end in a backslash.
  if (keyword.starts_with('v') || keyword == "f") line.join_continued_lines();
  return keyword;
}

void count_lines(std::string_view text, Piece& piece) {
  for (Scanner line(text, piece.begin, piece.end); line.next_line();) {
    const std::string_view keyword = keyword_of(line);
    piece.own.vertices += keyword == "v" ? 1 : 0;
    piece.own.uvs += keyword == "vt" ? 1 : 0;
    piece.own.normals += keyword == "vn" ? 1 : 0;
    piece.own.polygons += keyword == "f" ? 1 : 0;
  }
}

class PieceParser {
 public:
  PieceParser(std::string_view text, Piece& piece, const Counts& total, Obj& obj)
      : line_(text, piece.begin, piece.end),
        piece_(piece),
        seen_(piece.before),
        total_(total),
        obj_(obj) {}

  void parse() {
    piece_.vertex_indices.reserve(3 * piece_.own.polygons);
    while (line_.next_line()) {
      const std::string_view keyword = keyword_of(line_);
      if (keyword == "v") {
        vertex();
      } else if (keyword == "f") {
        polygon();
      } else if (keyword == "vt") {
        float* uv = &obj_.uvs[2 * seen_.uvs++];
        uv[0] = static_cast<float>(line_.number());
        uv[1] = line_.has_word() ? static_cast<float>(line_.number()) : 0;
      } else if (keyword == "vn") {
        float* normal = &obj_.normals[3 * seen_.normals++];
        for (int axis = 0; axis < 3; ++axis) normal[axis] = static_cast<float>(line_.number());
      } else if (keyword == "usemtl" || keyword == "mtllib" || keyword == "o" || keyword == "g" ||
                 keyword == "s") {
        piece_.statements.push_back(
            {std::string(keyword), std::string(line_.rest()), seen_.polygons});
      } else if (keyword == "V" || keyword == "F" || keyword.starts_with("v\xC2") ||
                 keyword.starts_with("f\xC2")) {
        // Skipping a vertex would shift every index after it.
        line_.fail("expected 'v' or 'f' and a plain space, but found ", quote(keyword));
      }
    }
  }

 private:
  void vertex() {
    double* position = &obj_.positions[3 * seen_.vertices];
    for (int axis = 0; axis < 3; ++axis) position[axis] = line_.coordinate();
    // One more number is a weight, which only curves use. Three or more are a colour.
    std::array<float, 3> extra{};
    std::size_t count = 0;
    while (count < 3 && line_.has_word()) extra[count++] = static_cast<float>(line_.number());
    if (count == 3) {
      piece_.colors.resize(3 * (seen_.vertices - piece_.before.vertices), NAN);
      piece_.colors.insert(piece_.colors.end(), extra.begin(), extra.end());
    }
    ++seen_.vertices;
  }

  void polygon() {
    const std::size_t first = piece_.vertex_indices.size();
    while (line_.has_word()) {
      const std::size_t corner = piece_.vertex_indices.size();
      piece_.vertex_indices.push_back(index("vertex", seen_.vertices, total_.vertices));
      if (line_.at_word_end()) continue;
      bool has_normal = line_.skip("//");
      if (!has_normal && line_.skip("/") && !line_.at_word_end()) {
        optional_index(piece_.uv_indices, corner, "UV", seen_.uvs, total_.uvs);
        has_normal = line_.skip("/");
      }
      if (has_normal && !line_.at_word_end()) {
        optional_index(piece_.normal_indices, corner, "normal", seen_.normals, total_.normals);
      }
      if (!line_.at_word_end()) line_.expected("a space after the index");
    }
    const std::size_t size = piece_.vertex_indices.size() - first;
    if (size < 3 && line_.is_unfinished()) line_.expected("three corners");
    obj_.sizes[seen_.polygons++] = static_cast<std::uint32_t>(size);
  }

  std::uint32_t index(const char* what, std::size_t seen, std::size_t total) {
    const std::int64_t written = line_.integer();
    const std::int64_t resolved =
        written < 0 ? written + static_cast<std::int64_t>(seen) : written - 1;
    if (resolved < 0 || resolved >= static_cast<std::int64_t>(total)) {
      line_.fail("the face uses ", what, " ", written, ", but the file has ",
                 written < 0 ? seen : total, written < 0 ? " so far" : ", numbered from 1");
    }
    return static_cast<std::uint32_t>(resolved);
  }

  void optional_index(Buffer<std::uint32_t>& indices, std::size_t corner, const char* what,
                      std::size_t seen, std::size_t total) {
    // Some exporters write these indices although they were told to leave the data out.
    if (total == 0) {
      line_.integer();
      return;
    }
    indices.resize(corner, kNoIndex);
    indices.push_back(index(what, seen, total));
  }

  Scanner line_;
  Piece& piece_;
  Counts seen_;
  const Counts& total_;
  Obj& obj_;
};

/// Joins one list of every piece, each padded to `length(piece)`. Empty if all of them are.
template <class T, class Length>
Buffer<T> join(std::vector<Piece>& pieces, Buffer<T> Piece::* list, T padding, Length length) {
  if (std::ranges::all_of(pieces, [&](const Piece& piece) { return (piece.*list).empty(); })) {
    return {};
  }
  std::vector<std::size_t> starts{0};
  for (const Piece& piece : pieces) starts.push_back(starts.back() + length(piece));
  Buffer<T> joined(starts.back());
  parallel_for(pieces.size(), 1, [&](std::size_t p) {
    T* copied = std::ranges::copy(pieces[p].*list, joined.data() + starts[p]).out;
    std::fill(copied, joined.data() + starts[p + 1], padding);
  });
  return joined;
}

}  // namespace

Obj read_obj(std::string_view text, std::size_t piece_size) {
  std::vector<Piece> pieces = split(text, piece_size);
  parallel_for(pieces.size(), 1, [&](std::size_t p) { count_lines(text, pieces[p]); });
  Counts total;
  for (Piece& piece : pieces) {
    piece.before = total;
    total.vertices += piece.own.vertices;
    total.uvs += piece.own.uvs;
    total.normals += piece.own.normals;
    total.polygons += piece.own.polygons;
  }

  Obj obj;
  obj.positions.resize(3 * total.vertices);
  obj.uvs.resize(2 * total.uvs);
  obj.normals.resize(3 * total.normals);
  obj.sizes.resize(total.polygons);
  parallel_for(pieces.size(), 1, [&](std::size_t p) {
    try {
      PieceParser(text, pieces[p], total, obj).parse();
    } catch (const Error&) {
      pieces[p].error = std::current_exception();
    }
  });
  for (Piece& piece : pieces) {
    // The error reported is the file's first, not the one that a thread happened to meet first.
    if (piece.error) std::rethrow_exception(piece.error);
    std::ranges::move(piece.statements, std::back_inserter(obj.statements));
  }

  const auto corners = [](const Piece& piece) { return piece.vertex_indices.size(); };
  obj.vertex_indices = join(pieces, &Piece::vertex_indices, kNoIndex, corners);
  obj.uv_indices = join(pieces, &Piece::uv_indices, kNoIndex, corners);
  obj.normal_indices = join(pieces, &Piece::normal_indices, kNoIndex, corners);
  obj.colors =
      join(pieces, &Piece::colors, NAN, [](const Piece& piece) { return 3 * piece.own.vertices; });
  return obj;
}

}  // namespace inkcast::io
