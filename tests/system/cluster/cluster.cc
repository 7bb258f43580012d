#include "tests/system/cluster/cluster.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>

#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

size_t CountIn(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

Launch WithFaults(std::vector<std::string> faults) {
  for (std::string& fault : faults) fault.insert(0, "FAULT_");
  faults.insert(faults.end(),
                {"LD_PRELOAD=" SWELLGRID_FAULTS, "ASAN_OPTIONS=verify_asan_link_order=0:handle_segv=0"});
  return {.environment = std::move(faults)};
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

DemoRecording TinyRecording(const Path& folder, int events, uint32_t seed) {
  return Must(WriteRecording(LocalFileSystem(), folder,
                             {.size = {48, 64},
                              .events = events,
                              .event_frames = 6,
                              .baseline_frames = 3,
                              .speed_um_per_sec = 250,
                              .seed = seed}));
}

std::string HttpGet(int port, const std::string& path) {
  const Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(connection.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return "";
  const std::string request = fmt::format("GET {} HTTP/1.0\r\n\r\n", path);
  send(connection.number(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string answer;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = read(connection.number(), piece.data(), piece.size())) > 0;) {
    answer.append(piece.data(), size);
  }
  return answer;
}

int MetricsPortOf(const Process& daemon) {
  const std::string words = "metrics are at http://127.0.0.1:";
  Require(Eventually([&] { return CountIn(daemon.err(), words) > 0; }), daemon.err());
  const std::string log = daemon.err();
  return std::stoi(log.substr(log.find(words) + words.size()));
}

double MetricOf(const Process& daemon, const std::string& series) {
  const std::string page = HttpGet(MetricsPortOf(daemon), "/metrics");
  const std::string start = "\nswellgrid_" + series + " ";
  Require(CountIn(page, start) == 1, series + " is not in " + page);
  return std::stod(page.substr(page.find(start) + start.size()));
}

Cluster::Cluster(Arguments options, Launch launch)
    : options_(std::move(options)), launch_(std::move(launch)) {
  if (launch_.user)
    Require(chown(private_.path().c_str(), *launch_.user, -1) == 0, "cannot give the state away");
  std::filesystem::permissions(data(), std::filesystem::perms(0755));
  Start("127.0.0.1:0");
  AddUser("ada");
}

void Cluster::Start(const std::string& listen) {
  coordinator_ =
      std::make_unique<Process>(Arguments{"coordinator", "--state", state(), "--listen", listen,
                                          "--metrics-listen", "127.0.0.1:0", "--data-root", data()} +
                                    options_,
                                launch_);
  Eventually([&] { return CountIn(coordinator_->err(), "is serving") > 0 || !coordinator_->Running(); });
  Require(coordinator_->Running(), coordinator_->err());
  admin_ = ChannelOf("admin");
}

void Cluster::Restart() {
  coordinator_ = nullptr;
  Start(Must(ReadAccessFile(access("admin"))).address);
}

Path Cluster::access(const std::string& name) const {
  return (name == "admin" || name == "worker" ? state() : private_.path()) / (name + ".json");
}

Channel Cluster::ChannelOf(const std::string& name) const {
  const Access found = Must(ReadAccessFile(access(name)));
  return Channel::Dial(found.address, found.authority, found.token);
}

Process& Cluster::StartWorker(const Launch& launch, const Arguments& options) {
  return workers_.emplace_back(Arguments{"worker", "--access", access("worker"), "--backend", "cpu",
                                         "--threads", "1", "--scratch", private_.path()} +
                                   options,
                               launch);
}

Process& Cluster::AddWorker(const Launch& launch, const Arguments& options) {
  const size_t joined = CountIn(coordinator_->err(), "has joined");
  Process& worker = StartWorker(launch, options);
  Require(Eventually([&] { return CountIn(coordinator_->err(), "has joined") > joined; }), worker.err());
  return worker;
}

Process& Cluster::AddDisklessWorker(std::vector<std::string> faults) {
  faults.push_back("HIDE=" + data().string());
  return AddWorker(WithFaults(std::move(faults)));
}

void Cluster::AddUser(const std::string& name) {
  std::filesystem::create_directories(home(name));
  const Ended added =
      As("admin", {"token", "add", name, "--role", "user", "--root", home(name), "-o", access(name)});
  Require(added.status == 0, added.err);
}

Ended Cluster::As(const std::string& name, const Arguments& arguments) const {
  return Swellgrid(arguments + Arguments{"--access", access(name)});
}

std::string Cluster::Submit(const Arguments& arguments, const std::string& name) const {
  const Ended submitted = As(name, Arguments{"submit"} + arguments);
  Require(submitted.status == 0, submitted.err);
  return submitted.out.substr(0, submitted.out.find('\n'));
}

v1::SubmissionStatus Cluster::Status(const std::string& id) const {
  v1::GetStatusRequest request;
  request.set_submission(id);
  return Must(admin_->Call<v1::SubmissionStatus>(request));
}

v1::SubmissionStatus Cluster::AwaitEnd(const std::string& id) const {
  if (!Eventually([&] { return Status(id).ended_at() != 0; }, std::chrono::seconds(180))) {
    throw std::runtime_error(Status(id).DebugString() + coordinator_->err());
  }
  return Status(id);
}

}  // namespace swellgrid
