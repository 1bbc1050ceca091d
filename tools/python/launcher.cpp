// The wheel's `gpuidx` command, which becomes the program in the package's folder. That cannot lie
// in bin/ itself, since the way from there to its libraries depends on the Python that installs it.
// A launcher in Python would take longer to start than a query takes.
#include <glob.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

// From the folder of commands to the folder of packages: in an environment, the user's home or a
// prefix; and after `pip install --target`.
constexpr std::array kPackages{"/../lib*/python3*/*-packages", "/.."};

// Several Pythons may share one bin/, and each may have another version of gpuidx.
constexpr const char* kRecord = "/gpuidx-" GPUIDX_VERSION ".dist-info";

}  // namespace

int main(int /*argc*/, char** argv) {
  std::array<char, PATH_MAX> self{};
  std::array<char, 3 * PATH_MAX> path{};
  const bool is_known = readlink("/proc/self/exe", self.data(), self.size() - 1) > 0;
  for (std::size_t i = 0; is_known && i < kPackages.size(); ++i) {
    char* end = path.data();
    for (const char* c = self.data(); c != std::strrchr(self.data(), '/'); ++c) {
      if (std::strchr("*?[\\", *c) != nullptr) *end++ = '\\';
      *end++ = *c;
    }
    std::snprintf(end, PATH_MAX, "%s%s/../gpuidx/bin/gpuidx", kPackages[i], kRecord);
    glob_t found{};
    if (glob(path.data(), 0, nullptr, &found) == 0) execv(found.gl_pathv[0], argv);
  }
  std::fputs("gpuidx: cannot find its Python package; use `python -m gpuidx`\n", stderr);
  return 1;
}
