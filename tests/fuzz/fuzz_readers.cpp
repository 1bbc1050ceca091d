// A libFuzzer target for a group of readers. An input is a byte that picks a sample's name, a byte
// that picks options, and then the file. Beyond memory errors, it looks for any breach of what
// Source promises.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>

#include "engine/error.h"
#include "tests/input/reading.h"
#include "tests/input/samples.h"

namespace gpuidx::test {
namespace {

const std::vector<File>& samples() {
  static const std::vector<File> files = GPUIDX_SAMPLES();
  return files;
}

ReadOptions options_from(std::uint8_t bits) {
  ReadOptions options;
  if ((bits & 3) == 1) options.format = Format::kLines;
  if ((bits & 4) != 0) options.languages = {"en"};
  if ((bits & 24) == 8) options.encoding = "shift_jis";
  if ((bits & 96) == 32) options.text_field = "meta.language";
  return options;
}

}  // namespace

// Seeds the folder that GPUIDX_FUZZ_CORPUS names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* corpus = std::getenv("GPUIDX_FUZZ_CORPUS");
  for (std::size_t i = 0; corpus != nullptr && i < samples().size(); ++i) {
    std::ofstream(std::filesystem::path(corpus) / samples()[i].name, std::ios::binary)
        << static_cast<char>(i) << '\0' << samples()[i].bytes;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return -1;
  const Input input(samples()[data[0] % samples().size()].name,
                    {reinterpret_cast<const char*>(data) + 2, size - 2});
  const ReadOptions options = options_from(data[1]);
  try {
    input.read(options);
  } catch (const FileError&) {
    return 0;  // it asks for more memory than the limits allow
  } catch (const std::bad_alloc&) {
    return -1;  // or than tests/fuzz/run allows
  }
  check_consistency(input, options, 2);
  return 0;
}

}  // namespace gpuidx::test
