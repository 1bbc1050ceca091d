#include "engine/query/tokenize_lines.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "engine/error.h"
#include "engine/job/json.h"
#include "engine/pass/term_coder.h"

namespace gpuidx {
namespace {

constexpr std::size_t kReadBytes = std::size_t{64} << 10;
// Ours, the writer's and the coder's, each as it grows.
constexpr std::uint64_t kCopiesOfHeldText = 12;
constexpr std::uint64_t kMostHeldBytes = std::uint64_t{1} << 29;

class LineWriter {
 public:
  LineWriter(const AnalyzerSettings& settings, std::uint64_t memory, bool as_json, Output& out)
      : coder_(settings, std::bind_front(&LineWriter::code_of, this), memory / 2),
        most_term_bytes_(std::min(memory / 8, kMostHeldBytes)),
        as_json_(as_json),
        separator_(as_json ? ", " : " "),
        out_(out) {}

  // No token may span two pieces.
  void add(std::string_view piece) {
    if (terms_.bytes.size() > most_term_bytes_) {
      coder_.forget();
      terms_.clear();
    }
    cut_into_lines(piece);
    coder_.code(text_, ends_);
    for (std::size_t line = 0; line < ends_.size(); ++line) {
      if (line > 0) end_line();
      add_terms(coder_.codes_of(line));
    }
    in_line_ = in_line_ || !(piece.empty() || piece.ends_with('\n') || after_return_);
  }

  void finish() {
    if (in_line_) end_line();
    if (as_json_) out_ << (has_line_ ? "\n]\n" : "[]\n");
  }

 private:
  std::uint32_t code_of(std::string_view term) {
    if (term.empty()) return TermCoder::kLeftOut;
    terms_.bytes += separator_;
    terms_.push_back(as_json_ ? to_json(term) : term);
    return terms_.size() - 1;
  }

  // The coder takes each line as a document, and what follows the last line end as one more.
  void cut_into_lines(std::string_view piece) {
    text_.clear();
    ends_.clear();
    std::size_t line_feed = piece.find('\n');
    std::size_t carriage_return = piece.find('\r');
    for (std::size_t begin = 0;;) {
      const std::size_t end = std::min({line_feed, carriage_return, piece.size()});
      const bool ends_crlf = after_return_ && end == begin && end == line_feed;
      if (!ends_crlf) {
        text_.append(piece.substr(begin, end - begin)).push_back('\n');
        ends_.push_back(text_.size());
      }
      if (begin < piece.size()) after_return_ = end == carriage_return;
      if (end == piece.size()) return;
      begin = end + 1;
      if (end == line_feed) line_feed = piece.find('\n', begin);
      if (end == carriage_return) carriage_return = piece.find('\r', begin);
    }
  }

  void add_terms(std::span<const std::uint32_t> codes) {
    for (const std::uint32_t code : codes) {
      if (code == TermCoder::kEndOfLine) return;
      if (as_json_ && !has_term_) out_ << json_line_start();
      out_ << terms_[code].substr(has_term_ ? 0 : separator_.size());
      has_term_ = true;
    }
  }

  std::string_view json_line_start() const { return has_line_ ? ",\n[" : "[\n["; }

  void end_line() {
    if (as_json_ && !has_term_) out_ << json_line_start();
    out_ << (as_json_ ? ']' : '\n');
    has_line_ = true;
    in_line_ = false;
    has_term_ = false;
  }

  TermCoder coder_;
  StringList terms_;  // by their codes, as they are printed, each after a separator
  std::uint64_t most_term_bytes_;
  bool as_json_;
  std::string_view separator_;
  Output& out_;
  std::string text_;
  std::vector<std::uint32_t> ends_;
  bool has_line_ = false;
  bool in_line_ = false;
  bool has_term_ = false;
  bool after_return_ = false;
};

}  // namespace

void tokenize_lines(int descriptor, const AnalyzerSettings& settings, std::uint64_t memory,
                    bool as_json, Output& out) {
  LineWriter lines(settings, memory, as_json, out);
  std::string held;
  std::string buffer(kReadBytes, '\0');
  while (const ssize_t size = read(descriptor, buffer.data(), buffer.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) {
      throw FileError("cannot read the input: " + std::generic_category().message(errno));
    }
    const std::string_view arrived(buffer.data(), size);
    const std::size_t whole = arrived.find_last_of(" \t\r\n") + 1;  // 0 if there is none
    if (whole > 0) {
      lines.add(held.append(arrived.substr(0, whole)));
      held.clear();
      out.flush();
    }
    held.append(arrived.substr(whole));
    if (held.size() > std::min(memory / kCopiesOfHeldText, kMostHeldBytes)) {
      throw FileError("the input has a stretch with no white space that is too long for --memory");
    }
  }
  lines.add(held);
  lines.finish();
}

}  // namespace gpuidx
