#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <filesystem>

#include "engine/input/parquet_module.h"
#include "engine/input/refusal.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModuleName = "libgpuidx_parquet.so";

// The folder of the program or shared library that this code is part of.
fs::path own_folder() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && *object->l_name != 0;
  std::error_code ignored;
  return fs::canonical(is_library ? object->l_name : "/proc/self/exe", ignored).parent_path();
}

// The module is beside that, or in lib/gpuidx of an installed tree, or else on the run path.
ParquetOpener load_module() {
  fs::path path = kModuleName;
  for (const char* folder : {"../lib/gpuidx", "."}) {
    std::error_code ignored;
    const fs::path candidate = own_folder() / folder / kModuleName;
    if (fs::exists(candidate, ignored)) path = candidate;
  }
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "gpuidx_open_parquet");
  if (entry == nullptr) {
    throw Refusal(fmt::format(
        "reading Parquet needs Apache Arrow, which is missing ({}); run tools/get-arrow and build "
        "again, or run tools/quickstart, which does both",
        dlerror()));
  }
  return reinterpret_cast<ParquetOpener>(entry);
}

}  // namespace

ParquetOpener load_parquet_module() {
  static const ParquetOpener opener = load_module();
  return opener;
}

}  // namespace gpuidx
