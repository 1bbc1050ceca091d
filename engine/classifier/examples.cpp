#include "engine/classifier/examples.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "engine/error.h"
#include "engine/input/ascii.h"
#include "engine/input/source.h"
#include "engine/pass/term_coder.h"

namespace gpuidx {
namespace {

// An n-gram's key is the key of all but its last term, times this, plus that term's.
constexpr std::uint64_t kNgramMultiplier = 0x9E3779B97F4A7C15;
constexpr std::size_t kBytesPerTermKey = 128;  // of the reader's memory; the key itself takes 8

// Removes and returns the first word, which is empty only if none is left.
std::string_view take_ascii_word(std::string_view& text) {
  text = trim_front(text);
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
  text.remove_prefix(word.size());
  return word;
}

// The same between any of Unicode's white space. The text is valid UTF-8.
std::string_view take_unicode_word(std::string_view& text) {
  const auto take_while = [&](bool is_white) {
    std::size_t size = 0;
    for (std::size_t next = 0; next < text.size(); size = next) {
      UChar32 c = 0;
      U8_NEXT_UNSAFE(text, next, c);
      if ((u_isUWhiteSpace(c) != 0) != is_white) break;
    }
    return std::exchange(text, text.substr(size)).substr(0, size);
  };
  take_while(true);
  return take_while(false);
}

// False if the value is a number that no feature may have.
bool add_real_feature(std::string_view word, ExampleBatch& examples) {
  const std::size_t sign = word.rfind('=');
  const std::string_view digits =
      sign == kNowhere || sign == 0 ? "" : without_prefix(word.substr(sign + 1), "+");
  double value = -1;
  const char* const end = digits.data() + digits.size();
  const bool is_number = !digits.empty() && std::from_chars(digits.data(), end, value).ptr == end;
  if (is_number && !(value >= 0 && value <= std::numeric_limits<float>::max())) return false;
  examples.keys.push_back(key_of(is_number ? word.substr(0, sign) : word));
  examples.values.push_back(is_number ? static_cast<float>(value) : 1);
  examples.without_value += !is_number && !digits.empty() ? 1 : 0;
  return true;
}

}  // namespace

ExampleFormat choose_format(std::string_view name, ReadOptions& read) {
  if (name == "events") return ExampleFormat::kEvents;
  if (name == "real-events") return ExampleFormat::kRealEvents;
  if (name == "doccat") return ExampleFormat::kDoccat;
  if (std::ranges::count(kFormatNames, name) == 0) {
    throw UsageError(fmt::format("unknown format '{}'; choose from events, real-events, doccat, {}",
                                 name, fmt::join(kFormatNames, ", ")));
  }
  read.format = format_named(name);
  return ExampleFormat::kDocuments;
}

ReadOptions reading_for(ExampleFormat format, ReadOptions options) {
  if (format == ExampleFormat::kDocuments) return options;
  if (!(options.text_field + options.id_field + options.url_field + options.label_field).empty() ||
      !options.languages.empty()) {
    throw UsageError("events and doccat lines have no fields and no language to choose");
  }
  options.format = Format::kLines;
  return options;
}

FeatureKey key_of(std::string_view name) { return XXH3_64bits(name.data(), name.size()); }

float shared_value(TermWeighting weighting, std::size_t features) {
  return weighting == TermWeighting::kCount || features == 0 ? 1 : 1 / static_cast<float>(features);
}

std::size_t RepeatRemover::remove_repeats(std::span<std::uint32_t> features, std::size_t limit) {
  constexpr std::size_t kBits = 64;
  seen_.resize(std::max(seen_.size(), limit / kBits + 1));
  std::size_t kept = 0;
  for (const std::uint32_t feature : features) {
    std::uint64_t& word = seen_[feature / kBits];
    features[kept] = feature;
    kept += ~word >> feature % kBits & 1;
    word |= std::uint64_t{1} << feature % kBits;
  }
  for (const std::uint32_t feature : features.first(kept)) seen_[feature / kBits] = 0;
  return kept;
}

ExampleReader::ExampleReader(const FeatureSettings& settings, ExampleFormat format,
                             std::size_t memory)
    : settings_(settings), format_(format), most_terms_(memory / kBytesPerTermKey) {
  if (!is_text(format)) return;
  const auto code_of = [this](std::string_view term) -> std::uint32_t {
    if (term.empty() || std::ranges::binary_search(settings_.analyzer.stop_words, term)) {
      return TermCoder::kLeftOut;
    }
    term_keys_.push_back(key_of(term));
    return term_keys_.size() - 1;
  };
  coder_ = std::make_unique<TermCoder>(settings.analyzer, code_of, memory / 8 * 7);
}

ExampleReader::~ExampleReader() = default;

void ExampleReader::read(const DocumentBatch& batch, std::string_view input,
                         ExampleBatch& examples) {
  examples.list.clear();
  examples.keys.clear();
  examples.values.clear();
  examples.without_value = 0;
  if (format_ != ExampleFormat::kDocuments) return read_lines(batch, input, examples);
  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    examples.list.push_back({i, 0, batch.labels.size() > 0 ? batch.labels[i] : ""});
  }
  add_ngrams(batch.text, batch, examples);
}

void ExampleReader::read_lines(const DocumentBatch& batch, std::string_view input,
                               ExampleBatch& examples) {
  const bool is_doccat = format_ == ExampleFormat::kDoccat;
  if (is_doccat) unlabelled_ = batch.text;
  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    const auto refuse = [&](std::string_view cause) {
      return FileError(fmt::format("{}: line {} {}", input, batch.places[i].number, cause));
    };
    // Any longer, and the line would have been cut into several documents.
    if (batch.text_of(i).size() >= kTextCutBytes) {
      throw refuse("has 1 MiB or more; put an example a line, or long texts in JSON Lines");
    }
    // Files that were joined have a mark at the start of each.
    std::string_view rest = without_prefix(batch.text_of(i), kUtf8Mark);
    const std::string_view label = is_doccat ? take_unicode_word(rest) : take_ascii_word(rest);
    if (label.empty()) continue;
    if (is_doccat) std::fill_n(&unlabelled_[label.data() - batch.text.data()], label.size(), ' ');
    for (std::string_view word; !is_doccat && !(word = take_ascii_word(rest)).empty();) {
      if (format_ == ExampleFormat::kEvents) {
        examples.keys.push_back(key_of(word));
      } else if (!add_real_feature(word, examples)) {
        throw refuse(fmt::format(
            "has '{0}', but a value must be from 0 to 3e38; if all that is a name, write {0}=1",
            word));
      }
    }
    examples.list.push_back({i, static_cast<std::uint32_t>(examples.keys.size()), label});
  }
  if (is_doccat) add_ngrams(unlabelled_, batch, examples);
}

// An n-gram may cross a line end, so that wrapping a text changes nothing. Under kPresence every
// document also has the empty feature, which learns how common each label is.
void ExampleReader::add_ngrams(std::string_view text, const DocumentBatch& batch,
                               ExampleBatch& examples) {
  if (term_keys_.size() > most_terms_) {
    coder_->forget();
    term_keys_.clear();
  }
  coder_->code(text, batch.ends);
  std::vector<FeatureKey>& keys = examples.keys;
  std::size_t most_keys = 0;
  for (const ExampleBatch::Example& example : examples.list) {
    most_keys += coder_->codes_of(example.document).size() * settings_.ngrams + 1;
  }
  keys.resize(most_keys);
  FeatureKey* out = keys.data();
  for (ExampleBatch::Example& example : examples.list) {
    if (settings_.weighting == TermWeighting::kPresence) *out++ = key_of("");
    const FeatureKey* const terms = out;
    for (const std::uint32_t code : coder_->codes_of(example.document)) {
      if (code != TermCoder::kEndOfLine) *out++ = term_keys_[code];
    }
    const std::size_t count = out - terms;
    const FeatureKey* shorter = terms;
    for (std::size_t n = 2; n <= std::min<std::size_t>(settings_.ngrams, count); ++n) {
      const FeatureKey* const prefixes = std::exchange(shorter, out);
      for (std::size_t i = 0; i + n <= count; ++i) {
        *out++ = prefixes[i] * kNgramMultiplier + terms[i + n - 1];
      }
    }
    example.end = out - keys.data();
  }
  keys.resize(out - keys.data());
}

}  // namespace gpuidx
