#include "core/service/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <set>
#include <system_error>

#include "core/service/monitoring/log.h"
#include "core/service/pause.h"

namespace swellgrid {
namespace {

constexpr std::chrono::milliseconds kAcceptRetryTime{100};

void SetSocketOption(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.number(), level, name, &value, sizeof value);
}

}  // namespace

absl::Status Listener::Add(const addrinfo& address) {
  // The port is at the same place in the addresses of both families.
  sockaddr_in6 place{};
  socklen_t size = address.ai_addrlen;
  std::memcpy(&place, address.ai_addr, size);
  place.sin6_port = htons(port_);
  Descriptor added(socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (added.number() >= 0) {
    SetSocketOption(added, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address.ai_family == AF_INET6) SetSocketOption(added, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    auto* const any = reinterpret_cast<sockaddr*>(&place);
    if (bind(added.number(), any, size) == 0 && listen(added.number(), SOMAXCONN) == 0 &&
        getsockname(added.number(), any, &size) == 0) {
      port_ = ntohs(place.sin6_port);
      sockets_.push_back(std::move(added));
      return absl::OkStatus();
    }
  }
  if (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL) return absl::OkStatus();
  if (errno == EADDRINUSE) return BadInput("the port is in use");
  return BadInput("{}", std::generic_category().message(errno));
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const HostAndPort& address) {
  const std::string context = "cannot listen on " + address.Text();
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const char* host = IsEveryAddress(address.host) ? nullptr : address.host.c_str();
  if (const int error = getaddrinfo(host, "0", &wanted, &first); error != 0)
    return BadInput("{}: {}", context, gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(first, freeaddrinfo);

  std::unique_ptr<Listener> listener(new Listener);
  listener->port_ = address.port;
  std::set<std::string> seen;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    // /etc/hosts may list one twice.
    if (seen.emplace(reinterpret_cast<const char*>(each->ai_addr), each->ai_addrlen).second)
      SG_RETURN_IF_ERROR(Within(context, listener->Add(*each)));
  }
  if (listener->sockets_.empty()) return BadInput("{}: the address is not this machine's", context);
  listener->wake_ = Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (listener->wake_.number() < 0) return LastError(context);
  return listener;
}

// One from each socket. False if that failed.
bool Listener::AcceptWaiting(const std::function<void(Descriptor)>& take) {
  for (const Descriptor& socket : sockets_) {
    Descriptor connection(accept4(socket.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (connection.number() >= 0) {
      SetSocketOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
      take(std::move(connection));
    } else if (const int error = errno; error != EAGAIN && error != EINTR && error != ECONNABORTED) {
      if (accepting_.exchange(false))
        Log("cannot accept connections, and keeps trying: {}", std::generic_category().message(error));
      return false;
    }
  }
  if (!accepting_.exchange(true)) Log("accepts connections again");
  return true;
}

void Listener::Accept(const std::function<void(Descriptor)>& take, const std::stop_token& stop) {
  eventfd_t earlier_stops = 0;
  eventfd_read(wake_.number(), &earlier_stops);
  const std::stop_callback wake(stop, [&] { eventfd_write(wake_.number(), 1); });
  std::vector<pollfd> watched = {{.fd = wake_.number(), .events = POLLIN}};
  for (const Descriptor& socket : sockets_) watched.push_back({.fd = socket.number(), .events = POLLIN});
  while (!stop.stop_requested()) {
    if (!AcceptWaiting(take) || poll(watched.data(), watched.size(), -1) < 0) Pause(kAcceptRetryTime, stop);
  }
}

}  // namespace swellgrid
