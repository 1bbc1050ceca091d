#include <filesystem>
#include <stdexcept>

#include "engine/api/gpuidx.h"
#include "kernels/inverter.h"
#include "tools/python/binding/bindings.h"
#include "tools/python/binding/values.h"

namespace gpuidx::python {
namespace {

void raise_as(const char* name, const std::exception& error) {
  const nb::object type = nb::module_::import_("gpuidx.errors").attr(name);
  PyErr_SetObject(type.ptr(), to_str(error.what(), "backslashreplace").ptr());
}

// What this throws on gets nanobind's translation, such as MemoryError for std::bad_alloc.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    raise_as("UsageError", error);
  } catch (const std::domain_error& error) {
    raise_as("UsageError", error);
  } catch (const FileError& error) {
    raise_as("FileError", error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise_as("FileError", error);
  } catch (const IndexError& error) {
    raise_as("StorageError", error);
  } catch (const MemoryLimitError& error) {
    raise_as("MemoryLimitError", error);
  } catch (const TrainingError& error) {
    raise_as("TrainingError", error);
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error);
  } catch (const std::runtime_error& error) {
    raise_as("Error", error);
  } catch (const std::out_of_range& error) {
    raise_as("UnknownWordError", error);
  }
}

}  // namespace
}  // namespace gpuidx::python

// NOLINTNEXTLINE(performance-unnecessary-value-param,readability-identifier-naming)
NB_MODULE(_core, module) {
  using namespace gpuidx::python;
  nb::set_leak_warnings(false);  // they would blame us for objects that outlive the interpreter
  nb::register_exception_translator(translate);
  module.attr("version") = GPUIDX_VERSION;
  bind_build(module);
  bind_classifier(module);
  bind_index(module);
  bind_language(module);
  bind_vectors(module);
}
