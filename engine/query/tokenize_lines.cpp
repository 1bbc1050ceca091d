#include "engine/query/tokenize_lines.h"

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "engine/error.h"
#include "engine/json.h"
#include "engine/text/analyzer.h"

namespace gpuidx {
namespace {

constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr std::uint64_t kCopiesOfHeldText = 4;  // ours and the analyzer's, each as it grows

class LineWriter {
 public:
  LineWriter(const AnalyzerSettings& settings, bool as_json, Output& out)
      : analyzer_(settings), as_json_(as_json), out_(out) {}

  // No token may span two pieces.
  void add(std::string_view piece) {
    std::size_t begin = 0;
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (piece[i] != '\n' && piece[i] != '\r') continue;
      add_terms(piece.substr(begin, i - begin));
      const bool ends_crlf = piece[i] == '\n' && after_return_;
      if (!ends_crlf) end_line();
      after_return_ = piece[i] == '\r';
      begin = i + 1;
    }
    add_terms(piece.substr(begin));
  }

  void finish() {
    if (in_line_) end_line();
    if (as_json_) out_ << (has_line_ ? "\n]\n" : "[]\n");
  }

 private:
  void add_terms(std::string_view text) {
    if (text.empty()) return;
    in_line_ = true;
    after_return_ = false;
    analyzer_.analyze(text, [this](std::optional<std::string_view> term) {
      if (!term) return;
      if (as_json_) {
        out_ << (has_term_ ? ", " : json_line_start()) << to_json(*term);
      } else {
        if (has_term_) out_ << ' ';
        out_ << *term;
      }
      has_term_ = true;
    });
  }

  std::string_view json_line_start() const { return has_line_ ? ",\n[" : "[\n["; }

  void end_line() {
    if (as_json_ && !has_term_) out_ << json_line_start();
    out_ << (as_json_ ? ']' : '\n');
    has_line_ = true;
    in_line_ = false;
    has_term_ = false;
  }

  Analyzer analyzer_;
  bool as_json_;
  Output& out_;
  bool has_line_ = false;
  bool in_line_ = false;
  bool has_term_ = false;
  bool after_return_ = false;
};

}  // namespace

void tokenize_lines(int descriptor, const AnalyzerSettings& settings, std::uint64_t memory,
                    bool as_json, Output& out) {
  LineWriter lines(settings, as_json, out);
  std::string held;
  std::string buffer(kReadBytes, '\0');
  while (const ssize_t size = read(descriptor, buffer.data(), buffer.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0)
      throw FileError("cannot read the input: " + std::generic_category().message(errno));
    const std::string_view arrived(buffer.data(), size);
    const std::size_t whole = arrived.find_last_of(" \t\r\n") + 1;  // 0 if there is none
    if (whole > 0) {
      lines.add(held.append(arrived.substr(0, whole)));
      held.clear();
      out.flush();
    }
    held.append(arrived.substr(whole));
    if (held.size() > memory / kCopiesOfHeldText) {
      throw FileError("the input has a stretch with no white space that is too long for --memory");
    }
  }
  lines.add(held);
  lines.finish();
}

}  // namespace gpuidx
