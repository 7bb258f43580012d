#include "coordinator/daemon/daemon.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <cerrno>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "coordinator/access/certificates.h"
#include "coordinator/files/confined_user_files.h"
#include "coordinator/service.h"
#include "coordinator/slurm/allocation_loop.h"
#include "coordinator/slurm/allocation_tokens.h"
#include "core/base/version.h"
#include "core/service/host_name.h"
#include "core/service/listener.h"
#include "core/service/local_route.h"
#include "core/service/monitoring/log.h"
#include "core/service/monitoring/metrics_server.h"
#include "core/service/pause.h"

namespace swellgrid {
namespace {

constexpr std::chrono::seconds kLongestRest = std::chrono::hours(1);

absl::Status CheckLocalDisk(const Path& state) {
  // By statfs's f_type.
  const std::map<uint32_t, const char*> kNetworked = {
      {0x6969, "NFS"},        {0x517B, "SMB"},      {0xFF534D42, "SMB"},    {0xFE534D42, "SMB"},
      {0x0BD00BD0, "Lustre"}, {0x47504653, "GPFS"}, {0x00C36400, "CephFS"}, {0x19830326, "BeeGFS"},
      {0x5346414F, "AFS"},    {0x6B414653, "AFS"},  {0xAAD7AAEA, "PanFS"},  {0x20030528, "OrangeFS"}};
  struct statfs found{};
  Path existing = state;
  while (statfs(existing.c_str(), &found) != 0 && existing.has_relative_path())
    existing = existing.parent_path();
  const auto networked = kNetworked.find(found.f_type);
  if (networked == kNetworked.end()) return absl::OkStatus();
  return BadInput(
      "--state {} is on {}. The queue is a SQLite database, whose locks and shared memory do not work on a "
      "network file system; choose a local disk",
      state.string(), networked->second);
}

// The folder is this process's while the descriptor is open.
absl::StatusOr<Descriptor> TakeState(const Path& state) {
  SG_RETURN_IF_ERROR(CheckLocalDisk(state));
  SG_RETURN_IF_ERROR(LocalFileSystem().MakeFolders(state));
  Descriptor lock(open((state / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock.number() < 0) return LastError(state);
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return LastError(state);
    return BadInput("another coordinator is using {}", state.string());
  }
  return lock;
}

std::string AdvertisedHost(const DaemonOptions& options) {
  if (!options.advertise.host.empty()) return options.advertise.host;
  return IsEveryAddress(options.listen.host) ? HostName() : options.listen.host;
}

absl::StatusOr<ServerCertificate> CertificateFor(const DaemonOptions& options) {
  if (!options.tls_chain.empty())
    return LabCertificate(options.tls_chain, options.tls_key, options.tls_authority);
  std::set<std::string> names = {"localhost", "127.0.0.1", "::1",
                                 absl::AsciiStrToLower(AdvertisedHost(options))};
  if (ParseAddress(HostName()).ok()) names.insert(absl::AsciiStrToLower(HostName()));
  return OwnCertificate(options.state, names, std::chrono::system_clock::now());
}

// A missing file gets a new token. One that is there keeps its token, even a revoked one.
absl::Status ProvideAccess(const Path& state, v1::Role role, Access access, Tokens& tokens) {
  const Path path = state / (RoleName(role) + ".json");
  const absl::StatusOr<Access> found = ReadAccessFile(path);
  if (found.ok()) {
    access.token = found->token;
    return access == *found ? absl::OkStatus() : WritePrivateFile(path, AccessText(access));
  }
  if (!absl::IsNotFound(found.status())) return found.status();
  v1::Identity identity;
  identity.set_name(RoleName(role));
  identity.set_role(role);
  if (const absl::Status revoked = tokens.Revoke(identity.name()); !absl::IsNotFound(revoked)) {
    SG_RETURN_IF_ERROR(revoked);
  }
  SG_ASSIGN_OR_RETURN(access.token, tokens.Add(identity));
  AuditLine(fmt::format("the coordinator: token add {0} as {0}, into {1}", identity.name(), path.string()));
  return WritePrivateFile(path, AccessText(access));
}

// Removes what has expired, now and then. Gives a certificate that differs from `serving` once there is one,
// or nothing at a stop.
std::optional<ServerCertificate> ExpireUntilCertificateChanges(const DaemonOptions& options,
                                                               Coordinator& coordinator,
                                                               const ServerCertificate& serving,
                                                               const std::stop_token& stop) {
  while (Pause(std::clamp(options.keep / 4, std::chrono::seconds(1), kLongestRest), stop)) {
    absl::Status expired = coordinator.Expire(options.keep);
    if (options.slurm) expired.Update(ExpireLogs(*options.slurm, options.state, options.keep));
    if (!expired.ok()) Log("cannot remove what has expired: {}", Message(expired));
    absl::StatusOr<ServerCertificate> current = CertificateFor(options);
    if (!current.ok()) Log("cannot renew the certificate: {}", Message(current.status()));
    if (current.ok() && current->identity.chain_pem != serving.identity.chain_pem) return *std::move(current);
  }
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<RpcServer>> ListenForCalls(Listener& listener, Coordinator& coordinator,
                                                          const ServerCertificate& certificate) {
  absl::StatusOr<std::unique_ptr<RpcServer>> server =
      RpcServer::Listen(Coordinator::ServiceFile(), coordinator.handler(), listener, certificate.identity);
  if (server.ok()) {
    coordinator.metrics().set.SetGauge("certificate_expiry_timestamp_seconds",
                                       "When the certificate that is being served expires.",
                                       certificate.expires_at);
  }
  return server;
}

std::string Scrape(const Path& state, Coordinator& coordinator) {
  std::error_code error;
  if (const std::filesystem::space_info disk = std::filesystem::space(state, error); !error) {
    MetricSet& set = coordinator.metrics().set;
    set.SetGauge("state_disk_size_bytes", "The size of the disk that holds the state folder.", disk.capacity);
    set.SetGauge("state_disk_free_bytes", "What the service's account may still write to it.",
                 disk.available);
  }
  return coordinator.Scrape();
}

// Null if there is no HTTP port.
absl::StatusOr<std::unique_ptr<MetricsServer>> ListenForScrapes(const DaemonOptions& options,
                                                                Coordinator& coordinator,
                                                                const Listener& listener,
                                                                const std::stop_token& stop) {
  if (!options.metrics.listen) return nullptr;
  absl::StatusOr<std::unique_ptr<MetricsServer>> server = MetricsServer::Listen(
      *options.metrics.listen,
      {.metrics = [&] { return Scrape(options.state, coordinator); },
       .ready = [&listener, stop] { return listener.accepting() && !stop.stop_requested(); },
       .healthy = [&] { return listener.accepting(); }});
  if (server.ok() || options.metrics.asked_for) return Within("--metrics-listen", std::move(server));
  Log("no metrics: {}; choose an address with --metrics-listen", Message(server.status()));
  return nullptr;
}

// Gives what workers need in order to call, but for a token.
absl::StatusOr<Access> Announce(const DaemonOptions& options, const HostAndPort& listen,
                                Coordinator& coordinator, const ServerCertificate& certificate) {
  const HostAndPort advertised{AdvertisedHost(options),
                               options.advertise.port > 0 ? options.advertise.port : listen.port};
  Access access{advertised.Text(), certificate.authority_pem};
  coordinator.Advertise(access.address);
  // Not worth a refusal, as when the disk is full.
  if (const absl::Status noted = NoteLocalRoute(options.state, access.address, listen); !noted.ok())
    Log("commands on this host will dial {}: {}", access.address, Message(noted));
  // The administrator's last: whoever waits for that one finds both.
  for (const v1::Role role : {v1::ROLE_WORKER, v1::ROLE_ADMIN}) {
    SG_RETURN_IF_ERROR(ProvideAccess(options.state, role, access, coordinator.tokens()));
  }
  Log("swellgrid {} is serving on {}, to be reached at {}; the access files are in {}", Version(),
      listen.Text(), access.address, options.state.string());
  return access;
}

absl::Status Serve(const DaemonOptions& options, Coordinator& coordinator, ServerCertificate certificate,
                   const std::stop_token& stop) {
  std::unique_ptr<Listener> listener;
  std::unique_ptr<RpcServer> server;
  const absl::Cleanup stop_first = [&] { coordinator.Stop(); };
  SG_ASSIGN_OR_RETURN(listener, Listener::Open(options.listen));
  SG_ASSIGN_OR_RETURN(server, ListenForCalls(*listener, coordinator, certificate));
  const HostAndPort listen{options.listen.host, listener->port()};
  SG_ASSIGN_OR_RETURN(const auto metrics, ListenForScrapes(options, coordinator, *listener, stop));
  while (true) {
    SG_ASSIGN_OR_RETURN(const Access access, Announce(options, listen, coordinator, certificate));
    const std::jthread allocator =
        options.slurm ? StartAllocating(*options.slurm, options.state, access, coordinator) : std::jthread();
    std::optional<ServerCertificate> next =
        ExpireUntilCertificateChanges(options, coordinator, certificate, stop);
    if (!next) break;
    // A new certificate takes a new server. Clients and workers ride out the break.
    certificate = *std::move(next);
    server = nullptr;
    SG_ASSIGN_OR_RETURN(server, ListenForCalls(*listener, coordinator, certificate));
  }
  Log("shutting down");
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckDaemonOptions(const DaemonOptions& options) {
  if (options.tls_chain.empty() != options.tls_key.empty())
    return BadInput("--tls-cert and --tls-key go together");
  if (options.tls_chain.empty() && !options.tls_authority.empty())
    return BadInput("--tls-ca needs --tls-cert");
  return options.slurm ? CheckReachable(options.listen.host, AdvertisedHost(options)) : absl::OkStatus();
}

absl::Status RunDaemon(const DaemonOptions& options, const std::stop_token& stop) {
  SG_RETURN_IF_ERROR(CheckDaemonOptions(options));
  // The state is private. What is written into an export takes that folder's permissions instead.
  umask(0077);
  if (options.slurm) SG_RETURN_IF_ERROR(PrepareForSlurm(*options.slurm));
  SG_ASSIGN_OR_RETURN(const Descriptor lock, TakeState(options.state));
  SG_ASSIGN_OR_RETURN(const auto user_files,
                      MakeConfinedUserFiles(options.data_roots, options.state, options.slurm ? options.slurm->folder : Path(), options.task_memory_bytes));
  SG_ASSIGN_OR_RETURN(ServerCertificate certificate, CertificateFor(options));
  StartLog();
  SG_RETURN_IF_ERROR(StartAudit(options.state / "audit.log"));
  SG_ASSIGN_OR_RETURN(const auto coordinator,
                      Coordinator::Open({.state = options.state,
                                         .rules = {.lease = options.lease},
                                         .max_jobs = options.max_jobs,
                                         .max_upload_bytes = options.max_upload_bytes},
                                        *user_files));
  if (!options.slurm) SG_RETURN_IF_ERROR(RevokeAllocationTokens(coordinator->tokens()));
  return Serve(options, *coordinator, std::move(certificate), stop);
}

}  // namespace swellgrid
