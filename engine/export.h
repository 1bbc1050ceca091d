#pragma once

// Marks what the shared library offers its users. All else in it is hidden.
#define GPUIDX_API __attribute__((visibility("default")))
