// Reads an input to its end, and checks what must hold for any input at all.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/source.h"

namespace gpuidx::test {

struct Doc {
  std::string text;
  std::string id;
  std::string url;
  std::uint64_t offset;
  std::uint64_t number;

  bool operator==(const Doc&) const = default;
};

struct Reading {
  struct Stop {
    InputPosition position;
    std::size_t documents;  // before it
    InputAccount account;   // likewise
  };

  std::vector<Doc> documents;
  InputAccount account;     // with the tail
  std::vector<Stop> stops;  // the start, and then one after each chunk

  std::vector<std::string> texts() const;
  std::string damage() const;  // the messages, a line each
  bool same_result(const Reading& other) const;
};

// A file in memory. The readers see `name`.
class Input {
 public:
  Input(std::string name, std::string_view bytes);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  Reading read(const ReadOptions& options = {}, const ReadLimits& limits = {}) const;

  // What the earlier reading had at `stop`, and then the rest of this input.
  Reading resume(const Reading& earlier, const Reading::Stop& stop,
                 const ReadOptions& options = {}) const;

 private:
  std::string path() const;

  std::string name_;
  int descriptor_;
};

// Throws std::logic_error if the source breaks its contract.
Reading read_source(Source& source, Reading so_far = {});

// Throws std::logic_error if the result depends on the size of chunks, or on where it was resumed.
// Tries at most `resumptions` places.
void check_consistency(const Input& input, const ReadOptions& options, std::size_t resumptions);

ReadLimits chunks_of(std::size_t bytes);

}  // namespace gpuidx::test
