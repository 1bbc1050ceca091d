// What the program tells a person, on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/snapshot.h"

namespace gpuidx::cli {

// Prints a line. Control characters, which a file's name or text may hold, become spaces.
void tell(std::string_view message);

// Tells a fault or a caution, if there is one, after the program's name.
void warn(const std::string& message);

// In a cluster, all ranks but the first are silent unless they fail.
void set_silent(bool silent);
bool is_silent();

// The text as one field of one line, in valid UTF-8.
std::string as_field(std::string_view text);

// Such as "1 file" or "12,345 files".
std::string counted(std::uint64_t count, std::string_view noun);

// Such as "1.5 GB", in powers of 1,000.
std::string in_bytes(double bytes);

// Opens an index to answer from, and says so if it is incomplete.
Snapshot open_index(const std::string& folder);

}  // namespace gpuidx::cli
