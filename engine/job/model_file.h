// The container of a trained model. Numbers are little-endian.
//
//   8 bytes   "gpuidxmd"
//   u64       the size of the whole file
//   u64       the container's format
//   u64       the size of the directory
//   record    the directory: kind, the kind's version, analyzer, and each section's name and size
//   sections  in the directory's order; zeros pad each to start at a multiple of 64
//   u64       XXH3-64 of all before it
//
// The magic, the size and the checksum stay where they are in every format, so that a damaged file
// is never taken for a newer one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/output.h"
#include "kernels/common/string_list.h"
#include "kernels/cpu/huge_array.h"
#include "storage/analyzer_settings.h"
#include "storage/record_codec.h"

namespace gpuidx {

struct ModelKind {
  std::string_view name;  // the word after `gpuidx train`
  std::uint64_t version;  // of its sections; a reader takes this one and all before it
};

// Gathers named sections. Arrays and string lists are not copied, and must last until write().
class ModelWriter {
 public:
  ModelWriter(ModelKind kind, AnalyzerSettings analyzer)
      : kind_(kind), analyzer_(std::move(analyzer)) {}

  void add_array(std::string name, const std::ranges::contiguous_range auto& array) {
    const auto bytes = std::as_bytes(std::span(array));
    add(std::move(name), {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

  // Anything that storage/record_codec.h encodes, such as a tuple of integers and strings.
  void add_record(std::string name, const auto& record) {
    add(std::move(name), records_.emplace_back(encoded(record)));
  }

  // As two sections: `name`, of the bytes, and `name`.offsets.
  void add_strings(const std::string& name, const StringList& strings);

  // Writes the file and commits it.
  void write(Output& out) const;

 private:
  void add(std::string name, std::string_view bytes) {
    sections_.emplace_back(std::move(name), bytes);
  }

  ModelKind kind_;
  AnalyzerSettings analyzer_;
  std::vector<std::pair<std::string, std::string_view>> sections_;
  std::deque<std::string> records_;
};

// A whole model in memory, checked. Every fault is a FileError that names the file.
class ModelFile {
 public:
  // The file may be compressed, or "-".
  ModelFile(const std::string& path, ModelKind kind);

  const AnalyzerSettings& analyzer() const { return analyzer_; }
  std::uint64_t version() const { return version_; }
  std::uint64_t checksum() const { return checksum_; }
  std::uint64_t size() const { return size_; }

  // Aligned to 64 bytes, and valid while this object, or one moved from it, lives.
  template <class T>
  std::span<const T> array(std::string_view name) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::string_view bytes = section(name);
    require(bytes.size() % sizeof(T) == 0);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  template <class T>
  T record(std::string_view name) const try {
    return decoded<T>(section(name));
  } catch (const MalformedData&) {
    refuse_malformed();
  }

  StringList strings(const std::string& name) const;

  // For a reader's own checks, such as that two sections agree in size.
  void require(bool is_well_formed) const {
    if (!is_well_formed) refuse_malformed();
  }

 private:
  void read_whole();
  void read_directory(ModelKind kind);
  std::string_view section(std::string_view name) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuse_malformed() const;

  std::string path_;
  HugeArray<char> bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t checksum_ = 0;
  std::uint64_t version_ = 0;
  AnalyzerSettings analyzer_;
  std::map<std::string, std::string_view, std::less<>> sections_;
};

}  // namespace gpuidx
