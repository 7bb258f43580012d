#include "coordinator/daemon/spare_port.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "core/service/log.h"

namespace swellgrid {
namespace {

// Closing waits for a scrape that is being answered.
constexpr int kPatienceMs = 10'000;

// `attach` is bind or connect. The descriptor is negative if that fails.
Descriptor DoorOf(int port, int (*attach)(int, const sockaddr*, socklen_t), int flags) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("swellgrid-spare-port-{}", port).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  Descriptor door(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (attach(door.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return Descriptor();
  return door;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SparePort>> SparePort::Listen(const HostAndPort& address,
                                                             MetricsServer::Source source) {
  // The door first, so that whoever finds the port taken also finds someone to ask.
  Descriptor door = DoorOf(address.port, bind, 0);
  if (listen(door.number(), 1) != 0) return BadInput("{} is in use", address.Text());
  SG_ASSIGN_OR_RETURN(auto server, MetricsServer::Listen(address, std::move(source)));
  return std::unique_ptr<SparePort>(new SparePort(std::move(door), std::move(server)));
}

SparePort::SparePort(Descriptor door, std::unique_ptr<MetricsServer> server)
    : door_(std::move(door)), keeper_([this, server = std::move(server)]() mutable {
        const Descriptor asker(TEMP_FAILURE_RETRY(accept4(door_.number(), nullptr, nullptr, SOCK_CLOEXEC)));
        if (asker.number() >= 0) {
          Log("no metrics from now on: another coordinator listens on port {}; choose one with "
              "--metrics-listen",
              server->port());
        }
        server = nullptr;
        shutdown(door_.number(), SHUT_RDWR);
      }) {}

SparePort::~SparePort() { shutdown(door_.number(), SHUT_RDWR); }

bool AskForSparePort(int port) {
  const Descriptor door = DoorOf(port, connect, SOCK_NONBLOCK);
  pollfd closed{.fd = door.number(), .events = POLLIN};
  return door.number() >= 0 && TEMP_FAILURE_RETRY(poll(&closed, 1, kPatienceMs)) == 1;
}

}  // namespace swellgrid
