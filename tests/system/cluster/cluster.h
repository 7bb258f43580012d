// A coordinator and its workers as real processes, on loopback and on a port that the system picks.

#ifndef SWELLGRID_TESTS_SYSTEM_CLUSTER_CLUSTER_H_
#define SWELLGRID_TESTS_SYSTEM_CLUSTER_CLUSTER_H_

#include <list>
#include <memory>
#include <string>

#include "client/demo/demo_recording.h"
#include "core/service/access_file.h"
#include "core/service/channel.h"
#include "swellgrid/v1/service.pb.h"
#include "tests/system/process.h"

namespace swellgrid {

// Quick, since it draws no plot.
inline const Arguments kImages = {"--only", "frames,masks"};

// With the faults of faults.cc, each given as `NAME=text`.
Launch WithFaults(std::vector<std::string> faults);
Arguments operator+(Arguments first, const Arguments& second);
// Of tiny frames, in events of six after a baseline of three.
DemoRecording TinyRecording(const Path& folder, int events = 2, uint32_t seed = 1);

// The whole answer from a port on loopback, with its head. Empty if nothing listens there.
std::string HttpGet(int port, const std::string& path);
// As its log says.
int MetricsPortOf(const Process& daemon);
// `series` is as Prometheus reads it, less the prefix: `jobs{state="waiting"}`. It throws if there is none.
double MetricOf(const Process& daemon, const std::string& series);

// The methods throw if what they start fails. It has a user `ada`, whose folder is home("ada").
class Cluster {
 public:
  explicit Cluster(Arguments options = {}, Launch launch = {});

  Path state() const { return private_ / "state"; }
  // The data root.
  const Path& data() const { return data_.path(); }
  Path home(const std::string& user) const { return data_ / user; }
  // Of `admin`, `worker` or a name that was added.
  Path access(const std::string& name) const;
  Channel ChannelOf(const std::string& name) const;

  Process& coordinator() { return *coordinator_; }
  // Kills it, and starts another on the same state and port.
  void Restart();
  // With one thread. It returns once the worker has joined.
  Process& AddWorker(const Launch& launch = {}, const Arguments& options = {});
  // The same, for one that does not have the data root's disk.
  Process& AddDisklessWorker(std::vector<std::string> faults = {});
  Process& StartWorker(const Launch& launch = {}, const Arguments& options = {});
  void AddUser(const std::string& name);

  Ended As(const std::string& name, const Arguments& arguments) const;
  // Without waiting. It gives the id.
  std::string Submit(const Arguments& arguments, const std::string& name = "ada") const;
  v1::SubmissionStatus Status(const std::string& id) const;
  v1::SubmissionStatus AwaitEnd(const std::string& id) const;

 private:
  void Start(const std::string& listen);

  const Scratch private_;
  const Scratch data_;
  const Arguments options_;
  const Launch launch_;
  std::unique_ptr<Process> coordinator_;
  std::optional<Channel> admin_;
  std::list<Process> workers_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SYSTEM_CLUSTER_CLUSTER_H_
