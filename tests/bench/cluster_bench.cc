// The real coordinator under 200 simulated workers, over TLS, with 100,000 jobs queued. Each simulated job
// ends at once and has no files, so the work is the protocol, the scheduler and the store. It prints one JSON
// object, which tests/bench/cluster.py shows.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <thread>

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/base/version.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kWorkers = 200;
constexpr int kQueued = 100'000;
constexpr int kSubmissions = 15;
constexpr int kProjects = 100;
constexpr int kEvents = 100;
constexpr int kEventFrames = 10;
constexpr std::chrono::seconds kLongestRun{10};

double SecondsSince(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

v1::ProjectPlan SimulatedProject() {
  v1::ProjectPlan project;
  v1::FrameTable& table = *project.mutable_frames();
  table.set_height(1104);
  table.set_width(1608);
  table.set_pixel_type("uint8");
  table.set_frame_count(kEvents * kEventFrames);
  table.add_files()->set_path("/data/mouse/stack.tif");
  for (int frame = 0; frame < table.frame_count(); ++frame)
    table.add_frames()->set_name(fmt::format("stack.tif_p{:04}", frame));
  for (int index = 0; index < kEvents; ++index) {
    v1::EventPlan& event = *project.add_events();
    const std::string digest = Sha256().Add(std::to_string(index)).Finish();
    event.mutable_outcome()->set_label(fmt::format("SD {}", index + 1));
    event.mutable_outcome()->set_last_frame((index + 1) * kEventFrames - 1);
    event.mutable_pins()->set_frames(~uint64_t{0});
    event.mutable_pins()->set_pictures(~uint64_t{0});
    event.mutable_pins()->set_measurements(~uint64_t{0});
    event.mutable_job()->set_event_digest(digest);
    event.set_job_frames(kEventFrames);
  }
  return project;
}

void FillQueue(const Channel& user) {
  v1::SubmitRequest request;
  request.set_version(Version());
  for (int project = 0; project < kProjects; ++project)
    *request.mutable_plan()->add_projects() = SimulatedProject();
  while (request.inputs_size() < kProjects * kEvents) request.add_inputs();
  for (int submission = 0; submission < kSubmissions; ++submission) {
    request.set_request_id(std::to_string(submission));
    const auto response = Must(user.Call<v1::SubmitResponse>(request));
    if (!response.refusal().empty()) throw std::runtime_error(response.refusal());
  }
}

// One job to a call, which is the most calls that a job can cost.
void SimulateWorker(const std::stop_token& stop, const Channel& coordinator, int number) {
  v1::SyncRequest request;
  request.mutable_worker()->set_id(std::to_string(number));
  request.mutable_worker()->set_version(Version());
  request.mutable_worker()->set_memory_bytes(uint64_t{8} << 30);
  request.set_slots(1);
  while (!stop.stop_requested()) {
    request.set_sequence(request.sequence() + 1);
    const auto response = Must(coordinator.Call<v1::SyncResponse>(request));
    request.clear_attempts();
    for (const v1::Assignment& assignment : response.assignments()) {
      v1::HeldAttempt& held = *request.add_attempts();
      *held.mutable_key() = assignment.key();
      held.mutable_end()->mutable_result()->set_backend("cpu");
    }
  }
}

int JobsDone(const Channel& user) {
  int done = 0;
  const auto listed = Must(user.Call<v1::ListSubmissionsResponse>(v1::ListSubmissionsRequest()));
  for (const v1::SubmissionStatus& status : listed.submissions()) done += status.jobs_done();
  return done;
}

double PeakMib(pid_t process) {
  std::ifstream file(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("VmHWM:")) return std::stod(line.substr(sizeof("VmHWM"))) / 1024;
  }
  throw std::runtime_error("the coordinator has ended");
}

Json Measure() {
  Cluster cluster({"--max-jobs", "1000000"});
  const Channel user = cluster.ChannelOf("ada");
  FillQueue(user);

  std::vector<std::jthread> workers;
  workers.reserve(kWorkers);
  for (int number = 0; number < kWorkers; ++number)
    workers.emplace_back(SimulateWorker, cluster.ChannelOf("worker"), number);
  Eventually([&] {
    return Must(user.Call<v1::ListWorkersResponse>(v1::ListWorkersRequest())).workers_size() == kWorkers;
  });
  const int done_before = JobsDone(user);
  const Clock::time_point began = Clock::now();
  std::vector<double> status_seconds;
  int done = done_before;
  // It stops before the queue is shorter than the figure says.
  while (Clock::now() - began < kLongestRun && kSubmissions * kProjects * kEvents - done > kQueued + 2'000) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const Clock::time_point asked = Clock::now();
    done = JobsDone(user);
    status_seconds.push_back(SecondsSince(asked));
  }
  const double seconds = SecondsSince(began);
  for (std::jthread& worker : workers) worker.request_stop();
  workers.clear();
  const double peak_mib = PeakMib(cluster.coordinator().pid());
  std::ranges::sort(status_seconds);

  const Clock::time_point killed = Clock::now();
  cluster.Restart();
  const int done_after = JobsDone(cluster.ChannelOf("ada"));
  if (done_after < done) throw std::runtime_error("the restart lost completions");
  return {{"completions_per_sec", (done - done_before) / seconds},
          {"peak_mib", peak_mib},
          {"status_median_ms", 1000 * status_seconds[status_seconds.size() / 2]},
          {"status_worst_ms", 1000 * status_seconds.back()},
          {"restart_sec", SecondsSince(killed)},
          {"queued_at_restart", kSubmissions * kProjects * kEvents - done_after}};
}

}  // namespace
}  // namespace swellgrid

int main() { std::cout << swellgrid::JsonText(swellgrid::Measure()); }
