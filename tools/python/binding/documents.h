#pragma once

#include "engine/input/document_feed.h"
#include "tools/python/binding/values.h"

namespace gpuidx::python {

// Adds the items of a Python iterable, which are texts or mappings. It takes the GIL for that, and
// lets go whenever it waits for the build.
void feed_documents(nb::handle items, DocumentFeed& feed);

}  // namespace gpuidx::python
