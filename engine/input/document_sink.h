#pragma once

#include <string>
#include <string_view>

#include "engine/input/account.h"
#include "engine/input/document_batch.h"
#include "engine/input/read_options.h"

namespace gpuidx {

// What a parser found in a record. Only the text is required.
struct Document {
  std::string_view text;
  std::string_view id{};
  std::string_view url{};
  std::string_view languages{};  // separated by commas
  std::string_view label{};
  bool is_utf8 = false;  // whether the text is known to be valid already
};

// Where parsers put their results. It applies the rules that all formats share.
class DocumentSink : public Accountant {
 public:
  // `member` is empty outside an archive.
  DocumentSink(DocumentBatch& batch, const ReadOptions& options, std::string_view input_name,
               std::string_view member)
      : Accountant(batch.account, member),
        batch_(batch),
        options_(options),
        input_name_(input_name),
        member_(member) {}

  const ReadOptions& options() const { return options_; }

  // Makes room for so much more text, which then need not be copied as it grows.
  void expect(std::size_t bytes) { batch_.text.reserve(batch_.text.size() + bytes); }

  // Skips the record and returns false if --lang rules it out.
  bool check_language(std::string_view labels);

  // Adds the document, or skips it if it is empty or in another language. Returns whether its text
  // had invalid UTF-8, which becomes spaces.
  bool add(RecordPlace place, const Document& document);

 private:
  void add_names(RecordPlace place, const Document& document);

  DocumentBatch& batch_;
  const ReadOptions& options_;
  std::string_view input_name_;
  std::string_view member_;
};

}  // namespace gpuidx
