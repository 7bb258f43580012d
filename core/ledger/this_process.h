// How a lock or a record names this process and this boot, and what those names tell later.

#ifndef SWELLGRID_CORE_LEDGER_THIS_PROCESS_H_
#define SWELLGRID_CORE_LEDGER_THIS_PROCESS_H_

#include <cstdint>

#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

v1::LockOwner ThisProcess();
// Never zero; another on each host and after each reboot.
uint64_t ThisBoot();

// False where it lives, and where this host cannot tell.
bool HasEnded(const v1::LockOwner& owner);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_THIS_PROCESS_H_
