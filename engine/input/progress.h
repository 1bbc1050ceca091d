#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "storage/input_record.h"

namespace gpuidx {

// How far reading has come in the decoded input, and the XXH3 hash of all that it has passed.
class Progress {
 public:
  Progress();
  ~Progress();

  void pass(std::string_view bytes) { pass(bytes, bytes.size()); }
  // For input that is not measured in bytes.
  void pass(std::string_view bytes, std::uint64_t distance);

  std::uint64_t offset() const { return offset_; }
  Hash128 hash() const;

 private:
  struct HashState;

  std::unique_ptr<HashState> state_;
  std::uint64_t offset_ = 0;
};

}  // namespace gpuidx
