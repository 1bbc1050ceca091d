#include "engine/input/html_references.h"

#include <gumbo.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

constexpr std::size_t kLongestReference = 34;
constexpr std::size_t kMostKnown = 8192;

const GumboNode* last_child(const GumboNode* node) {
  const GumboVector& children = node->v.element.children;
  return static_cast<const GumboNode*>(children.data[children.length - 1]);
}

std::string ask_gumbo(const std::string& reference) {
  const std::string page = ".&" + reference;  // the dot keeps white space from being dropped
  GumboOutput* output = gumbo_parse_with_options(&kGumboDefaultOptions, page.data(), page.size());
  std::string text = last_child(last_child(output->root))->v.text.text + 1;
  gumbo_destroy_output(&kGumboDefaultOptions, output);
  return text;
}

// Gumbo lets such a number overflow.
bool is_past_unicode(std::string_view reference) {
  if (!reference.starts_with('#')) return false;
  const bool is_hex = starts_any_case(reference, "#x");
  std::uint32_t code = 0;
  const std::errc error =
      std::from_chars(reference.data() + (is_hex ? 2 : 1), reference.data() + reference.size(),
                      code, is_hex ? 16 : 10)
          .ec;
  return error == std::errc::result_out_of_range || code > 0x10FFFF;
}

}  // namespace

std::string_view HtmlReferences::decode(std::string_view& text) {
  const std::size_t most = std::min(text.size(), kLongestReference);
  std::size_t size = text.starts_with('#') ? 1 : 0;
  while (size < most && (is_letter(text[size]) || is_digit(text[size]))) ++size;
  if (size == 0) return "&";
  if (size < text.size() && text[size] == ';') ++size;
  reference_ = text.substr(0, size);
  text.remove_prefix(size);

  if (const auto found = known_.find(reference_); found != known_.end()) return found->second;
  if (is_past_unicode(reference_)) return " ";
  if (known_.size() == kMostKnown) known_.clear();
  return known_[reference_] = ask_gumbo(reference_);
}

}  // namespace gpuidx
