// The daemons' log, on standard error, and the coordinator's audit file. Both are silent until started, as in
// `run`. Control characters are escaped, so that nobody's text can forge a line.

#ifndef SWELLGRID_CORE_SERVICE_MONITORING_LOG_H_
#define SWELLGRID_CORE_SERVICE_MONITORING_LOG_H_

#include <string_view>

#include "core/base/file_system.h"

namespace swellgrid {

// These two are called before other threads start.
void StartLog();
absl::Status StartAudit(const Path& file);

void LogLine(std::string_view line);
// It goes to the log too.
void AuditLine(std::string_view line);

template <typename... Args>
void Log(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_MONITORING_LOG_H_
