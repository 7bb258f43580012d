#ifndef SWELLGRID_TESTS_CORE_TRACE_TRACE_FILE_H_
#define SWELLGRID_TESTS_CORE_TRACE_TRACE_FILE_H_

#include <memory>
#include <string>
#include <vector>

#include "core/trace/trace.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {

// A trace of any format, spelled out by the test.
class TraceFileTest : public ::testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Trace>> Open(const std::string& contents, const std::string& channel = "") {
    PutFile(scratch_ / "dc", contents);
    return Trace::Open(LocalFileSystem(), scratch_ / "dc", {0, channel});
  }

  static std::vector<double> Means(const std::unique_ptr<Trace>& trace, int count, double per_sec,
                                   double offset_sec = 0) {
    std::vector<double> means;
    for (const TraceBin& bin : Must(trace->Bins(0, count, per_sec, offset_sec))) means.push_back(bin.mean);
    return means;
  }

 private:
  Scratch scratch_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_CORE_TRACE_TRACE_FILE_H_
