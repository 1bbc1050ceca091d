#include "engine/build/input_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <unordered_map>

#include "engine/error.h"

namespace gpuidx {
namespace {

// A file that an interrupted build named but never began is owed only while it exists.
bool is_forgettable(const InputRecord& record) {
  std::error_code ignored;
  return !record.finished && record.account.indexed == 0 &&
         (record.is_stream || !std::filesystem::exists(record.path, ignored));
}

// A pipe that was read to its end is gone: the next one of that name is a new input.
bool can_recur(const InputRecord& record) { return !record.is_stream || !record.finished; }

// Brings a record up to date with its file, and says whether to read it.
bool reconcile(InputRecord& record, const InputFile& file, const std::string& read_flags) {
  const bool same_flags = record.options == read_flags;
  if (!same_flags && record.account.indexed != 0) {
    const auto described = [](const std::string& flags) {
      return flags.empty() ? "no reading options" : flags;
    };
    throw FileError(
        fmt::format("{}: the index holds this file as read with {}, not {}; build a new "
                    "index to read it another way",
                    file.name, described(record.options), described(read_flags)));
  }
  const bool looks_unchanged = record.size == file.size && record.modified == file.modified;
  if (record.finished && record.tail.damaged == 0 && same_flags && looks_unchanged) return false;
  if (record.account.indexed == 0) {  // nothing in the index rests on what was read before
    record.position = {};
    record.account = {};
  }
  record.options = read_flags;
  record.size = file.size;
  record.modified = file.modified;
  record.finished = false;
  record.tail = {};
  return true;
}

}  // namespace

InputPlan InputPlan::make(IndexWriter& index, std::span<const InputFile> files, Shard shard,
                          const std::string& read_flags) {
  InputPlan plan;
  plan.records = index.snapshot().inputs();
  plan.next_input = index.snapshot().commit().next_input;
  for (const InputRecord& planned : index.planned()) {
    plan.records.push_back(planned);
    plan.next_input = planned.number + 1;
  }
  std::erase_if(plan.records, is_forgettable);
  plan.records.reserve(plan.records.size() + files.size() / shard.parts + 1);
  std::unordered_map<std::string_view, std::size_t> place_of;
  for (std::size_t place = 0; place < plan.records.size(); ++place) {
    if (can_recur(plan.records[place])) place_of.emplace(plan.records[place].path, place);
  }

  const std::uint64_t first_number = plan.next_input;
  for (std::size_t i = shard.part; i < files.size(); i += shard.parts) {
    const InputFile& file = files[i];
    const auto [found, is_new] = place_of.emplace(file.path, plan.records.size());
    if (is_new) {
      InputRecord& record = plan.records.emplace_back();
      record.number = first_number + i;
      record.path = file.path;
      record.name = file.name;
      record.is_stream = file.is_stream;
      plan.next_input = first_number + files.size();
    }
    plan.named.push_back(found->second);
    if (reconcile(plan.records[found->second], file, read_flags)) {
      plan.to_read.push_back(found->second);
    }
  }
  std::ranges::sort(plan.to_read);
  return plan;
}

std::optional<std::uint64_t> InputPlan::bytes_to_read() const {
  std::uint64_t bytes = 0;
  for (const std::size_t place : to_read) {
    if (records[place].is_stream) return std::nullopt;
    bytes += records[place].size;
  }
  return bytes;
}

bool InputPlan::is_done() const {
  return std::ranges::all_of(to_read,
                             [this](std::size_t place) { return records[place].finished; });
}

BuildSummary InputPlan::summary() const {
  BuildSummary summary;
  summary.files = named.size();
  summary.files_held = named.size() - to_read.size();
  for (const std::size_t place : named) {
    const InputAccount account = records[place].whole_account();
    summary.account += account;
    if (account.damaged > 0) summary.damaged.push_back(records[place]);
  }
  for (const InputRecord& record : records) {
    if (!record.finished) summary.unfinished.push_back(record.name);
  }
  return summary;
}

}  // namespace gpuidx
