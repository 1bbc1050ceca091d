// The file GPUIDX, which marks a folder as an index. It holds one line,
//
//   gpuidx index, format 1, commit 00000000000000000007, building 0, check 0123456789abcdef
//
// and processes lock single bytes of it: one to be the writer, one to open the database, and one
// for each tier that they read. The system drops a dead process's locks.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace gpuidx {

struct MarkerState {
  // The database has at least this commit. RocksDB takes a damaged end of its manifest for a write
  // cut short, and would quietly open at an earlier one.
  std::uint64_t commit = 0;
  bool building = true;  // a writer has begun and not finished
};

class Marker {
 public:
  // Holds a lock until it is destroyed, which must be before its marker is.
  using Gate = std::unique_ptr<const Marker, void (*)(const Marker*)>;

  // Throws IndexError unless the folder is an index.
  static Marker for_reading(const std::filesystem::path& folder);

  // Makes the file if it is missing. Throws IndexError if there is another writer.
  static Marker for_writing(const std::filesystem::path& folder);

  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

  // Readers share the gate while they open the database; the writer closes it to change anything.
  Gate share_gate() const;
  Gate close_gate() const;

  // Both need the gate. read() throws IndexError for damage or a newer format.
  MarkerState read() const;
  void write(const MarkerState& state) const;
  void sync() const;

  // A tier that any marker has pinned is not dropped. Both need the gate.
  void pin_tier(std::uint64_t commit) const;
  bool is_tier_pinned(std::uint64_t commit) const;

 private:
  Marker(const std::filesystem::path& folder, bool writing);

  bool lock(int command, short type, std::uint64_t byte) const;
  Gate gate(short type) const;
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path folder_;
  int descriptor_;
};

}  // namespace gpuidx
