#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "storage/document_names.h"
#include "storage/snapshot.h"

namespace gpuidx {

// A document is known by its id, else by its URL, else by its input's name, with :N for line or
// record N.
class DocumentNamer {
 public:
  explicit DocumentNamer(Snapshot index) : index_(std::move(index)) {}

  // `input` is the number of the document's input.
  std::string name(DocumentName stored, std::uint64_t input);

 private:
  Snapshot index_;
  std::map<std::uint64_t, std::string> input_names_;  // read when one is first needed
};

}  // namespace gpuidx
