#include "coordinator/slurm/allocation_tokens.h"

#include "coordinator/slurm/batch_job.h"
#include "core/base/digest.h"
#include "core/base/process/program.h"
#include "core/service/host_name.h"
#include "core/service/monitoring/log.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

constexpr uint64_t kLogEndBytes = 4096;

// How the names of one coordinator's allocations start.
std::string PrefixOf(const Path& state) {
  return fmt::format("{}{:.8}-", kAllocationPrefix, Sha256().Add(HostName()).Add(state.native()).Finish());
}

std::vector<std::string> AllocationsIn(Tokens& tokens) {
  std::vector<std::string> names;
  for (const v1::Identity& identity : tokens.List()) {
    if (identity.name().starts_with(kAllocationPrefix)) names.push_back(identity.name());
  }
  return names;
}

absl::Status RevokeToken(Tokens& tokens, const std::string& allocation) {
  SG_RETURN_IF_ERROR(tokens.Revoke(allocation));
  AuditLine("the coordinator: token revoke " + allocation);
  return absl::OkStatus();
}

class AllocationTokenFiles : public AllocationTokens {
 public:
  AllocationTokenFiles(SlurmOptions options, const Path& state, Access access, Tokens& tokens)
      : options_(std::move(options)), prefix_(PrefixOf(state)), access_(std::move(access)), tokens_(tokens) {}

  std::vector<std::string> Issued() override { return AllocationsIn(tokens_); }

  absl::StatusOr<std::string> Issue() override {
    std::string allocation = prefix_ + RandomText(4);
    // Scratch disks are purged.
    SG_RETURN_IF_ERROR(files_.MakeFolders(options_.folder));
    // Private too, and there before anyone can learn the name and put a link in its place.
    SG_RETURN_IF_ERROR(WritePrivateFile(LogOf(options_, allocation), ""));
    Access access = access_;
    SG_ASSIGN_OR_RETURN(access.token, tokens_.AddForAllocation(allocation));
    AuditLine(fmt::format("the coordinator: token add {} as worker", allocation));
    SG_RETURN_IF_ERROR(WritePrivateFile(AccessFileOf(options_, allocation), AccessText(access)));
    return allocation;
  }

  absl::Status Revoke(const std::string& allocation) override {
    // Without its token the file is worthless, so a shared disk that fails must not hold that up.
    const absl::Status revoked = RevokeToken(tokens_, allocation);
    files_.RemoveFile(AccessFileOf(options_, allocation)).IgnoreError();
    const Path log = LogOf(options_, allocation);
    // Opened, since NFS may answer a stat from what it saw before the node wrote.
    if (const auto file = files_.Open(log); file.ok() && file->info().size == 0)
      files_.RemoveFile(log).IgnoreError();
    return absl::IsNotFound(revoked) ? absl::OkStatus() : revoked;
  }

  bool IsOurs(const std::string& allocation) const override { return allocation.starts_with(prefix_); }

  std::string LastWords(const std::string& allocation) override {
    const absl::StatusOr<InputFile> log = files_.Open(LogOf(options_, allocation));
    if (!log.ok()) return "";
    std::string end(std::min(log->info().size, kLogEndBytes), ' ');
    log->ReadAt(log->info().size - end.size(), {reinterpret_cast<uint8_t*>(end.data()), end.size()})
        .IgnoreError();
    return LastLinesOf(end);
  }

 private:
  FileSystem& files_ = LocalFileSystem();
  const SlurmOptions options_;
  const std::string prefix_;
  const Access access_;
  Tokens& tokens_;
};

}  // namespace

std::unique_ptr<AllocationTokens> MakeAllocationTokens(SlurmOptions options, const Path& state, Access access,
                                                       Tokens& tokens) {
  return std::make_unique<AllocationTokenFiles>(std::move(options), state, std::move(access), tokens);
}

absl::Status RevokeAllocationTokens(Tokens& tokens) {
  for (const std::string& allocation : AllocationsIn(tokens))
    SG_RETURN_IF_ERROR(RevokeToken(tokens, allocation));
  return absl::OkStatus();
}

absl::Status ExpireLogs(const SlurmOptions& options, const Path& state, std::chrono::seconds keep) {
  FileSystem& files = LocalFileSystem();
  const std::string ours = JobNameOf(PrefixOf(state));
  const std::chrono::nanoseconds oldest = (std::chrono::system_clock::now() - keep).time_since_epoch();
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files.List(options.folder));
  for (const std::string& name : names) {
    const Path log = options.folder / name;
    if (!name.starts_with(ours) || log.extension() != ".log") continue;
    const bool ended = !files.LinkStat(Path(log).replace_extension(".json")).ok();
    const absl::StatusOr<FileInfo> found = files.LinkStat(log);
    if (ended && found.ok() && found->modified_ns < oldest.count()) SG_RETURN_IF_ERROR(files.RemoveFile(log));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
