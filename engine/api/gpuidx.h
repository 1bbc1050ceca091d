// The public interface of the library, installed as <gpuidx/gpuidx.h>. See docs/library.md.
//
// Whatever these headers include is installed with them, and must need no other library. The shared
// library offers only what is marked GPUIDX_API.
#pragma once

#include "engine/api/build_from.h"
#include "engine/api/index.h"
#include "engine/api/language.h"
#include "engine/api/maxent.h"
#include "engine/api/vectors.h"
#include "engine/build/build.h"
#include "engine/build/merge.h"
#include "engine/error.h"
#include "engine/job/memory_size.h"
#include "kernels/common/watch.h"
#include "storage/index_error.h"
