#include "core/service/access_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/base/json.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

constexpr int kVersion = 1;
constexpr size_t kMaxBytes = 1 << 20;

absl::StatusOr<std::string> TextIn(const Json& document, const char* key) {
  const auto found = document.find(key);
  if (found == document.end() || !found->is_string())
    return BadInput("not an access file: it has no \"{}\"", key);
  return found->get<std::string>();
}

}  // namespace

std::string HostAndPort::Text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

absl::StatusOr<HostAndPort> ParseAddress(std::string_view text) {
  HostAndPort address{std::string(text)};
  const size_t colon = text.rfind(':');
  bool sound = true;
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    const std::string port(text.substr(colon + 1));
    sound = std::ranges::all_of(port, absl::ascii_isdigit) && absl::SimpleAtoi(port, &address.port) &&
            address.port <= 65'535;
    address.host.resize(colon);
  }
  const bool bracketed = address.host.starts_with('[') && address.host.ends_with(']');
  if (bracketed) address.host = address.host.substr(1, address.host.size() - 2);
  const auto allowed = [&](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_' || (bracketed && c == ':');
  };
  if (sound && !address.host.empty() && std::ranges::all_of(address.host, allowed)) return address;
  return BadInput("not an address such as head-node:7370 or [::1]:7370");
}

absl::StatusOr<Access> ParseAccess(std::string_view text) {
  const Json document = Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  if (!document.is_object()) return BadInput("not an access file: it is not a JSON object in UTF-8");
  const auto version = document.find("swellgrid_access");
  if (version == document.end() || !version->is_number()) {
    return BadInput("not an access file: it has no \"swellgrid_access\" number");
  }
  if (*version != kVersion)
    return BadInput("the access file has version {}, and this release reads version {}", version->dump(),
                    kVersion);
  Access access;
  SG_ASSIGN_OR_RETURN(access.address, TextIn(document, "address"));
  SG_ASSIGN_OR_RETURN(access.authority, TextIn(document, "authority"));
  SG_ASSIGN_OR_RETURN(access.token, TextIn(document, "token"));
  absl::StripAsciiWhitespace(&access.address);
  absl::StripAsciiWhitespace(&access.token);
  SG_ASSIGN_OR_RETURN(const HostAndPort address, Within("its address", ParseAddress(access.address)));
  if (address.port <= 0) return BadInput("its address has no port");
  if (access.token.empty() || !std::ranges::all_of(access.token, absl::ascii_isalnum)) {
    return BadInput("its token is damaged");
  }
  return access;
}

absl::StatusOr<Access> ReadAccessFile(const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, LocalFileSystem().Open(path));
  if (file.info().size > kMaxBytes) return BadInput("{}: not an access file: it is too large", path.string());
  SG_ASSIGN_OR_RETURN(const std::string text, file.ReadAll());
  return Within(path.string(), ParseAccess(text));
}

std::string AccessText(const Access& access) {
  return JsonText({{"swellgrid_access", kVersion},
                   {"address", access.address},
                   {"authority", access.authority},
                   {"token", access.token}});
}

absl::Status WritePrivateFile(const Path& path, std::string_view contents) {
  const Path draft = path.parent_path() / (".swellgrid-" + RandomText(8));
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.number() < 0) return LastError(path);
  const absl::Cleanup remove = [&] { unlink(draft.c_str()); };
  // A short write sets no errno.
  errno = ENOSPC;
  if (write(file.number(), contents.data(), contents.size()) != std::ssize(contents) ||
      fsync(file.number()) != 0) {
    return LastError(path);
  }
  SG_RETURN_IF_ERROR(LocalFileSystem().Rename(draft, path));
  return LocalFileSystem().FlushFolder(path.parent_path() / ".");
}

}  // namespace swellgrid
