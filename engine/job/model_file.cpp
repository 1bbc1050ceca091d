#include "engine/job/model_file.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "engine/error.h"
#include "engine/input/decoded_file.h"

namespace gpuidx {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array kModelMagic = {'g', 'p', 'u', 'i', 'd', 'x', 'm', 'd'};
constexpr std::uint64_t kModelFormat = 1;
constexpr std::uint64_t kSectionAlignment = 64;
constexpr std::uint64_t kChecksumBytes = sizeof(std::uint64_t);

struct ModelHeader {
  std::array<char, 8> magic;
  std::uint64_t file_bytes;
  std::uint64_t format;
  std::uint64_t directory_bytes;
};

struct ModelDirectory {
  std::string kind;
  std::uint64_t version = 0;
  AnalyzerSettings analyzer;
  std::vector<std::pair<std::string, std::uint64_t>> sections;
};

auto fields(RecordOf<ModelDirectory> auto& directory) {
  auto& analyzer = directory.analyzer;
  return std::tie(directory.kind, directory.version, analyzer.tokenizer, analyzer.keep_case,
                  analyzer.stemmer, analyzer.stop_words, directory.sections);
}

std::uint64_t section_start(std::uint64_t previous_end) {
  return (previous_end + kSectionAlignment - 1) / kSectionAlignment * kSectionAlignment;
}

std::string_view bytes_of_value(const auto& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

void ModelWriter::add_strings(const std::string& name, const StringList& strings) {
  add(name, strings.bytes);
  add_array(name + ".offsets", strings.offsets);
}

void ModelWriter::write(Output& out) const {
  ModelDirectory directory{std::string(kind_.name), kind_.version, analyzer_, {}};
  for (const auto& [name, bytes] : sections_) directory.sections.emplace_back(name, bytes.size());
  const std::string directory_bytes = encoded(directory);
  std::uint64_t end = sizeof(ModelHeader) + directory_bytes.size();
  for (const auto& [name, bytes] : sections_) end = section_start(end) + bytes.size();
  const ModelHeader header{kModelMagic, end + kChecksumBytes, kModelFormat, directory_bytes.size()};

  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  if (XXH3_64bits_reset(hash.get()) != XXH_OK) throw std::bad_alloc();
  std::uint64_t written = 0;
  const auto put = [&](std::string_view bytes) {
    XXH3_64bits_update(hash.get(), bytes.data(), bytes.size());
    out << bytes;
    written += bytes.size();
  };
  put(bytes_of_value(header));
  put(directory_bytes);
  for (const auto& [name, bytes] : sections_) {
    put(std::string(section_start(written) - written, '\0'));
    put(bytes);
  }
  (out << bytes_of_value(XXH3_64bits_digest(hash.get()))).commit();
}

ModelFile::ModelFile(const std::string& path, ModelKind kind) : path_(path) {
  read_whole();
  try {
    read_directory(kind);
  } catch (const MalformedData&) {
    refuse_malformed();
  }
}

// The stated size is not trusted with an allocation, since nothing has checked it yet.
void ModelFile::read_whole() {
  DecodedFile file(path_);
  file.fill(sizeof(ModelHeader));
  const std::string_view magic = bytes_of_value(kModelMagic);
  if (file.bytes().empty() || !magic.starts_with(file.bytes().substr(0, magic.size()))) {
    refuse("is not a gpuidx model; `gpuidx train maxent` and `gpuidx train rnnlm` make them");
  }
  ModelHeader header{.magic = {}, .file_bytes = sizeof header, .format = 0, .directory_bytes = 0};
  if (file.bytes().size() >= sizeof header)
    std::memcpy(&header, file.bytes().data(), sizeof header);
  while (size_ <= header.file_bytes && file.fill(1)) {
    const std::string_view piece = file.bytes();
    std::ranges::copy(piece, bytes_.reserve(size_ + piece.size()) + size_);
    size_ += piece.size();
    file.drop(piece.size());
  }
  if (size_ < std::max(header.file_bytes, sizeof header + kChecksumBytes)) {
    refuse(
        fmt::format("the model is cut short at byte {}; copy it again, or train it anew", size_));
  }
  std::memcpy(&checksum_, &bytes_[size_ - kChecksumBytes], kChecksumBytes);
  if (checksum_ != XXH3_64bits(bytes_.data(), size_ - kChecksumBytes)) {
    refuse("the model is damaged: its checksum is wrong; copy it again, or train it anew");
  }
}

void ModelFile::read_directory(ModelKind kind) {
  const auto refuse_newer = [&](std::uint64_t found, std::uint64_t known) {
    if (found <= known) return;
    refuse(fmt::format("the model has format {}, and this gpuidx reads up to {}; use a newer one",
                       found, known));
  };
  ByteReader in({bytes_.data(), size_ - kChecksumBytes});
  ModelHeader header{};
  std::memcpy(&header, in.bytes(sizeof header).data(), sizeof header);
  refuse_newer(header.format, kModelFormat);
  auto directory = decoded<ModelDirectory>(in.bytes(header.directory_bytes));
  if (directory.kind != kind.name) {
    refuse(fmt::format("this model comes from `train {}`, and one from `train {}` is needed",
                       directory.kind, kind.name));
  }
  refuse_newer(directory.version, kind.version);
  require(directory.analyzer.tokenizer <= Tokenizer::kWhitespace);
  version_ = directory.version;
  analyzer_ = std::move(directory.analyzer);
  for (const auto& [name, size] : directory.sections) {
    const std::uint64_t at = in.rest().data() - bytes_.data();
    in.bytes(section_start(at) - at);
    sections_[name] = in.bytes(size);
  }
}

StringList ModelFile::strings(const std::string& name) const {
  const std::string_view bytes = section(name);
  const auto offsets = array<std::uint32_t>(name + ".offsets");
  require(!offsets.empty() && offsets.front() == 0 && offsets.back() == bytes.size() &&
          std::ranges::is_sorted(offsets));
  return {std::string(bytes), {offsets.begin(), offsets.end()}};
}

std::string_view ModelFile::section(std::string_view name) const {
  const auto found = sections_.find(name);
  require(found != sections_.end());
  return found->second;
}

void ModelFile::refuse(std::string_view cause) const {
  throw FileError(fmt::format("{}: {}", path_, cause));
}

void ModelFile::refuse_malformed() const {
  refuse("the model is malformed, though its checksum is right; train it anew");
}

}  // namespace gpuidx
