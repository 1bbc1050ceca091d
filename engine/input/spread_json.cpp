#include "engine/input/spread_json.h"

#include <cstdint>
#include <optional>

#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

class JsonLinesStream final : public RewrittenStream {
 public:
  using RewrittenStream::RewrittenStream;

  const StreamFault* fault() const override {
    return source().fault() == nullptr && unclosed_ ? &*unclosed_ : source().fault();
  }

 private:
  void rewrite(std::string_view bytes, bool last, Buffer& out) override {
    out.resize(bytes.size());
    char* next = out.data();
    for (const char c : bytes) {
      if (const std::optional<char> kept = in_string_ ? inside_string(c) : outside_string(c)) {
        *next++ = *kept;
        line_is_open_ = *kept != '\n';
      }
    }
    out.resize(next - out.data());
    if (last && in_array_) {
      unclosed_ = {StreamFault::Kind::kBroken, "the JSON array is cut short"};
    }
  }

  char inside_string(char c) {
    in_string_ = (escaped_ || c != '"') && c != '\n';
    escaped_ = !escaped_ && c == '\\';
    return is_line_end(c) ? '\t' : c;  // still malformed, but still one record
  }

  std::optional<char> outside_string(char c) {
    if (depth_ == 0 && (is_space(c) || c == ',' || c == ']' || (c == '[' && !in_array_))) {
      if (c == '[' || c == ']') in_array_ = c == '[';
      return line_is_open_ ? std::optional('\n') : std::nullopt;
    }
    if (c == '{' || c == '[') ++depth_;
    if ((c == '}' || c == ']') && depth_ > 0) --depth_;
    in_string_ = c == '"';
    return is_line_end(c) ? ' ' : c;
  }

  std::uint64_t depth_ = 0;  // inside a record
  bool in_array_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  bool line_is_open_ = false;
  std::optional<StreamFault> unclosed_;
};

}  // namespace

std::unique_ptr<ByteStream> to_json_lines(ByteStream& source) {
  return std::make_unique<JsonLinesStream>(source);
}

}  // namespace gpuidx
