#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuidx {

enum class Format : std::uint8_t { kAuto, kWarc, kArc, kJsonl, kParquet, kHtml, kText, kLines };

// How files become documents. An empty string asks for the default.
struct ReadOptions {
  Format format = Format::kAuto;
  std::string text_field;
  std::string id_field;
  std::string url_field;
  std::string encoding;
  std::vector<std::string> languages;  // keep only documents labelled with one of these
};

}  // namespace gpuidx
