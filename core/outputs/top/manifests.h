// events_manifest.csv, .json and .md, as contents for the assembler to publish. Nothing here touches a file.

#ifndef SWELLGRID_CORE_OUTPUTS_TOP_MANIFESTS_H_
#define SWELLGRID_CORE_OUTPUTS_TOP_MANIFESTS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/outputs/export_contents.h"

namespace swellgrid {

inline constexpr std::string_view kManifestCsvName = "events_manifest.csv";
inline constexpr std::string_view kManifestJsonName = "events_manifest.json";
inline constexpr std::string_view kManifestMarkdownName = "events_manifest.md";

struct ManifestInputs {
  const Project& project;
  const v1::Settings& settings;
  // The whole stack. Its files' paths are shown as they stand.
  const v1::FrameTable& frames;
  // Where the stack was found.
  std::string stack_location;
  // In hex, one for each of frames.files(); none if they were not hashed.
  std::vector<std::string> source_sha256;
  // Every event of the project, in its order.
  std::span<const ExportedEvent> events;
  // Those of the whole project.
  std::vector<std::string> notices;
};

struct Manifests {
  std::string csv;
  std::string json;
  std::string markdown;
};

// Output paths in them are relative to the export, so it can be moved.
Manifests MakeManifests(const ManifestInputs& inputs);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_TOP_MANIFESTS_H_
