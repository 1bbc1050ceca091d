// Each of these adds one file's part to gpuidx._core. See ../README.md.
#pragma once

#include <nanobind/nanobind.h>

namespace gpuidx::python {

void bind_build(nanobind::module_& module);
void bind_classifier(nanobind::module_& module);
void bind_index(nanobind::module_& module);
void bind_language(nanobind::module_& module);
void bind_vectors(nanobind::module_& module);

}  // namespace gpuidx::python
