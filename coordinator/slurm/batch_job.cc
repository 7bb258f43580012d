#include "coordinator/slurm/batch_job.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace swellgrid {
namespace {

constexpr std::string_view kJobPrefix = "swellgrid-";

std::string Quoted(const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("%+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

std::string Quoted(const Words& words) {
  return absl::StrJoin(words, " ", [](std::string* text, const std::string& word) { *text += Quoted(word); });
}

}  // namespace

std::string JobNameOf(const std::string& allocation) {
  return std::string(kJobPrefix) + allocation.substr(kAllocationPrefix.size());
}

std::optional<std::string> AllocationOf(std::string_view job_name) {
  if (!job_name.starts_with(kJobPrefix)) return std::nullopt;
  return std::string(kAllocationPrefix).append(job_name.substr(kJobPrefix.size()));
}

Path AccessFileOf(const SlurmOptions& options, const std::string& allocation) {
  return options.folder / (JobNameOf(allocation) + ".json");
}

Path LogOf(const SlurmOptions& options, const std::string& allocation) {
  return options.folder / (JobNameOf(allocation) + ".log");
}

Words SbatchCommand(const SlurmOptions& options, const std::string& allocation) {
  // As options and not as #SBATCH lines, which SBATCH_ variables would override. The coordinator's own
  // working folder may not exist on the node.
  Words words = {"sbatch",
                 "--parsable",
                 "--job-name=" + JobNameOf(allocation),
                 fmt::format("--time={}", options.time_limit.count()),
                 "--nodes=1",
                 "--no-requeue",
                 "--chdir=" + options.folder.string(),
                 "--output=" + absl::StrReplaceAll(LogOf(options, allocation).string(), {{"%", "%%"}})};
  words.insert(words.end(), options.sbatch_options.begin(), options.sbatch_options.end());
  return words;
}

std::string BatchScript(const SlurmOptions& options, const std::string& allocation) {
  Words rest = {"--access",     AccessFileOf(options, allocation),
                "--idle-exit",  fmt::format("{}s", options.idle_exit.count() / 1000.0),
                "--time-limit", fmt::format("{}m", options.time_limit.count())};
  rest.insert(rest.end(), options.worker_options.begin(), options.worker_options.end());
  return fmt::format(R"(#!/bin/sh
# In the worker's place, a shell would keep scancel's signal from it.
exec {} worker {}
)",
                     Quoted(options.program.string()), Quoted(rest));
}

std::string DryRunText(const SlurmOptions& options) {
  const std::string allocation = std::string(kAllocationPrefix) + "NAME";
  std::string script = BatchScript(options, allocation);
  return script.insert(script.find('\n') + 1,
                       fmt::format("# Submitted with: {}\n", Quoted(SbatchCommand(options, allocation))));
}

}  // namespace swellgrid
