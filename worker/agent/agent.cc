#include "worker/agent/agent.h"

#include <condition_variable>
#include <limits>
#include <list>
#include <mutex>
#include <thread>

#include "core/base/version.h"
#include "core/service/host_name.h"
#include "core/service/monitoring/log.h"
#include "core/service/random_text.h"
#include "worker/agent/agent_attempt.h"
#include "worker/agent/agent_metrics.h"

namespace swellgrid {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kIdleHold{10'000};
// How often progress is reported.
constexpr milliseconds kLocalHold{100};
constexpr milliseconds kBusyHold{250};
// Beyond the hold: the coordinator makes the staging folders before it answers.
constexpr milliseconds kAnswerTime{60'000};
constexpr milliseconds kGoodbyeTime{5'000};
constexpr milliseconds kFirstBackOff{50};
constexpr milliseconds kLongestBackOff{1'000};
// Before the time limit.
constexpr milliseconds kLongestDrain = std::chrono::minutes(5);
constexpr milliseconds kLongestHandBack = std::chrono::seconds(30);

bool Same(const v1::AttemptKey& a, const v1::AttemptKey& b) {
  return a.job() == b.job() && a.number() == b.number();
}

class Agent {
 public:
  Agent(const Channel& coordinator, Engine& engine, const AgentOptions& options)
      : coordinator_(coordinator), engine_(engine), options_(options) {
    info_.set_id(RandomText(6));
    info_.set_host(HostName());
    info_.set_version(Version());
    info_.set_threads(engine.threads());
    info_.set_memory_bytes(options.local ? std::numeric_limits<int64_t>::max() : engine.memory_bytes());
    if (!options.local) transfers_.emplace(coordinator, info_.id(), options.scratch);
    if (const auto limit = options.time_limit) {
      drain_at_ = Clock::now() + *limit - std::min(*limit / 5, kLongestDrain);
      leave_at_ = Clock::now() + *limit - std::min(*limit / 10, kLongestHandBack);
    }
  }

  absl::Status Run(const std::stop_token& stop) {
    const absl::Status status = Work(stop);
    // All are told before any is waited for.
    for (Attempt& attempt : attempts_) attempt.thread.request_stop();
    for (Attempt& attempt : attempts_) attempt.thread.join();
    if (status.ok()) SayGoodbye();
    return status;
  }

 private:
  struct Attempt {
    v1::AttemptKey key;
    JobControl control;
    // The coordinator no longer wants to hear of it, though it may still be stopping.
    bool released = false;
    // These two are guarded by the mutex.
    std::optional<v1::JobEnd> end;
    bool stopped = false;
    std::jthread thread;
  };

  absl::Status Work(const std::stop_token& stop) {
    milliseconds back_off{0};
    while (!stop.stop_requested() && TimeLeft() > milliseconds(0)) {
      std::stop_source call;
      const std::stop_callback end_call(stop, [&] { call.request_stop(); });
      v1::SyncRequest request = NextRequest(call);
      if (options_.metrics) options_.metrics->NoteJobs(request);
      auto response = coordinator_.Call<v1::SyncResponse>(
          request, {.timeout = milliseconds(request.hold_ms()) + kAnswerTime, .stop = call.get_token()});
      TakeEndsBack(request);
      if (response.ok() || !call.stop_requested()) connected_ = response.ok();
      if (options_.metrics) options_.metrics->NoteConnection(connected_);
      if (response.ok()) {
        if (std::exchange(back_off, {}).count() > 0) Log("connected to the coordinator");
        Follow(*std::move(response));
      } else if (!IsUnreachable(response.status())) {
        return response.status();
      } else if (!call.stop_requested()) {
        if (back_off.count() == 0)
          Log("cannot reach the coordinator; trying on: {}", Message(response.status()));
        back_off = std::clamp(2 * back_off, kFirstBackOff, kLongestBackOff);
        coordinator_.BackOff(back_off, stop);
      }
    }
    if (!stop.stop_requested()) {
      Log("leaving: {}", Clock::now() >= drain_at_ ? "its time limit is near"
                         : connected_              ? "it has had no job for its --idle-exit"
                                                   : "it could not reach the coordinator");
    }
    return absl::OkStatus();
  }

  // Until it leaves, unless a job comes or goes.
  milliseconds TimeLeft() {
    const Clock::time_point now = Clock::now();
    Clock::time_point end = attempts_.empty() ? drain_at_ : leave_at_;
    if (!attempts_.empty()) {
      busy_at_ = now;
    } else if (options_.idle_exit) {
      end = std::min(end, busy_at_ + *options_.idle_exit);
    }
    return std::chrono::ceil<milliseconds>(end - now);
  }

  // If the coordinator may hold it, an attempt that ends meanwhile stops `call`, so that the next one reports
  // it.
  v1::SyncRequest NextRequest(const std::stop_source& call) {
    v1::SyncRequest request;
    *request.mutable_worker() = info_;
    request.mutable_worker()->set_device(engine_.device_name());
    const GpuMemory gpu = options_.local ? GpuMemory() : engine_.gpu_memory();
    request.mutable_gpu_memory()->set_used_bytes(gpu.used_bytes);
    request.mutable_gpu_memory()->set_free_bytes(gpu.free_bytes);
    request.set_sequence(++sequence_);
    // One more than it has threads, so that the engine never waits for the coordinator.
    int slots = engine_.threads() + 1;
    bool has_news = false;

    std::list<Attempt> gone;
    const std::scoped_lock lock(mutex_);
    for (auto next = attempts_.begin(); next != attempts_.end();) {
      const auto attempt = next++;
      if (attempt->released && (attempt->end || attempt->stopped)) {
        gone.splice(gone.end(), attempts_, attempt);
      } else if (attempt->released) {
        --slots;
      } else {
        *request.add_attempts() = ReportOf(*attempt);
        has_news |= attempt->end.has_value();
      }
    }
    request.set_slots(Clock::now() < drain_at_ ? slots : 0);
    const milliseconds busy_hold = options_.local ? kLocalHold : kBusyHold;
    const milliseconds hold = std::min(attempts_.empty() ? kIdleHold : busy_hold, TimeLeft());
    // After a break it wants to know at once that it is connected.
    request.set_hold_ms(has_news || !connected_ ? 0 : hold.count());
    held_call_ = has_news ? std::stop_source(std::nostopstate) : call;
    return request;
  }

  // The report borrows the attempt's end, which lists every file of a long event.
  static v1::HeldAttempt ReportOf(Attempt& attempt) {
    v1::HeldAttempt report;
    *report.mutable_key() = attempt.key;
    report.set_frames_done(attempt.control.frames_done);
    report.set_steps(attempt.control.steps + attempt.control.frames_done);
    report.set_handed_back(attempt.stopped);
    if (attempt.end) report.mutable_end()->Swap(&*attempt.end);
    return report;
  }

  // They are reported again until the coordinator releases them.
  void TakeEndsBack(v1::SyncRequest& request) {
    const std::scoped_lock lock(mutex_);
    for (v1::HeldAttempt& report : *request.mutable_attempts()) {
      for (Attempt& attempt : attempts_) {
        if (report.has_end() && !attempt.released && Same(report.key(), attempt.key))
          attempt.end = std::move(*report.mutable_end());
      }
    }
  }

  void Follow(v1::SyncResponse response) {
    for (Attempt& attempt : attempts_) {
      for (const v1::AttemptKey& key : response.released()) attempt.released |= Same(key, attempt.key);
      if (attempt.released) attempt.thread.request_stop();
    }
    for (v1::Assignment& assignment : *response.mutable_assignments()) Begin(std::move(assignment));
    if (attempts_.empty() && transfers_) transfers_->Forget();
  }

  void Begin(v1::Assignment assignment) {
    Attempt& attempt = attempts_.emplace_back();
    attempt.key = assignment.key();
    attempt.thread = std::jthread(
        [this, &attempt, assignment = std::move(assignment)](const std::stop_token& stop) mutable {
          const std::string name =
              fmt::format("job {} of submission {}", attempt.key.job(), assignment.submission_id());
          Log("{} begins", name);
          absl::StatusOr<v1::JobResult> result = RunAttempt(
              std::move(assignment), engine_, transfers_ ? &*transfers_ : nullptr, attempt.control, stop);
          const bool stopped = !result.ok() && stop.stop_requested();
          Log("{} {}", name,
              result.ok() ? "is done" : (stopped ? "was stopped" : "failed: " + Message(result.status())));
          if (result.ok() && !result->fallback_reason().empty())
            Log("{} ran on the CPU: {}", name, result->fallback_reason());

          const std::scoped_lock lock(mutex_);
          attempt.stopped = stopped;
          if (result.ok()) {
            *attempt.end.emplace().mutable_result() = *std::move(result);
          } else if (!stopped) {
            attempt.end.emplace().set_error(Message(result.status()));
          }
          if (options_.metrics) options_.metrics->NoteEnd(attempt.end);
          held_call_.request_stop();
        });
  }

  // If it does not arrive, the lease runs out instead.
  void SayGoodbye() {
    v1::SyncRequest request = NextRequest(std::stop_source());
    request.set_leaving(true);
    coordinator_.Call<v1::SyncResponse>(request, {.timeout = kGoodbyeTime}).IgnoreError();
  }

  const Channel& coordinator_;
  Engine& engine_;
  const AgentOptions options_;
  v1::WorkerInfo info_;
  std::optional<Transfers> transfers_;
  int64_t sequence_ = 0;
  bool connected_ = false;
  Clock::time_point busy_at_ = Clock::now();
  Clock::time_point drain_at_ = Clock::time_point::max();
  Clock::time_point leave_at_ = Clock::time_point::max();

  std::mutex mutex_;
  std::stop_source held_call_;
  // Only the thread of Run changes the list.
  std::list<Attempt> attempts_;
};

}  // namespace

absl::Status RunAgent(const Channel& coordinator, Engine& engine, const AgentOptions& options,
                      const std::stop_token& stop) {
  return Agent(coordinator, engine, options).Run(stop);
}

}  // namespace swellgrid
