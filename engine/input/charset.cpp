#include "engine/input/charset.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kStepBytes = std::size_t{32} << 10;

// Text labelled with the first of a pair is in practice written in the second, which extends it.
constexpr std::array<std::pair<const char*, const char*>, 10> kSupersets{{
    {"US-ASCII", "windows-1252"},
    {"ISO-8859-1", "windows-1252"},
    {"ISO-8859-9", "windows-1254"},
    {"ISO-8859-11", "windows-874"},
    {"TIS-620", "windows-874"},
    {"GB2312", "gb18030"},
    {"GB_2312-80", "gb18030"},
    {"GBK", "gb18030"},
    {"EUC-KR", "windows-949"},
    {"UTF-16", "UTF-16LE"},
}};

std::string_view standard_name(const char* label) {
  UErrorCode status = U_ZERO_ERROR;
  const char* name = ucnv_getAlias(label, 0, &status);
  return U_FAILURE(status) != 0 || name == nullptr ? "" : name;
}

// Passes a bad byte on as a lone surrogate, which the UTF-8 side cannot write either.
void mark_bad_bytes(const void* /*context*/, UConverterToUnicodeArgs* arguments,
                    const char* /*bytes*/, std::int32_t /*size*/, UConverterCallbackReason reason,
                    UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  const UChar surrogate = 0xDC00;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, &surrogate, 1, 0, status);
}

class Converter {
 public:
  explicit Converter(std::string_view charset) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(std::string(charset).c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), mark_bad_bytes, nullptr, nullptr, nullptr, &status);
    ucnv_setSubstChars(to_.getAlias(), "\xFF", 1, &status);
    if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  }

  void append(std::string_view bytes, bool last, Buffer& out) {
    const char* next = bytes.empty() ? "" : bytes.data();
    const char* const end = next + bytes.size();
    for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
      status = U_ZERO_ERROR;
      out.resize(out.size() + kStepBytes);
      char* const limit = out.data() + out.size();
      char* target = limit - kStepBytes;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, limit, &next, end, pivot_.data(),
                     &pivot_read_, &pivot_written_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(last), &status);
      out.resize(target - out.data());
    }
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
};

class ConvertedStream final : public RewrittenStream {
 public:
  ConvertedStream(std::string_view charset, ByteStream& source)
      : RewrittenStream(source), converter_(charset) {}

 private:
  void rewrite(std::string_view bytes, bool last, Buffer& out) override {
    converter_.append(bytes, last, out);
  }

  Converter converter_;
};

}  // namespace

std::string_view find_charset(std::string_view label) {
  if (equals_any_case(label, kUtf8)) return kUtf8;
  const std::string_view name = standard_name(std::string(label).c_str());
  if (name.empty()) return name;
  for (const auto& [subset, superset] : kSupersets) {
    if (name == standard_name(subset)) return superset;
  }
  UErrorCode status = U_ZERO_ERROR;  // ICU has names for some charsets that it was built without
  ucnv_close(ucnv_open(std::string(name).c_str(), &status));
  return U_FAILURE(status) != 0 ? "" : name;
}

std::string_view marked_charset(std::string_view bytes) {
  if (bytes.starts_with(kUtf8Mark)) return kUtf8;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  return bytes.starts_with("\xFE\xFF") ? "UTF-16BE" : "";
}

bool is_wide(std::string_view charset) {
  return charset.starts_with("UTF-16") || charset.starts_with("UTF-32");
}

void convert_to_utf8(std::string_view charset, std::string_view bytes, Buffer& out) {
  out.clear();
  Converter(charset).append(bytes, true, out);
}

std::unique_ptr<ByteStream> convert_to_utf8(std::string_view charset, ByteStream& source) {
  return std::make_unique<ConvertedStream>(charset, source);
}

}  // namespace gpuidx
