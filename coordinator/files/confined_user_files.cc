#include "coordinator/files/confined_user_files.h"

#include <semaphore>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "coordinator/files/child_task.h"
#include "coordinator/jobs/stages.h"

namespace swellgrid {
namespace {

constexpr std::chrono::minutes kAdmissionTime{20};
// It may embed or hash a whole recording.
constexpr std::chrono::hours kAssemblyTime{4};
constexpr int kAdmissionsAtOnce = 4;

// A data root as it was given, and with its links resolved. Users and projects may name it either way.
struct DataRoot {
  std::set<Path> spellings;
  // The state folder, if it lies below.
  std::optional<Path> state;
  // Likewise --slurm-dir.
  std::optional<Path> slurm_folder;
};

std::vector<std::string> PathsIn(const v1::Request& request) {
  std::vector<std::string> paths(request.projects().begin(), request.projects().end());
  paths.insert(paths.end(),
               {request.output(), request.stack(), request.trace(), request.metadata(), request.regions()});
  for (const v1::PathRemap& remap : request.remaps()) paths.push_back(remap.to());
  std::erase(paths, "");
  return paths;
}

class ConfinedUserFiles : public UserFiles {
 public:
  ConfinedUserFiles(std::vector<DataRoot> data_roots, uint64_t task_memory_bytes)
      : data_roots_(std::move(data_roots)), task_memory_bytes_(task_memory_bytes) {}

  absl::StatusOr<Roots> RootsFor(const v1::Identity& user, const v1::Request& request) const override {
    Roots roots;
    std::vector<std::string> folders(user.roots().begin(), user.roots().end());
    if (user.role() == v1::ROLE_ADMIN) {
      for (const DataRoot& data_root : data_roots_) folders.push_back(*data_root.spellings.begin());
    }
    for (const std::string& folder : folders) {
      // A token may be older than the list of data roots. Then its other folders still serve.
      if (!Grant(folder, roots) && request.projects().empty()) {
        return BadInput("{} is under none of the coordinator's data roots (--data-root)", folder);
      }
    }
    const ConfinedFileSystem files(roots);
    for (const std::string& path : PathsIn(request)) {
      if (files.Covers(path)) continue;
      if (roots.empty()) return BadInput("your token has no folder on the cluster's disks; use --upload");
      return BadInput(
          "{} lies outside the folders that your token may use ({}); move it there, or use --upload", path,
          absl::StrJoin(folders, ", "));
    }
    return roots;
  }

  std::shared_ptr<FileSystem> FilesWithin(const Roots& roots) const override {
    return std::make_shared<ConfinedFileSystem>(roots);
  }
  bool flushes() const override { return true; }

  absl::StatusOr<v1::Plan> Admit(const Roots& roots, const v1::Request& request,
                                 std::stop_token stop) override {
    admissions_.acquire();
    const absl::Cleanup release = [&] { admissions_.release(); };
    v1::ChildTask task = TaskWithin(roots, v1::ChildTask::STEP_ADMIT);
    *task.mutable_request() = request;
    SG_ASSIGN_OR_RETURN(v1::ChildAnswer answer, RunChildTask(std::move(task), kAdmissionTime, stop));
    return std::move(*answer.mutable_plan());
  }

  absl::StatusOr<v1::ProjectPlan> NextStage(const Roots& roots, const v1::ProjectPlan& project,
                                            const v1::Claim& claim, const Path& results,
                                            std::stop_token stop) override {
    // It only lists the scans and opens none, which takes far less than starting a process.
    if (project.stage() == v1::STAGE_SCAN)
      return swellgrid::NextStage(*FilesWithin(roots), project, claim, results);
    v1::ChildTask task = TaskWithin(roots, v1::ChildTask::STEP_NEXT_STAGE);
    *task.mutable_project() = project;
    *task.mutable_claim() = claim;
    task.set_results(results.string());
    SG_ASSIGN_OR_RETURN(v1::ChildAnswer answer, RunChildTask(std::move(task), kAdmissionTime, stop));
    if (answer.plan().projects_size() != 1) return absl::InternalError("the next stage has no plan");
    return std::move(*answer.mutable_plan()->mutable_projects(0));
  }

  v1::ProjectOutcome Assemble(const Roots& roots, const v1::ProjectPlan& project, const v1::Claim& claim,
                              v1::ProjectOutcome outcome, std::stop_token stop) override {
    v1::ChildTask task = TaskWithin(roots, v1::ChildTask::STEP_ASSEMBLE);
    *task.mutable_project() = project;
    *task.mutable_claim() = claim;
    *task.mutable_outcome()->add_projects() = outcome;
    const absl::StatusOr<v1::ChildAnswer> answer = RunChildTask(std::move(task), kAssemblyTime, stop);
    if (answer.ok() && answer->outcome().projects_size() == 1) return answer->outcome().projects(0);
    outcome.set_error(Message(Within(project.name(), answer.status())));
    return outcome;
  }

  v1::Outcome AssembleCohort(const Roots& roots, const v1::Plan& plan, const v1::Claim& claim,
                             v1::Outcome outcome, std::stop_token stop) override {
    v1::ChildTask task = TaskWithin(roots, v1::ChildTask::STEP_ASSEMBLE_COHORT);
    *task.mutable_plan() = plan;
    *task.mutable_claim() = claim;
    *task.mutable_outcome() = outcome;
    const absl::StatusOr<v1::ChildAnswer> answer = RunChildTask(std::move(task), kAssemblyTime, stop);
    if (answer.ok()) return answer->outcome();
    outcome.set_error(Message(Within("the cohort table and report", answer.status())));
    return outcome;
  }

 private:
  v1::ChildTask TaskWithin(const Roots& roots, v1::ChildTask::Step step) const {
    v1::ChildTask task;
    task.set_step(step);
    *task.mutable_roots() = roots;
    task.set_memory_bytes(task_memory_bytes_);
    return task;
  }

  // Adds `folder` in each spelling. False if it is under no data root.
  bool Grant(const Path& folder, Roots& roots) const {
    for (const DataRoot& data_root : data_roots_) {
      for (const Path& named : data_root.spellings) {
        const std::optional<Path> below = PathBelow(named, folder);
        if (!below) continue;
        for (const Path& base : data_root.spellings) {
          v1::Root& root = *roots.Add();
          root.set_base(base.string());
          root.set_below(below->string());
          if (data_root.state) root.set_excluded((base / *data_root.state).string());
          if (data_root.slurm_folder)
            root.set_excluded_slurm_folder((base / *data_root.slurm_folder).string());
        }
        return true;
      }
    }
    return false;
  }

  const std::vector<DataRoot> data_roots_;
  const uint64_t task_memory_bytes_;
  std::counting_semaphore<> admissions_{kAdmissionsAtOnce};
};

absl::StatusOr<Path> RealFolder(const Path& path) {
  std::error_code error;
  Path real = std::filesystem::canonical(path / ".", error);
  if (error) return BadInput("{}: {}", path.string(), error.message());
  return real;
}

}  // namespace

absl::StatusOr<std::unique_ptr<UserFiles>> MakeConfinedUserFiles(const std::vector<Path>& data_roots,
                                                                 const Path& state, const Path& slurm_folder,
                                                                 uint64_t task_memory_bytes) {
  SG_ASSIGN_OR_RETURN(const Path real_state, RealFolder(state));
  Path real_slurm;
  if (!slurm_folder.empty()) {
    SG_ASSIGN_OR_RETURN(real_slurm, RealFolder(slurm_folder));
  }
  std::vector<DataRoot> roots;
  for (const Path& given : data_roots) {
    SG_ASSIGN_OR_RETURN(const Path real, Within("--data-root", RealFolder(given)));
    if (PathBelow(real_state, real))
      return BadInput("--data-root {} lies in the state folder", given.string());
    // Paths are resolved by their text, in which `link/..` would be another folder.
    const Path named = given == given.lexically_normal() ? given : real;
    roots.push_back({{named, real}, PathBelow(real, real_state)});
    if (real_slurm.empty()) continue;
    if (PathBelow(real_slurm, real)) {
      return BadInput(
          "--data-root {} lies in --slurm-dir, which holds tokens; give those a folder of their own",
          given.string());
    }
    roots.back().slurm_folder = PathBelow(real, real_slurm);
  }
  return std::make_unique<ConfinedUserFiles>(std::move(roots), task_memory_bytes);
}

}  // namespace swellgrid
