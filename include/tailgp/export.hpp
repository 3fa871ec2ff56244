#pragma once

/// Marks the API. All else is hidden in the shared library.
#define TAILGP_API __attribute__((visibility("default")))
