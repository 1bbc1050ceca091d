#include "engine/query/document_namer.h"

namespace gpuidx {

std::string DocumentNamer::name(DocumentName stored, std::uint64_t input) {
  if (!stored.id.empty()) return std::move(stored.id);
  if (!stored.url.empty()) return std::move(stored.url);
  if (input_names_.empty()) {
    for (InputRecord& record : index_.inputs()) {
      input_names_[record.number] = std::move(record.name);
    }
  }
  const auto found = input_names_.find(input);
  if (found == input_names_.end()) throw MalformedData();
  return stored.number == 0 ? found->second : found->second + ':' + std::to_string(stored.number);
}

}  // namespace gpuidx
