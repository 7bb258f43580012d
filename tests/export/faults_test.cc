// Every step that an export takes on the file system is made to go wrong in turn, in each way that a machine
// can.

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "coordinator/admission/admission.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "tests/export/pretend_export.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

enum class Fault {
  // From the step on, nothing reaches the disk.
  kKilled,
  // From the step on, nothing that needs room succeeds.
  kDiskFull,
  // One step of any kind fails.
  kStaleHandle,
  // One file loses half of its bytes, and says so only when it is closed.
  kQuotaAtClose,
  // One step is done, but reports what a repeat of it would.
  kReplyLost,
};

class FaultyFileSystem : public PosixFileSystem {
 public:
  FaultyFileSystem(Path below, Fault fault, int step)
      : below_(std::move(below)), fault_(fault), step_(step) {}

  bool struck() const { return steps_ > step_; }

  absl::StatusOr<InputFile> Open(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kRead, path));
    return PosixFileSystem::Open(path);
  }
  absl::StatusOr<FileInfo> LinkStat(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kRead, path));
    return PosixFileSystem::LinkStat(path);
  }
  absl::StatusOr<std::vector<std::string>> List(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kRead, path));
    return PosixFileSystem::List(path);
  }
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kGrow, path));
    SG_ASSIGN_OR_RETURN(auto file, PosixFileSystem::Create(path));
    return std::make_unique<File>(*this, std::move(file), path,
                                  fault_ == Fault::kQuotaAtClose && steps_++ == step_);
  }
  absl::Status MakeFolder(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kGrow, path));
    return After(PosixFileSystem::MakeFolder(path), EEXIST, path);
  }
  absl::Status Rename(const Path& from, const Path& to) override {
    SG_RETURN_IF_ERROR(Before(Kind::kChange, to));
    return After(PosixFileSystem::Rename(from, to), ENOENT, to);
  }
  absl::Status RemoveFile(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kChange, path));
    return After(PosixFileSystem::RemoveFile(path), ENOENT, path);
  }
  absl::Status RemoveFolder(const Path& path) override {
    SG_RETURN_IF_ERROR(Before(Kind::kChange, path));
    return After(PosixFileSystem::RemoveFolder(path), ENOENT, path);
  }

 private:
  enum class Kind { kRead, kChange, kGrow };

  class File : public OutputFile {
   public:
    File(FaultyFileSystem& files, std::unique_ptr<OutputFile> file, Path path, bool over_quota)
        : files_(files), file_(std::move(file)), path_(std::move(path)), over_quota_(over_quota) {}

    absl::Status Append(Bytes bytes) override {
      absl::Status status = files_.Before(Kind::kGrow, path_);
      status.Update(file_->Append(status.ok() && !over_quota_ ? bytes : bytes.first(bytes.size() / 2)));
      return status;
    }
    absl::Status Flush() override { return absl::OkStatus(); }
    absl::Status Close() override {
      return over_quota_ ? absl::ErrnoToStatus(EDQUOT, path_.string()) : file_->Close();
    }

   private:
    FaultyFileSystem& files_;
    std::unique_ptr<OutputFile> file_;
    Path path_;
    bool over_quota_;
  };

  absl::Status Before(Kind kind, const Path& path) {
    int error = 0;
    if (!path.string().starts_with(below_.string())) return absl::OkStatus();
    if (fault_ == Fault::kKilled && kind != Kind::kRead && steps_++ >= step_) error = EIO;
    if (fault_ == Fault::kDiskFull && kind == Kind::kGrow && steps_++ >= step_) error = ENOSPC;
    if (fault_ == Fault::kStaleHandle && steps_++ == step_) error = ESTALE;
    return error == 0 ? absl::OkStatus() : absl::ErrnoToStatus(error, path.string());
  }

  absl::Status After(const absl::Status& done, int error, const Path& path) {
    return done.ok() && fault_ == Fault::kReplyLost && steps_++ == step_
               ? absl::ErrnoToStatus(error, path.string())
               : done;
  }

  const Path below_;
  const Fault fault_;
  const int step_;
  std::atomic<int> steps_ = 0;
};

enum class Start { kEmptyFolder, kFewerOutputs, kStaleResults };

class ExportUnderFault : public testing::TestWithParam<std::tuple<Fault, Start>> {
 protected:
  ExportUnderFault() {
    request_.set_overwrite(start_ == Start::kStaleResults);
    if (start_ == Start::kStaleResults) request_.mutable_settings()->set_fps(2);
    Prepare();
    before_ = VisibleFiles(out_);
    EXPECT_EQ(ErrorsOf(Export(LocalFileSystem(), request_)), "");
    clean_ = VisibleFiles(out_);
  }

  void Prepare() {
    std::filesystem::remove_all(out_);
    if (start_ == Start::kEmptyFolder) return;
    v1::Request earlier = RequestFor(recording_.project, out_);
    if (start_ == Start::kFewerOutputs) earlier.set_only("area");
    EXPECT_EQ(ErrorsOf(Export(LocalFileSystem(), earlier)), "");
    PutFile(out_ / "SD 1/metrics/mine.txt", "my notes");
  }

  // Each event's files are whole and of one run; a new event's folder is there in full or not at all.
  void ExpectNothingHalfWritten() {
    const Tree found = VisibleFiles(out_);
    if (start_ != Start::kEmptyFolder) {
      EXPECT_TRUE(found.contains("SD 1/metrics/mine.txt"));
    }
    for (const std::string event : {"SD 1/", "SD 2/"}) {
      const auto part_of = [&](Tree tree) {
        std::erase_if(tree, [&](const auto& file) { return !file.first.starts_with(event); });
        return tree;
      };
      const Tree has = part_of(found);
      const auto within = [&](const Tree& tree) {
        return std::includes(tree.begin(), tree.end(), has.begin(), has.end());
      };
      EXPECT_TRUE(within(before_) || within(clean_)) << event;
      if (has.contains(event + "event_summary.json") && start_ != Start::kFewerOutputs) {
        EXPECT_TRUE(has == part_of(before_) || has == part_of(clean_)) << event;
      }
      if (start_ == Start::kEmptyFolder) {
        EXPECT_TRUE(has.empty() || has == part_of(clean_)) << event;
      }
      if (start_ == Start::kStaleResults && has != part_of(before_) &&
          found.contains("events_manifest.json")) {
        EXPECT_NE(found.at("events_manifest.json"), before_.at("events_manifest.json"));
      }
    }
    if (found.contains("events_manifest.json")) {
      EXPECT_THAT(found.at("events_manifest.json"), testing::EndsWith("\n}\n"));
    }
  }

  const Fault fault_ = std::get<Fault>(GetParam());
  const Start start_ = std::get<Start>(GetParam());
  const Scratch scratch_;
  const DemoRecording recording_ = TinyRecording(scratch_ / "in");
  const Path out_ = scratch_ / "out";
  v1::Request request_ = RequestFor(recording_.project, out_);
  Tree before_;
  Tree clean_;
};

TEST_P(ExportUnderFault, LosesNothingAndTheSameCommandThenFinishes) {
  int step = 0;
  for (; !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    Prepare();
    FaultyFileSystem faulty(out_, fault_, step);
    const std::string errors = ErrorsOf(Export(faulty, request_));
    if (!faulty.struck()) break;
    ExpectNothingHalfWritten();
    if (errors.empty()) {
      EXPECT_THAT(Differences(VisibleFiles(out_), clean_), IsEmpty());
    }
    if (fault_ == Fault::kDiskFull) {
      EXPECT_THAT(errors, HasSubstr(std::strerror(ENOSPC)));
    }
    if (fault_ == Fault::kQuotaAtClose) {
      EXPECT_THAT(errors, HasSubstr(std::strerror(EDQUOT)));
    }
    if (fault_ == Fault::kReplyLost) {
      EXPECT_EQ(errors, "");
    }

    // The owner is this process, which lives on.
    if (fault_ == Fault::kKilled) LetLocksExpire(out_);
    EXPECT_EQ(ErrorsOf(Export(LocalFileSystem(), request_)), "") << "after: " << errors;
    EXPECT_THAT(Differences(VisibleFiles(out_), clean_), IsEmpty()) << "after: " << errors;
    EXPECT_THAT(Leftovers(out_), IsEmpty());
  }
  EXPECT_GT(step, 10);
}

std::string NameOfCase(const testing::TestParamInfo<std::tuple<Fault, Start>>& info) {
  constexpr const char* kFaults[] = {"Killed", "DiskFull", "StaleHandle", "QuotaAtClose", "ReplyLost"};
  constexpr const char* kStarts[] = {"InAnEmptyFolder", "WhileAddingOutputs", "WhileOverwriting"};
  return std::string(kFaults[static_cast<int>(std::get<Fault>(info.param))]) +
         kStarts[static_cast<int>(std::get<Start>(info.param))];
}

INSTANTIATE_TEST_SUITE_P(
    AtEveryStep, ExportUnderFault,
    testing::Combine(testing::Values(Fault::kKilled, Fault::kDiskFull, Fault::kStaleHandle,
                                     Fault::kQuotaAtClose, Fault::kReplyLost),
                     testing::Values(Start::kEmptyFolder, Start::kFewerOutputs, Start::kStaleResults)),
    NameOfCase);

TEST(Publish, CanBeRepeatedAfterACrashAtAnyStep) {
  const Scratch scratch;
  const Path out = scratch / "out";
  FileSystem& files = LocalFileSystem();
  const v1::Request first = RequestFor(TinyRecording(scratch / "in").project, out);
  v1::Request second = first;
  second.set_overwrite(true);
  second.mutable_settings()->set_fps(2);
  v1::Claim claim;
  claim.set_owner("restarted");
  for (const bool over_old : {false, true}) {
    for (int step = 0, struck = 1; struck != 0; ++step) {
      SCOPED_TRACE(step);
      std::filesystem::remove_all(out);
      if (over_old) Must(Export(files, first));
      const v1::ProjectPlan project = Must(Admit(files, second)).projects(0);
      Must(ClaimExport(files, project, claim));
      Must(MakeStaging(files, project, claim, {}));
      const v1::JobResult result = Must(PretendToWork(files, JobOf(project, claim, {})));
      Tree staged = VisibleFiles(StagingPath(project, claim, {}));
      // Another frame rate leaves the images up to date.
      staged["baseline/0.png"] = "pixels";
      FaultyFileSystem faulty(out, Fault::kKilled, step);
      Publish(faulty, project, claim, {}, result).IgnoreError();
      struck = faulty.struck();

      Must(ClaimExport(files, project, claim));
      ASSERT_EQ(ErrorOf(Publish(files, project, claim, {}, result)), "(no error)");
      EXPECT_THAT(Differences(VisibleFiles(out / "SD 1"), staged), IsEmpty());
      Must(ReleaseClaim(files, project, claim));
      EXPECT_FALSE(Must(Admit(files, second)).projects(0).events(0).has_job());
    }
  }
}

}  // namespace
}  // namespace swellgrid
