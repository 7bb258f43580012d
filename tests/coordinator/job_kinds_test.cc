#include "coordinator/jobs/job_kinds.h"

#include <gtest/gtest.h>

namespace swellgrid {
namespace {

TEST(JobKinds, ARecordingsSearchGoesFirstAndItsWavesBeforeAnyScan) {
  v1::ProjectPlan project;
  project.mutable_recording();
  project.mutable_frames()->set_height(2048);
  project.mutable_frames()->set_width(3072);
  project.mutable_frames()->set_frame_count(1000);
  project.add_events()->mutable_job();
  project.mutable_events(0)->set_job_frames(1);
  const auto rank_in = [&](v1::Stage stage) {
    project.set_stage(stage);
    return PlannedJobsOf(project).at(0).pixels;
  };
  EXPECT_GT(rank_in(v1::STAGE_FIND), rank_in(v1::STAGE_EXPORT));
  EXPECT_GT(rank_in(v1::STAGE_EXPORT), rank_in(v1::STAGE_SCAN));
  project.clear_recording();
  EXPECT_EQ(rank_in(v1::STAGE_EXPORT), 2048 * 3072);
}

}  // namespace
}  // namespace swellgrid
