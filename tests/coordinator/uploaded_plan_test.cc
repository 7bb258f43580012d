#include "coordinator/transfer/uploaded_plan.h"

#include <gtest/gtest.h>

namespace swellgrid {
namespace {

class AnUploadedRecording : public testing::Test {
 protected:
  AnUploadedRecording() {
    project_.set_stage(v1::STAGE_SCAN);
    project_.mutable_recording()->set_stem("a");
    v1::FrameTable& table = *project_.mutable_frames();
    table.set_height(8);
    table.set_width(8);
    table.set_frame_count(1);
    table.add_files();
    table.add_frames();
    inputs_.Add();
  }

  bool IsTaken() const { return CheckUploadedPlan(plan_, inputs_).ok(); }

  v1::Plan plan_;
  v1::ProjectPlan& project_ = *plan_.add_projects();
  google::protobuf::RepeatedPtrField<v1::Inputs> inputs_;
};

TEST_F(AnUploadedRecording, NeedsInputsForEachScanJob) {
  EXPECT_TRUE(IsTaken());
  inputs_.Clear();
  EXPECT_FALSE(IsTaken());
}

TEST_F(AnUploadedRecording, ThatIsLongHasScanJobsThatTwoWorkersShareEvenly) {
  v1::FrameTable& table = *project_.mutable_frames();
  table.set_frame_count(2500);
  while (table.frames_size() < 2500) table.add_frames();
  while (inputs_.size() < 4) inputs_.Add();
  EXPECT_TRUE(IsTaken());
}

TEST_F(AnUploadedRecording, ThatIsALongVideoHasSeveralScanJobsIfItCanBeEnteredInTheMiddle) {
  v1::FrameTable& table = *project_.mutable_frames();
  table.set_video(true);
  table.set_height(1024);
  table.set_width(1024);
  table.set_frame_count(3500);
  while (table.frames_size() < 3500) table.add_frames();
  EXPECT_TRUE(IsTaken());
  for (int frame = 250; frame < 3500; ++frame) table.mutable_frames(frame)->set_offset(frame);
  EXPECT_FALSE(IsTaken());
  inputs_.Add();
  inputs_.Add();
  EXPECT_TRUE(IsTaken());
}

TEST_F(AnUploadedRecording, IsTakenOnlyInItsFirstStageAndWithNoResults) {
  project_.set_stage(v1::STAGE_FIND);
  EXPECT_FALSE(IsTaken());
  project_.set_stage(v1::STAGE_SCAN);
  project_.add_earlier_results();
  EXPECT_FALSE(IsTaken());
}

}  // namespace
}  // namespace swellgrid
