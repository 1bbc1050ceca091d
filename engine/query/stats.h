#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/export.h"
#include "storage/snapshot.h"

namespace gpuidx {

struct IndexStats {
  struct Figure {
    const char* name;
    std::variant<std::uint64_t, bool, std::string> value;
  };

  std::uint32_t format = 0;
  IndexSettings settings;
  CorpusSize size;
  std::uint64_t terms = 0;
  bool complete = false;
  std::vector<InputRecord> inputs;
  InputAccount account;  // of all the inputs

  // The size and the settings, under the names that users see.
  GPUIDX_API std::vector<Figure> figures() const;
};

IndexStats read_stats(const Snapshot& index);

}  // namespace gpuidx
