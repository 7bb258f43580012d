#ifndef SWELLGRID_TESTS_SYSTEM_MEMORY_CAP_H_
#define SWELLGRID_TESTS_SYSTEM_MEMORY_CAP_H_

#include "tests/system/process.h"

namespace swellgrid {

// Runs the program with 1 GiB of address space. A sanitizer cannot start in that, so its build goes without
// the cap and marks the test as skipped, though all else is checked.
Ended SwellgridWithinOneGibibyte(const Arguments& arguments);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SYSTEM_MEMORY_CAP_H_
