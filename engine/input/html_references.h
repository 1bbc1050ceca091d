#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gpuidx {

// Decodes character references by the rules of HTML5. They come from Gumbo, as libxml2 2.9 knows
// only HTML4's names, and leaves "&nbsp" without its semicolon as a word.
class HtmlReferences {
 public:
  // Removes what may be a reference from the front of `text`, which follows an ampersand. Returns
  // what it stands for, or the same characters, valid until the next call.
  std::string_view decode(std::string_view& text);

 private:
  std::string reference_;
  std::unordered_map<std::string, std::string> known_;
};

}  // namespace gpuidx
