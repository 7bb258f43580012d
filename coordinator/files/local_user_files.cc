#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "coordinator/files/user_files.h"
#include "coordinator/jobs/stages.h"

namespace swellgrid {
namespace {

// Ends long work from outside: once stopped, nothing more can be opened.
class StoppableFileSystem : public PosixFileSystem {
 public:
  explicit StoppableFileSystem(std::stop_token stop) : stop_(std::move(stop)) {}

  absl::StatusOr<InputFile> Open(const Path& path) override {
    if (stop_.stop_requested()) return absl::CancelledError("interrupted");
    return PosixFileSystem::Open(path);
  }

 private:
  const std::stop_token stop_;
};

class LocalUserFiles : public UserFiles {
 public:
  LocalUserFiles(std::stop_token interrupt, OpenFiles open_files)
      : interrupt_(std::move(interrupt)), open_files_(std::move(open_files)) {}

  absl::StatusOr<Roots> RootsFor(const v1::Identity& /*user*/,
                                 const v1::Request& /*request*/) const override {
    return Roots();
  }
  std::shared_ptr<FileSystem> FilesWithin(const Roots& /*roots*/) const override {
    return open_files_(std::stop_token());
  }
  bool flushes() const override { return false; }

  absl::StatusOr<v1::Plan> Admit(const Roots& /*roots*/, const v1::Request& request,
                                 std::stop_token /*stop*/) override {
    absl::StatusOr<v1::Plan> plan = swellgrid::Admit(*open_files_(interrupt_), request);
    if (interrupt_.stop_requested()) return absl::CancelledError("interrupted");
    return plan;
  }
  absl::StatusOr<v1::ProjectPlan> NextStage(const Roots& /*roots*/, const v1::ProjectPlan& project,
                                            const v1::Claim& claim, const Path& results,
                                            std::stop_token stop) override {
    return swellgrid::NextStage(*open_files_(stop), project, claim, results);
  }
  v1::ProjectOutcome Assemble(const Roots& /*roots*/, const v1::ProjectPlan& project, const v1::Claim& claim,
                              v1::ProjectOutcome outcome, std::stop_token stop) override {
    return swellgrid::Assemble(*open_files_(stop), project, claim, std::move(outcome));
  }
  v1::Outcome AssembleCohort(const Roots& /*roots*/, const v1::Plan& plan, const v1::Claim& claim,
                             v1::Outcome outcome, std::stop_token stop) override {
    return swellgrid::AssembleCohort(*open_files_(stop), plan, claim, std::move(outcome));
  }

 private:
  const std::stop_token interrupt_;
  const OpenFiles open_files_;
};

}  // namespace

std::shared_ptr<FileSystem> OwnFiles(std::stop_token stop) {
  return std::make_shared<StoppableFileSystem>(std::move(stop));
}

std::unique_ptr<UserFiles> MakeLocalUserFiles(std::stop_token interrupt, OpenFiles open_files) {
  return std::make_unique<LocalUserFiles>(std::move(interrupt), std::move(open_files));
}

}  // namespace swellgrid
