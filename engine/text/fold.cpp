#include "engine/text/fold.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <cstdint>
#include <stdexcept>

#include "engine/text/char_tables.h"
#include "engine/text/invisible.h"

namespace gpuidx {
namespace {

void compose(icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc != nullptr && nfc->spanQuickCheckYes(text, status) != text.length()) {
    text = nfc->normalize(text, status);
  }
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
}

// The characters that this changes are all in the Basic Multilingual Plane.
void tidy_marks(icu::UnicodeString& text) {
  for (std::int32_t i = text.length() - 1; i >= 0; --i) {
    if (text[i] == u'’') text.setCharAt(i, u'\'');
    if (is_invisible(text[i])) text.remove(i, 1);
  }
}

// Lower-casing İ gives an i with a second dot, as does an I that was lowered before its dot.
void drop_second_dots(icu::UnicodeString& text) {
  for (std::int32_t i = 1; i < text.length(); ++i) {
    while (text[i] == u'\u0307' && text[i - 1] == u'i') text.remove(i, 1);
  }
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string valid;
  return icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
}

bool is_settled(std::string_view token) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(token.data());
  for (std::size_t next = 0; next < token.size();) {
    UChar32 c = 0;
    U8_NEXT_UNSAFE(bytes, next, c);
    if (c >= 0x80 && (entry_in(kUnicodeChars, c) & kSettled) == 0) return false;
  }
  return true;
}

void fold(std::string_view token, bool keep_case, std::string& folded) {
  if (is_ascii(token)) {
    folded = token;
    if (keep_case) return;
    for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return;
  }
  auto text = icu::UnicodeString::fromUTF8(token);
  tidy_marks(text);
  if (!keep_case) text.toLower(icu::Locale::getRoot());
  compose(text);
  if (!keep_case && text.indexOf(u'\u0307') >= 0) {
    drop_second_dots(text);
    compose(text);
  }
  folded.clear();
  text.toUTF8String(folded);
}

}  // namespace gpuidx
