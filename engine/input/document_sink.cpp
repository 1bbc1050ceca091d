#include "engine/input/document_sink.h"

#include "engine/input/ascii.h"
#include "engine/input/utf8.h"

namespace gpuidx {
namespace {

void end_string(StringList& list) {
  list.offsets.push_back(static_cast<std::uint32_t>(list.bytes.size()));
}

}  // namespace

bool DocumentSink::check_language(std::string_view labels) {
  if (options_.languages.empty()) return true;
  bool labelled = false;
  while (!labels.empty()) {
    const std::string_view label = trim(split_off(labels, ','));
    labelled = labelled || !label.empty();
    for (const std::string& wanted : options_.languages) {
      if (equals_any_case(label, trim(wanted))) return true;
    }
  }
  skip(labelled ? reason::kOtherLanguage : reason::kUnlabelled);
  return false;
}

bool DocumentSink::add(RecordPlace place, const Document& document) {
  if (document.text.empty()) {
    skip(reason::kEmpty);
    return false;
  }
  if (!check_language(document.languages)) return false;

  std::string& text = batch_.text;
  const std::size_t begin = text.size();
  text.reserve(begin + document.text.size() + 1);  // or the line feed would copy a large record
  text.append(document.text).push_back('\n');
  const bool invalid = !document.is_utf8 && blank_invalid_utf8(std::span(text).subspan(begin));
  if (invalid) repair(reason::kInvalidUtf8);
  batch_.ends.push_back(static_cast<std::uint32_t>(text.size()));
  batch_.places.push_back(place);
  add_names(place, document);
  ++batch_.account.read;
  ++batch_.account.indexed;
  return invalid;
}

void DocumentSink::add_names(RecordPlace place, const Document& document) {
  std::string& ids = batch_.ids.bytes;
  if (document.id.empty() && document.url.empty() && !member_.empty()) {
    append_as_utf8(input_name_, ids);
    ids += '/';
    append_as_utf8(member_, ids);
    if (place.number != 0) ids.append(":").append(std::to_string(place.number));
  }
  append_as_utf8(document.id, ids);
  end_string(batch_.ids);
  append_as_utf8(document.url, batch_.urls.bytes);
  end_string(batch_.urls);
  if (options_.label_field.empty()) return;
  append_as_utf8(document.label, batch_.labels.bytes);
  end_string(batch_.labels);
}

}  // namespace gpuidx
