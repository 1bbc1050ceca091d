// One pass over any input that `build` reads, for jobs that answer for each document:
//
//   DocumentPass pass(options, model_bytes);
//   ...a TermCoder for each of pass.workers(), with pass.coder_bytes()...
//   pass.run([&](unsigned worker, const PassBatch& batch) -> DocumentPass::Deliver {
//     coders[worker].code(batch.text, batch.ends);
//     ...work out `answers` from coders[worker].codes_of(i)...
//     return [&batch, answers = std::move(answers)] { ...print batch.name_of(i), answers[i]... };
//   });
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/export.h"
#include "engine/input/document_batch.h"
#include "engine/input/input_list.h"
#include "engine/input/source.h"
#include "engine/job/resources.h"

namespace gpuidx {

class DocumentFeed;

struct PassProgress {
  std::uint64_t stored_bytes = 0;  // read from the files, as they are on disk
  std::uint64_t total_bytes = 0;   // 0 if a pipe is among the inputs
  std::uint64_t documents = 0;
};

struct PassOptions {
  std::vector<std::string> inputs;  // files, folders, or "-"
  DocumentFeed* feed = nullptr;     // one more input, after those
  ReadOptions read;
  bool fail_on_damage = false;
  Resources resources;
  // Called about ten times a second, from any thread but one at a time. It may throw.
  std::function<void(const PassProgress&)> on_progress;
};

struct PassSummary {
  unsigned threads = 0;
  std::uint64_t files = 0;
  std::uint64_t text_bytes = 0;
  InputAccount account;              // `indexed` counts the documents
  std::vector<InputRecord> damaged;  // the name and account of each file that lost text
};

// Some documents of one input, at least one, in order.
struct PassBatch : DocumentBatch {
  std::string_view input;  // as the user named it

  // Its id, else its URL, else its place: the name that an index would give it.
  GPUIDX_API std::string name_of(std::size_t document) const;
};

class DocumentPass {
 public:
  // Called one at a time, in the order of the input, while its batch still lasts.
  using Deliver = std::function<void()>;
  // Called on all the workers at once.
  using Work = std::function<Deliver(unsigned worker, const PassBatch& batch)>;

  // The caller holds `held_bytes` of the memory, and `worker_bytes` more for each worker. Throws
  // UsageError, MemoryLimitError, or FileError for an input that does not exist.
  explicit DocumentPass(PassOptions options, std::uint64_t held_bytes = 0,
                        std::uint64_t worker_bytes = 0);

  unsigned workers() const { return workers_; }

  // What is set aside for each worker's TermCoder.
  std::size_t coder_bytes() const { return coder_bytes_; }

  // Throws FileError if there is no document at all, or at damage if the options ask for that.
  PassSummary run(const Work& work) const;

 private:
  PassOptions options_;
  std::vector<InputFile> files_;
  unsigned workers_;
  std::size_t coder_bytes_;
  ReadLimits limits_;
};

}  // namespace gpuidx
