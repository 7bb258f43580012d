#ifndef SWELLGRID_CORE_STACK_EMBEDDED_EXTRACT_CACHE_H_
#define SWELLGRID_CORE_STACK_EMBEDDED_EXTRACT_CACHE_H_

#include <functional>
#include <memory>
#include <string>

#include "core/base/file_system.h"

namespace swellgrid {

using Extracted = absl::StatusOr<std::shared_ptr<const InputFile>>;

// The scratch file that this process keeps under `key`. `extract` makes it if there is none, while other
// threads that want it wait; it must not run parallel loops. A failure is not kept.
//
// Files that have been idle for a while are let go, oldest first, once all together pass 8 GiB.
Extracted ExtractOnce(const std::string& key, const std::function<Extracted()>& extract);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_EMBEDDED_EXTRACT_CACHE_H_
