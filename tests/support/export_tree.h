// An export as its user sees it.

#ifndef SWELLGRID_TESTS_SUPPORT_EXPORT_TREE_H_
#define SWELLGRID_TESTS_SUPPORT_EXPORT_TREE_H_

#include <map>
#include <string>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// Contents by path.
using Tree = std::map<std::string, std::string>;

// Every file below `folder` that is not hidden. Lines that hold the time of the run or of its stages are left
// out of JSON and Markdown.
Tree VisibleFiles(const Path& folder);
// The paths that only one of them has, or at which they differ.
std::vector<std::string> Differences(const Tree& a, const Tree& b);
// Whatever lies in a `.swellgrid` folder below `folder`, other than the record and found waves: locks and
// staging.
std::vector<std::string> Leftovers(const Path& folder);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_EXPORT_TREE_H_
