#ifndef SWELLGRID_TESTS_SYSTEM_ENDS_WITH_STATUS_H_
#define SWELLGRID_TESTS_SYSTEM_ENDS_WITH_STATUS_H_

#include <gmock/gmock.h>

namespace swellgrid {

// Of an Ended. A mismatch shows what the program said.
MATCHER_P(EndsWithStatus, status, "") {
  *result_listener << "status " << arg.status << ", having said:\n" << arg.out << arg.err;
  return arg.status == status;
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SYSTEM_ENDS_WITH_STATUS_H_
