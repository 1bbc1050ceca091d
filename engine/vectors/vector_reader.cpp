#include "engine/vectors/vector_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "engine/error.h"
#include "engine/input/decoded_file.h"
#include "engine/input/lines.h"
#include "engine/train/vector_writer.h"
#include "engine/vectors/fields.h"
#include "engine/vectors/text_row.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

constexpr std::size_t kLongestLine = std::size_t{4} << 20;
constexpr std::size_t kLongestBinaryWord = std::size_t{64} << 10;
constexpr std::size_t kBatchValues = std::size_t{1} << 20;
constexpr std::size_t kBatchLines = std::size_t{1} << 14;
constexpr std::uint64_t kBatchBytes = std::uint64_t{16} << 20;
constexpr std::uint64_t kMostWordBytes = std::uint64_t{2} << 30;
constexpr std::string_view kFastTextMagic = "\xBA\x16\x4F\x2F";

struct Line {
  std::string_view text;
  std::uint64_t number;
};

class Reader {
 public:
  Reader(const std::string& path, const Resources& resources, std::uint64_t max_rows)
      : path_(path),
        file_(path),
        threads_(resources.thread_count()),
        memory_(resources.working_memory() - kBatchBytes),
        max_rows_(max_rows) {}

  WordVectors read() && {
    if (file_.bytes().starts_with(kFastTextMagic)) fail("is a fastText model; give its .vec file");
    fill_lines();
    const std::optional<Line> first = peek_line();
    if (!first) fail("has no vectors");
    const bool has_header = read_header(*first);
    if (has_header && is_binary()) {
      read_binary();
    } else {
      read_text();
    }
    if (has_header && rows_ < max_rows_ && rows_ != declared_rows_) {
      fail(fmt::format("its first line promises {} vectors, and it has {}", declared_rows_, rows_));
    }
    if (rows_ == 0) fail("has no vectors");
    return std::move(vectors_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw FileError(fmt::format("{}: {}", path_, cause));
  }

  [[noreturn]] void fail(const Line& line, std::string_view cause) const {
    fail(fmt::format("line {}: {}", line.number, cause));
  }

  void fill_lines() { is_all_at_hand_ = !file_.fill(kLongestLine); }

  // The next line with any text, if the whole of it is at hand.
  std::optional<Line> peek_line() {
    while (!file_.bytes().empty()) {
      const std::string_view bytes = file_.bytes();
      const std::string_view text = bytes.substr(0, find_line_end(bytes));
      // A CR that is last may be half of a line end.
      if (text.size() + 1 >= bytes.size() && !is_all_at_hand_) {
        if (bytes.size() >= kLongestLine) fail({"", line_number_}, "is longer than 4 MiB");
        break;
      }
      line_bytes_ = text.size() + line_end_size(bytes.substr(text.size()));
      if (!trim(text).empty()) return Line{trim(text), line_number_};
      pass_line();
    }
    return std::nullopt;
  }

  void pass_line() {
    file_.drop(line_bytes_);
    ++line_number_;
  }

  // Learns the dimension, from a header or else from the first row.
  bool read_header(const Line& line) {
    std::string_view rest = line.text;
    const auto rows = as_number<std::uint64_t>(take_field(rest));
    const auto declared = as_number<std::uint64_t>(rest);
    const bool has_header = rows && declared;
    const TextRow row = parse_text_row(line.text, {});
    if (!has_header && row.numbers == 0) fail(line, row.fault);
    const std::uint64_t dimension = has_header ? *declared : row.numbers;
    if (dimension == 0 || dimension > kMaxDimension) {
      fail(line, fmt::format("the dimension must be from 1 to {}", kMaxDimension));
    }
    vectors_ = WordVectors(dimension);
    if (has_header) {
      declared_rows_ = *rows;
      pass_line();
    }
    return has_header;
  }

  // Names say little: word2vec writes either layout under any name. A first row that is not text is
  // binary, unless it looks like text with a mistake in it.
  bool is_binary() const {
    const std::string_view bytes = trim_front(file_.bytes());
    const std::string_view line = trim(bytes.substr(0, find_line_end(bytes)));
    std::vector<float> values(vectors_.dimension());
    if (parse_text_row(line, values).fault.empty()) return false;
    std::string_view rest = bytes;
    take_field(rest);
    const auto is_text = [](char c) { return is_space(c) || (c >= ' ' && c <= '~'); };
    return layout_for(path_) == VectorLayout::kBinary ||
           !std::ranges::all_of(rest.substr(0, values.size() * sizeof(float)), is_text);
  }

  void read_binary() {
    std::vector<float> values(vectors_.dimension());
    const std::size_t row_bytes = values.size() * sizeof(float);
    while (rows_ < max_rows_) {
      file_.fill(kLongestBinaryWord + row_bytes);
      const std::string_view bytes = trim_front(file_.bytes());
      if (bytes.empty()) return;
      const std::string_view word = bytes.substr(0, bytes.find(' '));
      if (bytes.size() <= word.size() + row_bytes || word.contains('\0')) {
        fail(fmt::format("binary vector {} is cut short or damaged", rows_ + 1));
      }
      std::memcpy(values.data(), word.end() + 1, row_bytes);
      if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
        fail(fmt::format("binary vector {} has a value that is not finite", rows_ + 1));
      }
      add(word, values);
      file_.drop(word.end() + 1 + row_bytes - file_.bytes().begin());
    }
  }

  void read_text() {
    const std::size_t dimension = vectors_.dimension();
    std::vector<Line> lines;
    std::vector<TextRow> rows;
    std::vector<float> values;
    while (rows_ < max_rows_ && (fill_lines(), !file_.bytes().empty())) {
      const std::size_t most = std::min({kBatchValues / dimension, kBatchLines, max_rows_ - rows_});
      lines.clear();
      for (std::optional<Line> line; lines.size() < most && (line = peek_line()); pass_line()) {
        lines.push_back(*line);
      }
      rows.resize(lines.size());
      values.resize(lines.size() * dimension);
      const auto values_of = [&](std::size_t i) {
        return std::span(values).subspan(i * dimension, dimension);
      };
      run_in_parallel(threads_, threads_, [&](std::size_t part) {
        const std::size_t end = lines.size() * (part + 1) / threads_;
        for (std::size_t i = lines.size() * part / threads_; i < end; ++i) {
          rows[i] = parse_text_row(lines[i].text, values_of(i));
        }
      });
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (!rows[i].fault.empty()) fail(lines[i], rows[i].fault);
        add(rows[i].word, values_of(i));
      }
    }
  }

  void add(std::string_view word, std::span<const float> values) {
    vectors_.add(word, values);
    // The words' arrays are there twice while they grow.
    const std::uint64_t word_bytes = vectors_.words().bytes();
    if (vectors_.bytes() + word_bytes > memory_ || word_bytes > kMostWordBytes) {
      throw MemoryLimitError(
          fmt::format("{}: the vectors do not fit in memory; use --max-size {} or more --memory",
                      path_, rows_));
    }
    ++rows_;
  }

  const std::string& path_;
  DecodedFile file_;
  unsigned threads_;
  std::uint64_t memory_;
  std::uint64_t max_rows_;

  bool is_all_at_hand_ = false;
  std::uint64_t line_number_ = 1;
  std::size_t line_bytes_ = 0;  // of the line last peeked at, with its end
  std::uint64_t declared_rows_ = 0;
  std::uint64_t rows_ = 0;  // repeated words among them
  WordVectors vectors_{0};
};

}  // namespace

WordVectors read_vectors(const std::string& path, const Resources& resources,
                         std::uint64_t max_rows) {
  return Reader(path, resources, max_rows).read();
}

}  // namespace gpuidx
