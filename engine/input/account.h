// The names in an InputAccount, and how entries are made. docs/input.md explains each name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/input/read_options.h"
#include "storage/input_record.h"

namespace gpuidx {

namespace reason {

// Not documents.
inline constexpr std::string_view kEmpty = "empty";
inline constexpr std::string_view kBinary = "binary";
inline constexpr std::string_view kWarcinfo = "warcinfo";
inline constexpr std::string_view kRequest = "request";
inline constexpr std::string_view kMetadata = "metadata";
inline constexpr std::string_view kRevisit = "revisit";
inline constexpr std::string_view kOtherRecord = "other_record";
inline constexpr std::string_view kCrawlerLog = "crawler_log";
inline constexpr std::string_view kHttpStatus = "http_status";
inline constexpr std::string_view kNotText = "not_text";
inline constexpr std::string_view kOtherLanguage = "other_language";
inline constexpr std::string_view kUnlabelled = "unlabelled";
inline constexpr std::string_view kOtherLabel = "other_label";
inline constexpr std::string_view kNoLabel = "no_label";

// Documents lost to damage.
inline constexpr std::string_view kCut = "cut";
inline constexpr std::string_view kMalformed = "malformed";
inline constexpr std::string_view kTooLarge = "too_large";
inline constexpr std::string_view kUnreadable = "unreadable";

// Repairs.
inline constexpr std::string_view kInvalidUtf8 = "invalid_utf8";
inline constexpr std::string_view kLoneSurrogate = "lone_surrogate";
inline constexpr std::string_view kWrongLength = "wrong_length";
inline constexpr std::string_view kUnknownCharset = "unknown_charset";
inline constexpr std::string_view kWrongHttpEncoding = "wrong_http_encoding";
inline constexpr std::string_view kTruncatedBody = "truncated_body";
inline constexpr std::string_view kNoIdField = "no_id_field";
inline constexpr std::string_view kNoUrlField = "no_url_field";
inline constexpr std::string_view kNoValue = "no_value";

}  // namespace reason

// Makes entries about a file, or about one member of an archive.
class Accountant {
 public:
  Accountant(InputAccount& account, std::string_view member) : account_(account), member_(member) {}

  void skip(std::string_view why, std::uint64_t records = 1);
  void repair(std::string_view what);
  void damage(std::uint64_t offset, std::string_view message);

  void lose(std::string_view why, std::uint64_t offset, std::string_view message) {
    skip(why);
    damage(offset, message);
  }

 private:
  InputAccount& account_;
  std::string_view member_;
};

// One sentence on why the inputs that `account` sums up gave no documents.
std::string explain_no_documents(const InputAccount& account, const ReadOptions& options);

}  // namespace gpuidx
