// The emulator has a model of cuBLAS in place of this file.
#include <dlfcn.h>

#include <string>

#include "kernels/cuda/cublas.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

[[noreturn]] void refuse_without_cublas() {
  throw DeviceError(std::string("a language model on a GPU needs cuBLAS, which is missing (") +
                    dlerror() + "); put its folder on LD_LIBRARY_PATH, or use --device cpu");
}

template <class Function>
void find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) refuse_without_cublas();
}

Cublas load_cublas() {
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) library = dlopen(("/usr/local/cuda/lib64/" + name).c_str(), RTLD_NOW);
  if (library == nullptr) refuse_without_cublas();
  Cublas functions{};
  find(library, "cublasCreate_v2", functions.create);
  find(library, "cublasDestroy_v2", functions.destroy);
  find(library, "cublasSetStream_v2", functions.set_stream);
  find(library, "cublasSetMathMode", functions.set_math_mode);
  find(library, "cublasSgemm_v2", functions.sgemm);
  find(library, "cublasGetStatusString", functions.describe);
  return functions;
}

}  // namespace

const Cublas& cublas() {
  static const Cublas functions = load_cublas();
  return functions;
}

}  // namespace gpuidx::GPUIDX_SIMT
