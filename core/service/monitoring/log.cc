#include "core/service/monitoring/log.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "core/base/unicode.h"

namespace swellgrid {
namespace {

// Strangers can cause denials, and must not be able to fill the disk with them.
constexpr size_t kAuditFileBytes = 64 << 20;
constexpr size_t kOlderAuditFiles = 9;

std::shared_ptr<spdlog::logger> daemon_log;
std::shared_ptr<spdlog::logger> audit_log;

std::shared_ptr<spdlog::logger> Timed(std::shared_ptr<spdlog::logger> logger) {
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %v", spdlog::pattern_time_type::utc);
  logger->flush_on(spdlog::level::info);
  return logger;
}

void Write(const std::shared_ptr<spdlog::logger>& logger, std::string_view line) {
  if (!logger) return;
  std::string text;
  while (!line.empty()) {
    const Character next = TakeCharacter(line);
    text += IsControl(next.code) ? fmt::format("\\x{:02x}", static_cast<uint32_t>(next.code))
                                 : std::string(next.bytes);
  }
  logger->info(text);
}

}  // namespace

void StartLog() { daemon_log = Timed(spdlog::stderr_logger_mt("log")); }

absl::Status StartAudit(const Path& file) {
  try {
    audit_log = Timed(spdlog::rotating_logger_mt("audit", file.string(), kAuditFileBytes, kOlderAuditFiles));
  } catch (const spdlog::spdlog_ex& error) {
    return absl::FailedPreconditionError(error.what());
  }
  return absl::OkStatus();
}

void LogLine(std::string_view line) { Write(daemon_log, line); }

void AuditLine(std::string_view line) {
  Write(audit_log, line);
  Write(daemon_log, line);
}

}  // namespace swellgrid
