// An input that a program makes in memory. One thread adds documents, and a build reads them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/export.h"
#include "engine/input/fields.h"
#include "engine/input/source.h"

namespace gpuidx {

class GPUIDX_API DocumentFeed {
 public:
  DocumentFeed(std::string name, const ReadOptions& options);
  ~DocumentFeed();

  const std::string& name() const;

  // Copies the document, after a flush() if full(). Throws FileError for one over kMaxRecordBytes.
  void add(const Document& document);

  // The same for a record with named fields, which are chosen as in JSON Lines. There is a value,
  // perhaps empty, for each of fields(). While wants_keys(), first show every path that it has.
  std::span<const Field> fields() const;
  bool wants_keys() const;
  void see_key(std::string_view path);
  void add_record(std::span<const std::string_view> values);

  // Only flush() ever waits for the build. It throws Interrupted if that has failed.
  bool full() const;
  void flush();

  // The rest is for the build. First the adding thread's part.
  void wait_until_open();
  void finish();
  void abandon();  // the source then throws FileError

  // The source goes on from `resume` as a file's does, and must not outlive the feed.
  std::unique_ptr<Source> open(const ReadLimits& limits, const InputPosition& resume);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuidx
