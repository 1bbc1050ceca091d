#include "engine/input/part.h"

#include <fmt/core.h>

#include <utility>

#include "engine/input/ascii.h"
#include "engine/input/charset.h"
#include "engine/input/decompress.h"
#include "engine/input/detect.h"
#include "engine/input/parquet_framer.h"
#include "engine/input/spread_json.h"

namespace gpuidx {
namespace {

bool has_records(Format format) {
  return format == Format::kWarc || format == Format::kArc || format == Format::kJsonl ||
         format == Format::kParquet;
}

// Whether the file has too few bytes for its compression to be known.
bool is_cut_in_magic(std::string_view head) {
  using namespace std::string_view_literals;
  for (const auto magic : {"\x1F\x8B\x08"sv, "\x28\xB5\x2F\xFD"sv, "\xFD\x37zXZ\0"sv, "BZh9"sv}) {
    if (magic.starts_with(head)) return true;
  }
  return false;
}

}  // namespace

Part::Part(ByteStream& stream, std::string_view name, std::string member, std::size_t depth,
           ReadContext& context)
    : context_(context), depth_(depth), origin_{.member = std::move(member)} {
  auto first = std::make_unique<PeekStream>(stream);
  top_ = first.get();
  layers_.push_back(std::move(first));
  if (has_compression_extension(name) && is_cut_in_magic(top_->head()) &&
      top_->fault() == nullptr) {
    skip_reason_ = reason::kCut;
    complaint_ = fmt::format("the file is cut short at byte {}", top_->head().size());
    return;
  }
  while (const std::optional<Compression> compression = compression_of(top_->head())) {
    if (!deepen()) return;
    add_layer(decompress(*top_, *compression, context.limits.window_bytes));
  }
  if (is_tar(top_->head(), name)) {
    if (deepen()) archive_ = std::make_unique<TarReader>(*top_);
    return;
  }
  origin_.format = choose_format(name);
  if (skip_reason_.empty()) open_framer(stream);
}

bool Part::finish(Accountant& accountant) {
  if (framer_) return framer_->finish(accountant);
  const std::uint64_t offset = context_.progress.offset();
  const bool stopped = top_->head().size() < PeekStream::kHeadBytes - kUtf8Mark.size();
  if (archive_) {
    if (archive_->fault() != nullptr) accountant.damage(offset, archive_->fault()->message);
  } else if (!complaint_.empty()) {
    accountant.lose(skip_reason_, offset, complaint_);
  } else if (stopped && top_->fault() != nullptr) {
    accountant.lose(reason::kUnreadable, offset, top_->fault()->message);
  } else {
    accountant.skip(skip_reason_);
  }
  return false;
}

void Part::add_layer(std::unique_ptr<ByteStream> layer) {
  auto peek = std::make_unique<PeekStream>(*layer);
  top_ = peek.get();
  layers_.push_back(std::move(layer));
  layers_.push_back(std::move(peek));
}

bool Part::deepen() {
  if (++depth_ <= kMaxContainerDepth) return true;
  skip_reason_ = reason::kUnreadable;
  complaint_ = fmt::format("archives and compression are nested deeper than the limit of {} levels",
                           kMaxContainerDepth);
  return false;
}

// Also brings text into UTF-8, with no byte order mark.
Format Part::choose_format(std::string_view name) {
  const Format asked = context_.options.format;
  const Format named = format_by_name(name);
  std::string_view charset = marked_charset(top_->head());
  if (charset.empty()) {
    const Format signed_as = format_by_signature(top_->head());
    if (signed_as != Format::kAuto && (asked == Format::kAuto || asked == signed_as)) {
      return signed_as;
    }
    if (!context_.options.encoding.empty()) charset = find_charset(context_.options.encoding);
    if (!is_wide(charset) || has_binary_signature(top_->head())) {
      if (!is_text(named)) return named;
      // A page may declare a charset of its own, and crawl records are measured in bytes.
      const Format format = asked != Format::kAuto ? asked : format_of_text(top_->head(), named);
      if (format != Format::kJsonl && format != Format::kText && format != Format::kLines) {
        return format;
      }
    }
  }
  origin_.is_decoded = true;
  if (!charset.empty() && charset != kUtf8) add_layer(convert_to_utf8(charset, *top_));
  if (top_->head().starts_with(kUtf8Mark)) top_->skip(kUtf8Mark.size());
  if (!is_text(named)) return named;
  if (asked != Format::kAuto) return asked;
  const Format signed_as = format_by_signature(top_->head());
  return signed_as != Format::kAuto ? signed_as : format_of_text(top_->head(), named);
}

// If it is not, says why it is skipped.
bool Part::is_text(Format named) {
  const std::string_view head = top_->head();
  const bool has_gap = top_->fault() != nullptr && top_->fault()->kind == StreamFault::Kind::kLoss;
  if (head.empty() && !has_gap) {
    skip_reason_ = reason::kEmpty;
  } else if (looks_like_utf16(head)) {
    skip_reason_ = reason::kUnreadable;
    complaint_ = fmt::format("this looks like UTF-16 with no byte order mark; try --encoding {}",
                             head.front() == 0 ? "utf-16be" : "utf-16le");
  } else if (has_binary_signature(head) || (is_binary(head) && !has_records(named))) {
    skip_reason_ = reason::kBinary;  // under the name of a data file, it is damage to be found
  }
  return skip_reason_.empty();
}

void Part::open_framer(const ByteStream& stream) {
  const Format format = origin_.format;
  auto& [options, limits, progress] = context_;
  if (format == Format::kParquet) {
    const auto* file = layers_.size() == 1 ? dynamic_cast<const FileStream*>(&stream) : nullptr;
    framer_ = make_parquet_framer(*top_, file, progress, options, limits);
  } else if (format == Format::kWarc || format == Format::kArc) {
    framer_ = make_crawl_framer(format, *top_, progress, limits);
  } else if (format == Format::kJsonl || format == Format::kLines) {
    if (format == Format::kJsonl && is_spread_json(top_->head())) add_layer(to_json_lines(*top_));
    framer_ = make_line_framer(format, *top_, progress, options, limits);
  } else {
    framer_ = make_file_framer(format, *top_, progress, limits);
  }
}

}  // namespace gpuidx
