#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "inkcast/core/error.h"

namespace inkcast::io {

/// A short piece of a file, quoted, and safe to put in a message whatever its bytes are.
inline std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 32;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

/// Reads a text format line by line and word by word. A '#' starts a comment.
/// Errors name the line, which is counted only then, so any part of a file can be read alone.
class Scanner {
 public:
  /// Reads `file` from offset `begin`, the start of a line, to `end`.
  explicit Scanner(std::string_view file, std::size_t begin = 0,
                   std::size_t end = std::string_view::npos)
      : file_(file), next_(file.data() + begin), end_(file.data() + std::min(end, file.size())) {
    if (begin == 0 && file.substr(0, end).starts_with("\xEF\xBB\xBF")) next_ += 3;
    if (file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF")) {
      inkcast::fail("it is UTF-16 text; save it as UTF-8");
    }
    at_ = line_end_ = next_;
  }

  /// Moves to the next line that has a word. False at the end.
  bool next_line() {
    while (next_ != end_) {
      at_ = next_;
      find_line_end();
      if (has_word()) return true;
    }
    return false;
  }

  /// Joins on the following lines for as long as each ends in a backslash.
  void join_continued_lines() {
    while (next_ != end_ && is_continued({at_, line_end_})) find_line_end();
  }

  static bool is_continued(std::string_view line) {
    return line.ends_with('\\') || line.ends_with("\\\r");
  }

  bool has_word() {
    while (at_ != line_end_ && is_space(*at_)) ++at_;
    return at_ != line_end_ && *at_ != '#';
  }

  /// The next word of this line; empty if there is none.
  std::string_view word() {
    if (!has_word()) return {};
    const char* start = at_;
    while (!at_word_end()) ++at_;
    return {start, at_};
  }

  /// What is left of this line, '#' and all.
  std::string_view rest() {
    const std::string_view text(at_, line_end_);
    at_ = line_end_;
    return text;
  }

  /// Steps over `text` if it comes next.
  bool skip(std::string_view text) {
    if (!std::string_view(at_, line_end_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  [[nodiscard]] bool at_word_end() const {
    return at_ == line_end_ || is_space(*at_) || *at_ == '#';
  }

  double number() {
    if (!has_word()) expected("a number");
    double value = 0;
    const auto [stop, error] =
        fast_float::from_chars(at_ + (*at_ == '+' ? 1 : 0), line_end_, value);
    const char* start = std::exchange(at_, stop);
    if (error == std::errc::invalid_argument || !at_word_end()) {
      at_ = start;
      expected("a number");
    }
    // Older Windows programs print 1.#IND, 1.#QNAN and 1.#INF.
    if (at_ != line_end_ && at_[-1] == '.' && (skip("#I") || skip("#Q"))) {
      while (!at_word_end()) ++at_;
      return NAN;
    }
    return value;
  }

  double coordinate() {
    const double value = number();
    if (!std::isfinite(value)) fail("a coordinate is NaN or infinite");
    return value;
  }

  /// A number that counts or indexes something.
  std::uint32_t count() {
    const double value = number();
    if (!(value >= 0 && value <= UINT32_MAX) || value != std::floor(value)) {
      fail("expected a count or an index, but found ", std::to_string(value));
    }
    return static_cast<std::uint32_t>(value);
  }

  /// The digits that come next, with their sign. Something other than a space may follow.
  std::int64_t integer() {
    constexpr int kMostDigits = 18;
    const char* start = at_;
    const bool is_negative = skip("-");
    if (!is_negative) skip("+");
    std::int64_t value = 0;
    int digits = 0;
    for (; at_ != line_end_ && *at_ >= '0' && *at_ <= '9' && digits < kMostDigits; ++digits) {
      value = 10 * value + (*at_++ - '0');
    }
    if (digits == 0) {
      at_ = start;
      expected("an index");
    }
    return is_negative ? -value : value;
  }

  /// Where the line after this one starts.
  [[nodiscard]] std::size_t next_offset() const { return next_ - file_.data(); }

  /// Whether the file stops in this line, without a line break.
  [[nodiscard]] bool is_unfinished() const { return line_end_ == file_.data() + file_.size(); }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    inkcast::fail("line ", 1 + std::ranges::count(file_.substr(0, at_ - file_.data()), '\n'), ": ",
                  parts...);
  }

  [[noreturn]] void expected(const char* what) {
    const std::string_view found = word();
    if (found.empty()) {
      fail("expected ", what, ", but the ", is_unfinished() ? "file is cut short" : "line ends");
    }
    const bool has_comma = found.find(',') != std::string_view::npos;
    fail("expected ", what, ", but found ", quote(found),
         has_comma ? " (numbers take a decimal point, and spaces between them)" : "");
  }

 private:
  static bool is_space(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\\'; }

  void find_line_end() {
    const std::size_t length = std::string_view(next_, end_).find('\n');
    line_end_ = length == std::string_view::npos ? end_ : next_ + length;
    next_ = line_end_ == end_ ? end_ : line_end_ + 1;
  }

  std::string_view file_;
  const char* next_;
  const char* end_;
  const char* at_;
  const char* line_end_;
};

/// Whether `word` is `lower`, in any case.
inline bool is_keyword(std::string_view word, std::string_view lower) {
  return std::ranges::equal(
      word, lower, [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b; });
}

}  // namespace inkcast::io
