#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

class DocumentFilter;

enum class Format : std::uint8_t { kAuto, kWarc, kArc, kJsonl, kParquet, kHtml, kText, kLines };

// In the order of Format.
inline constexpr std::array<std::string_view, 8> kFormatNames{"auto",    "warc", "arc",  "jsonl",
                                                              "parquet", "html", "text", "lines"};

std::string_view name_of(Format format);

// Throws UsageError for a name that is not in kFormatNames.
Format format_named(std::string_view name);

// How files become documents. An empty string asks for the default.
struct ReadOptions {
  Format format = Format::kAuto;
  std::string text_field;
  std::string id_field;
  std::string url_field;
  std::string encoding;
  std::vector<std::string> languages;              // keep only documents labelled with one of these
  std::shared_ptr<const DocumentFilter> filter{};  // keep only those that it accepts
  std::string label_field{};  // for training a classifier; by default none is read

  bool operator==(const ReadOptions&) const = default;
};

// Throws UsageError for an unknown encoding, or for options that the format has no use for.
void validate(const ReadOptions& options);

// The flags that ask for these options; empty for the defaults.
std::string to_flags(const ReadOptions& options);

}  // namespace gpuidx
