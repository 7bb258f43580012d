#include "coordinator/slurm/options.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace swellgrid {
namespace {

// Takes one word from the start of `text`.
absl::StatusOr<std::string> TakeWord(std::string_view& text) {
  std::string word;
  char quote = 0;
  for (; !text.empty() && (quote != 0 || !absl::ascii_isspace(text[0])); text.remove_prefix(1)) {
    const char c = text[0];
    const bool escapes =
        c == '\\' && text.size() > 1 && (quote == 0 || (quote == '"' && (text[1] == '"' || text[1] == '\\')));
    if (escapes) {
      text.remove_prefix(1);
      word += text[0];
    } else if ((c == '"' || c == '\'') && (quote == 0 || quote == c)) {
      quote = quote == 0 ? c : '\0';
    } else {
      word += c;
    }
  }
  if (quote != 0) return BadInput("a quote is not closed");
  if (std::ranges::any_of(word, absl::ascii_iscntrl)) return BadInput("a word holds a control character");
  return word;
}

struct Reserved {
  std::string_view name;
  char letter;
  const char* why;
};

constexpr const char* kOneJob = "the coordinator submits each worker as one plain job";
constexpr const char* kOwnLog = "each worker's log is written into --slurm-dir";
constexpr auto kReserved = std::to_array<Reserved>({
    {"--time", 't', "give the limit as --slurm-time"},
    {"--time-min", 0, "a worker must know its limit, which is --slurm-time"},
    {"--job-name", 'J', "the coordinator finds its jobs by their names"},
    {"--output", 'o', kOwnLog},
    {"--error", 'e', kOwnLog},
    {"--array", 'a', "give the number of workers as --slurm-max-workers"},
    {"--requeue", 0, "a worker's token ends with its job, and the coordinator submits another"},
    {"--test-only", 0, "--slurm-dry-run shows what would be submitted"},
    {"--wrap", 0, kOneJob},
    {"--wait", 'W', kOneJob},
});

// sbatch takes any start of a long option's name, and a value joined to a letter.
bool Names(const std::string& word, std::string_view name, char letter) {
  if (word.starts_with("--")) return name.starts_with(word.substr(0, word.find('=')));
  return word.size() > 1 && word[0] == '-' && word[1] == letter;
}

// Whether the next word can be its value.
bool LacksValue(const std::string& option) {
  return option.starts_with("--") ? option.find('=') == std::string::npos : option.size() == 2;
}

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >> 24 ==
           IN_LOOPBACKNET;
  }
  const in6_addr& v6 = reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
}

// False also if the host has no address.
bool HasOnlyLoopback(const std::string& host, int flags) {
  const addrinfo wanted{.ai_flags = flags};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return false;
  bool only = true;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next)
    only &= IsLoopback(*address);
  freeaddrinfo(found);
  return only;
}

}  // namespace

absl::StatusOr<Words> SplitWords(const std::string& text) {
  const std::string plain = absl::StrReplaceAll(text, {{"\\\r\n", " "},
                                                       {"\\\n", " "},
                                                       {"\u00A0", " "},
                                                       {"\u2013", "--"},
                                                       {"\u2014", "--"},
                                                       {"\u2018", "'"},
                                                       {"\u2019", "'"},
                                                       {"\u201C", "\""},
                                                       {"\u201D", "\""}});
  Words words;
  for (std::string_view rest = plain; !rest.empty();) {
    if (absl::ascii_isspace(rest[0])) {
      rest.remove_prefix(1);
    } else if (rest.starts_with("#SBATCH")) {
      rest.remove_prefix(std::string_view("#SBATCH").size());
    } else if (rest[0] == '#') {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else {
      SG_ASSIGN_OR_RETURN(words.emplace_back(), TakeWord(rest));
    }
  }
  return words;
}

absl::Status CheckSbatchOptions(const Words& words) {
  bool may_be_value = false;
  for (const std::string& word : words) {
    const bool is_option = word.starts_with('-') && word != "-" && word != "--";
    // sbatch would take it for the script.
    if (!is_option && (!may_be_value || word == "--")) {
      return BadInput(
          "\"{}\" is neither an option nor its value; write such as \"--partition gpu --gres gpu:1\"", word);
    }
    may_be_value = is_option && LacksValue(word);
    for (const auto& [name, letter, why] : kReserved) {
      if (is_option && Names(word, name, letter)) return BadInput("leave out {}: {}", word, why);
    }
  }
  const std::string cluster = ClusterOf(words);
  if (cluster == "all" || absl::StrContains(cluster, ','))
    return BadInput("name one cluster, not {}", cluster);
  return absl::OkStatus();
}

std::string ClusterOf(const Words& sbatch_options) {
  std::string cluster;
  // As in sbatch, the later one wins.
  for (const char* variable : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
    if (const char* value = std::getenv(variable)) cluster = value;
  }
  for (size_t i = 0; i < sbatch_options.size(); ++i) {
    const std::string& word = sbatch_options[i];
    if (word == "--" || !Names(word, "--clusters", 'M')) continue;
    if (!LacksValue(word)) {
      cluster = word.substr(word.starts_with("--") ? word.find('=') + 1 : 2);
    } else if (i + 1 < sbatch_options.size()) {
      cluster = sbatch_options[i + 1];
    }
  }
  return cluster;
}

absl::Status CheckReachable(const std::string& listen_host, const std::string& advertised_host) {
  if (HasOnlyLoopback(listen_host, 0)) {
    return BadInput(
        "compute nodes cannot reach a coordinator that listens on {}; give --listen 0.0.0.0:7370, and "
        "--advertise "
        "if they know this machine by another name",
        listen_host);
  }
  // A name is not looked up: Debian gives a machine's own name a loopback address, which others do not see.
  const std::string name = absl::AsciiStrToLower(advertised_host);
  if (HasOnlyLoopback(name, AI_NUMERICHOST) || name == "0.0.0.0" || name == "::" ||
      name.substr(0, name.find('.')) == "localhost") {
    return BadInput(
        "compute nodes cannot reach this machine as {}; give --advertise the name that they know it by",
        advertised_host);
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
