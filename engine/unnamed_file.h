// What outputs and temporary files are made of. A failure leaves its cause in errno.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <span>

namespace gpuidx {

struct NewFile {
  int descriptor;  // for reading and writing; negative after a failure
  bool is_named;
};

// Opens a file with no name in the folder of `name`, so that it leaves nothing behind however the
// process ends. Not every file system has such files, and there it is called `name`.
NewFile open_unnamed(const std::filesystem::path& name, mode_t permissions);

// A name in the folder of `stem` that begins like it, and that no other process or call will
// choose.
std::filesystem::path unique_name(const std::filesystem::path& stem);

// Writes at the descriptor's position, and returns whether it could.
bool write_fully(int descriptor, std::span<const std::byte> bytes);

}  // namespace gpuidx
