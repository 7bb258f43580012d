#include <algorithm>
#include <new>
#include <thread>

#include "coordinator/assembly/assembler.h"
#include "coordinator/assembly/cohort_files.h"
#include "coordinator/assembly/cohort_members.h"
#include "coordinator/assembly/sheet_file.h"
#include "core/ledger/claim.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

// Runs on different projects may share an output, as the tasks of a Slurm array do, and each needs its top
// briefly.
absl::Status ClaimInTurn(FileSystem& files, const v1::ProjectPlan& top, const v1::Claim& claim) {
  constexpr std::chrono::milliseconds kPause{100};
  absl::Status claimed = ClaimExport(files, top, claim);
  for (auto waited = kPause; !claimed.ok() && waited < kClaimExpiry + kClaimRenewal; waited += kPause) {
    const bool busy = !CheckUnclaimed(files, top.export_path()).ok();
    if (busy) std::this_thread::sleep_for(kPause);
    claimed = ClaimExport(files, top, claim);
    if (!busy && CheckUnclaimed(files, top.export_path()).ok()) break;
  }
  return claimed;
}

absl::Status PublishCohort(FileSystem& files, const v1::ProjectPlan& place, const v1::Claim& claim,
                           const v1::ProjectPlan& admitted, v1::Outcome& outcome) try {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TopFiles> top, TopFiles::Open(files, place, claim));
  TopFiles::Part part;
  const CohortMembers cohort = FindMembers(files, outcome, *top);
  part.status = StageCohort(files, cohort.members, admitted.request().metadata(),
                            OutputSet::Of(admitted.outputs()).Has(v1::OUTPUT_FIGURES), *top, part);
  auto& notices = *outcome.mutable_notices();
  const auto superseded = [](const std::string& notice) { return !notice.starts_with(kSettingNoticeStart); };
  notices.erase(std::remove_if(notices.begin(), notices.end(), superseded), notices.end());
  notices.Add(cohort.notices.begin(), cohort.notices.end());
  notices.Add(part.notices.begin(), part.notices.end());
  SG_RETURN_IF_ERROR(top->Publish({&part, 1}));
  return cohort.lost;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("there is not enough memory to write them");
}

}  // namespace

v1::Outcome AssembleCohort(FileSystem& files, const v1::Plan& plan, const v1::Claim& claim,
                           v1::Outcome outcome) {
  const auto admitted =
      std::find_if(plan.projects().begin(), plan.projects().end(),
                   [](const v1::ProjectPlan& project) { return project.refusal().empty(); });
  const bool all_refused = std::all_of(outcome.projects().begin(), outcome.projects().end(),
                                       [](const v1::ProjectOutcome& project) { return project.refused(); });
  if (admitted == plan.projects().end() || all_refused || admitted->owns_output()) return outcome;
  // Once there, it is kept true whatever `--only` says.
  if (!OutputSet::Of(admitted->outputs()).Has(v1::OUTPUT_REPORT) &&
      !files.LinkStat(ExportRecordPath(plan.output())).ok()) {
    return outcome;
  }
  v1::ProjectPlan top;
  top.set_export_path(plan.output());
  absl::Status status = ClaimInTurn(files, top, claim);
  if (status.ok()) {
    status = PublishCohort(files, top, claim, *admitted, outcome);
    status.Update(ReleaseClaim(files, top, claim));
    for (const std::string& notice : plan.search_notices()) {
      if (std::ranges::count(outcome.notices(), notice) == 0) outcome.add_notices(notice);
    }
  }
  outcome.set_error(status.ok() ? "" : Message(Within("the cohort table and report", status)));
  return outcome;
}

}  // namespace swellgrid
