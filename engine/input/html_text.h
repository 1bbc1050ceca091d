#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "engine/input/buffer.h"
#include "engine/input/html_references.h"

namespace gpuidx {

// libxml2 takes quadratic time over either of these.
inline constexpr std::size_t kMaxHtmlAttributes = 4096;   // of one tag
inline constexpr std::size_t kMaxHtmlNameBytes = 80'000;  // of a page's distinct names

// The charset that a page declares for itself, or nothing.
std::string_view declared_charset(std::string_view html);

// Finds the text that a browser shows, and the title. Blocks, cells and <br> end lines, and white
// space is collapsed.
class HtmlText {
 public:
  // `html` is valid UTF-8, and is overwritten. Returns nothing for a page past the limits above.
  // The text lasts until the next call.
  std::optional<std::string_view> extract(std::span<char> html);

  void clear() { text_.clear(); }

 private:
  class Page;

  HtmlReferences references_;
  Buffer text_;
};

}  // namespace gpuidx
