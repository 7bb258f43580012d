#include <thread>

#include "absl/cleanup/cleanup.h"
#include "client/connection/connection.h"
#include "coordinator/service.h"
#include "worker/agent/agent.h"

namespace swellgrid {
namespace {

absl::StatusOr<Channel> ChannelAs(v1::Role role, Coordinator& coordinator, RpcServer& server) {
  v1::Identity identity;
  identity.set_name(RoleName(role));
  identity.set_role(role);
  SG_ASSIGN_OR_RETURN(std::string token, coordinator.tokens().Add(identity));
  return server.InProcessChannel(std::move(token));
}

}  // namespace

absl::StatusOr<v1::Outcome> RunHere(const v1::Request& request, const EngineOptions& engine_options,
                                    const ProgressCallback& progress, const std::stop_token& stop) {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine, Engine::Make(engine_options));
  const std::unique_ptr<UserFiles> user_files = MakeLocalUserFiles(stop);
  // The worker cannot die alone, and a laptop that sleeps or a job that is suspended has lost nothing.
  constexpr std::chrono::hours kNever{24 * 365};
  SG_ASSIGN_OR_RETURN(
      const auto coordinator,
      Coordinator::Open({.rules = {.lease = kNever, .progress_deadline = kNever}}, *user_files));
  const std::unique_ptr<RpcServer> server =
      RpcServer::InProcess(Coordinator::ServiceFile(), coordinator->handler());
  const absl::Cleanup stop_coordinator = [&] { coordinator->Stop(); };
  SG_ASSIGN_OR_RETURN(const Channel as_worker, ChannelAs(v1::ROLE_WORKER, *coordinator, *server));
  SG_ASSIGN_OR_RETURN(const Channel as_user, ChannelAs(v1::ROLE_USER, *coordinator, *server));

  std::stop_source stop_following;
  const std::stop_callback on_interrupt(stop, [&] { stop_following.request_stop(); });
  absl::Status worked;
  std::jthread worker([&](const std::stop_token& drain) {
    worked = RunAgent(as_worker, *engine, {.local = true}, drain);
    stop_following.request_stop();
  });

  // An interrupt ends an admission by itself. Its answer is awaited, since it may have claimed exports.
  const Connection steadfast(as_user, std::stop_token());
  const absl::StatusOr<std::string> id = steadfast.Submit(request);
  if (!id.ok()) return stop.stop_requested() ? absl::CancelledError("interrupted") : id.status();
  absl::Status followed = Connection(as_user, stop_following.get_token()).Follow(*id, progress);
  if (followed.ok()) return steadfast.OutcomeOf(*id);

  // The jobs end first, so that nothing writes into the staging folders while they are removed.
  worker = {};
  v1::CancelRequest cancel;
  cancel.set_submission(*id);
  SG_RETURN_IF_ERROR(steadfast.Call<v1::SubmissionStatus>(cancel).status());
  SG_RETURN_IF_ERROR(worked);
  return followed;
}

}  // namespace swellgrid
