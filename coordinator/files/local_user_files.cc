#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "coordinator/assembly/source_hashes.h"
#include "coordinator/files/user_files.h"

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
  explicit LocalUserFiles(std::stop_token interrupt) : interrupt_(std::move(interrupt)) {}

  absl::StatusOr<Roots> RootsFor(const v1::Identity& /*user*/,
                                 const v1::Request& /*request*/) const override {
    return Roots();
  }
  std::unique_ptr<FileSystem> FilesWithin(const Roots& /*roots*/) const override {
    return std::make_unique<PosixFileSystem>();
  }
  bool flushes() const override { return false; }

  absl::StatusOr<v1::Plan> Admit(const Roots& /*roots*/, const v1::Request& request,
                                 std::stop_token /*stop*/) override {
    StoppableFileSystem files(interrupt_);
    absl::StatusOr<v1::Plan> plan = swellgrid::Admit(files, request);
    if (interrupt_.stop_requested()) return absl::CancelledError("interrupted");
    return plan;
  }
  void HashSourcesAhead(const v1::ProjectPlan& project, const v1::Claim& claim,
                        std::stop_token stop) override {
    StoppableFileSystem files(std::move(stop));
    swellgrid::HashSourcesAhead(files, project, claim);
  }
  v1::ProjectOutcome Assemble(const Roots& /*roots*/, const v1::ProjectPlan& project, const v1::Claim& claim,
                              v1::ProjectOutcome outcome, std::stop_token stop) override {
    StoppableFileSystem files(std::move(stop));
    return swellgrid::Assemble(files, project, claim, std::move(outcome));
  }
  v1::Outcome AssembleCohort(const Roots& /*roots*/, const v1::Plan& plan, const v1::Claim& claim,
                             v1::Outcome outcome, std::stop_token stop) override {
    StoppableFileSystem files(std::move(stop));
    return swellgrid::AssembleCohort(files, plan, claim, std::move(outcome));
  }

 private:
  const std::stop_token interrupt_;
};

}  // namespace

std::unique_ptr<UserFiles> MakeLocalUserFiles(std::stop_token interrupt) {
  return std::make_unique<LocalUserFiles>(std::move(interrupt));
}

}  // namespace swellgrid
