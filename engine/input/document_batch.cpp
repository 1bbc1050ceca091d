#include "engine/input/document_batch.h"

#include <algorithm>
#include <utility>

namespace gpuidx {

void DocumentBatch::remove(const std::vector<bool>& is_removed, std::string_view why) {
  const std::uint64_t removed = std::ranges::count(is_removed, true);
  if (removed == 0) return;
  DocumentBatch kept;
  kept.text.reserve(text.size());
  for (std::size_t i = 0; i < size(); ++i) {
    if (is_removed[i]) continue;
    kept.text.append(text_of(i)).push_back('\n');
    kept.ends.push_back(kept.text.size());
    kept.places.push_back(places[i]);
    kept.ids.push_back(ids[i]);
    kept.urls.push_back(urls[i]);
    if (labels.size() > 0) kept.labels.push_back(labels[i]);
  }
  kept.account = std::move(account);
  kept.account.indexed -= removed;
  kept.account.skipped[std::string(why)] += removed;
  *this = std::move(kept);
}

}  // namespace gpuidx
