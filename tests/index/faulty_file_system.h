#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace gpuidx::test {

// While it lives, RocksDB's writes, syncs, links and renames are counted, and can be made to fail.
// Syncs are only noted, which makes it quick.
class FaultyFileSystem {
 public:
  enum class Fault : std::uint8_t {
    kOneError,        // that operation fails, and the later ones work
    kPowerLoss,       // that and all later ones fail, and nothing more is deleted
    kTableSyncError,  // as the first, but only the syncs of tables are counted
  };

  FaultyFileSystem();
  ~FaultyFileSystem();

  // Counts from 0 again, and strikes at operation `number`.
  void arm(std::uint64_t number, Fault fault);

  // Works again. After a power loss, cuts the files under `folder` back to what was synced. Returns
  // whether the fault struck.
  bool recover(const std::string& folder);

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace gpuidx::test
