#ifndef SWELLGRID_CORE_STACK_PLACE_OWN_FILES_H_
#define SWELLGRID_CORE_STACK_PLACE_OWN_FILES_H_

#include <functional>
#include <string>
#include <vector>

#include "core/stack/survey.h"

namespace swellgrid {

// For a folder that holds more than a project's stack: the names of its one movie, or its one series of
// files, whose table `fits`. Empty if there is none, or if there are several.
std::vector<std::string> OnlyPartThatFits(FileSystem& files, const Path& folder, v1::Channel channel,
                                          const std::function<bool(const v1::FrameTable&)>& fits);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_PLACE_OWN_FILES_H_
