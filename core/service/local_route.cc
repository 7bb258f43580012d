#include "core/service/local_route.h"

#include "core/base/json.h"
#include "core/service/host_name.h"
#include "core/service/listener.h"

namespace swellgrid {
namespace {

constexpr const char* kRouteFile = "local_route.json";

Json RouteTo(const std::string& advertised, const std::string& dial) {
  return {{"swellgrid_local_route", 1}, {"host", HostName()}, {"advertised", advertised}, {"dial", dial}};
}

}  // namespace

absl::Status NoteLocalRoute(const Path& state, const std::string& advertised, const HostAndPort& listen) {
  const HostAndPort dial{IsEveryAddress(listen.host) ? "127.0.0.1" : listen.host, listen.port};
  return WritePrivateFile(state / kRouteFile, JsonText(RouteTo(advertised, dial.Text())));
}

std::string LocalRouteTo(const std::string& advertised, const Path& folder) {
  const Json note = Json::parse(LocalFileSystem().ReadFile(folder / kRouteFile).value_or(""), nullptr,
                                /*allow_exceptions=*/false);
  const auto dial = note.find("dial");
  if (dial == note.end() || !dial->is_string()) return "";
  const std::string address = dial->get<std::string>();
  return note == RouteTo(advertised, address) && ParseAddress(address).ok() ? address : "";
}

}  // namespace swellgrid
