#include "tests/input/reading.h"

#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>
#include <utility>

#include "engine/input/utf8.h"

namespace gpuidx::test {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void check(const InputAccount& account) {
  std::uint64_t records = account.indexed;
  for (const auto& [reason, count] : account.skipped) records += count;
  require(records == account.read, "the account does not add up");
  require(
      account.damage.size() == std::min<std::uint64_t>(account.damaged, InputAccount::kDamageKept),
      "damage is not named");
  for (const Damage& damage : account.damage) require(is_utf8(damage.message), "invalid UTF-8");
}

}  // namespace

std::vector<std::string> Reading::texts() const {
  std::vector<std::string> texts;
  texts.reserve(documents.size());
  for (const Doc& document : documents) texts.push_back(document.text);
  return texts;
}

std::string Reading::damage() const {
  std::string messages;
  for (const Damage& damage : account.damage) messages += damage.message + '\n';
  return messages;
}

bool Reading::same_result(const Reading& other) const {
  return documents == other.documents && account == other.account &&
         stops.back().position.offset == other.stops.back().position.offset &&
         stops.back().position.hash == other.stops.back().position.hash;
}

Input::Input(std::string name, std::string_view bytes)
    : name_(std::move(name)), descriptor_(memfd_create("input", 0)) {
  require(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot write");
}

Input::~Input() { close(descriptor_); }

std::string Input::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

Reading Input::read(const ReadOptions& options, const ReadLimits& limits) const {
  return read_source(*open_source(path(), options, limits, {}, name_));
}

Reading Input::resume(const Reading& earlier, const Reading::Stop& stop,
                      const ReadOptions& options) const {
  Reading so_far{earlier.documents, stop.account, {}};
  so_far.documents.resize(stop.documents);
  return read_source(*open_source(path(), options, {}, stop.position, name_), std::move(so_far));
}

Reading read_source(Source& source, Reading so_far) {
  thread_local Chunk chunk;  // serves all sources, as a worker's does
  thread_local DocumentBatch batch;
  std::vector<Doc>& documents = so_far.documents;
  so_far.stops.push_back({source.position(), documents.size(), so_far.account});
  while (source.read(chunk)) {
    const std::uint64_t begin = so_far.stops.back().position.offset;
    const std::uint64_t end = source.position().offset;
    require(end > begin, "the position stood still");
    chunk.parse(batch);
    require(batch.account.indexed == batch.size(), "documents are miscounted");
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto [offset, number] = batch.places[i];
      require(offset >= begin && offset < end, "a document is outside its chunk");
      require(documents.empty() || offset > documents.back().offset, "offsets do not rise");
      const Doc& added =
          documents.emplace_back(Doc{std::string(batch.text_of(i)), std::string(batch.ids[i]),
                                     std::string(batch.urls[i]), offset, number});
      require(is_utf8(added.text) && is_utf8(added.id) && is_utf8(added.url), "invalid UTF-8");
    }
    so_far.account += batch.account;
    so_far.stops.push_back({source.position(), documents.size(), so_far.account});
  }
  require(source.position() == so_far.stops.back().position, "the position moved at the end");
  so_far.account += source.tail();
  check(so_far.account);
  return so_far;
}

void check_consistency(const Input& input, const ReadOptions& options, std::size_t resumptions) {
  const Reading whole = input.read(options);
  ReadLimits tight = chunks_of(1);
  tight.large_bytes = 150;  // sends most records the way of large ones
  const Reading in_steps = input.read(options, tight);
  require(in_steps.same_result(whole), "the result depends on the limits");
  require(input.read(options, chunks_of(100)).same_result(whole),
          "the result depends on the chunks");
  const std::size_t stride = in_steps.stops.size() / resumptions + 1;
  for (std::size_t i = (in_steps.stops.size() - 1) % stride; i < in_steps.stops.size();
       i += stride) {
    require(input.resume(in_steps, in_steps.stops[i], options).same_result(whole),
            "the result depends on where it was resumed");
  }
}

ReadLimits chunks_of(std::size_t bytes) {
  ReadLimits limits;
  limits.chunk_bytes = bytes;
  return limits;
}

}  // namespace gpuidx::test
