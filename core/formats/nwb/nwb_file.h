// A file of Neurodata Without Borders, version 2.7, of its core types alone.

#ifndef SWELLGRID_CORE_FORMATS_NWB_NWB_FILE_H_
#define SWELLGRID_CORE_FORMATS_NWB_NWB_FILE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/hdf5/hdf5_builder.h"

namespace swellgrid {

struct NwbSession {
  // Of this file alone. The ids of its objects follow from it.
  std::string identifier;
  std::string description;
  // In ISO 8601, with a time zone. All times count from `start_time`.
  std::string start_time;
  std::string create_time;
};

struct NwbColumn {
  std::string name;
  std::string description;
  Hdf5Value values;
};

struct NwbSeries {
  std::string description;
  std::string unit;
  std::vector<double> values;
  // One for each value. Even ones are stored as a rate.
  std::vector<double> times_sec;
};

struct NwbMap {
  std::string description;
  Size size;
  // Rows of 32-bit floats, as a zlib stream.
  std::string deflated;
  std::optional<double> px_per_mm;
};

// Paths count from the top of the file, such as `acquisition/dc`. A name has no `/`, `\` or `:`.
class NwbFile {
 public:
  explicit NwbFile(const NwbSession& session);

  // One of the texts under `general`, such as `notes`.
  void SetGeneral(const std::string& field, const std::string& text);
  // By the fields of NWB's Subject, such as `subject_id`.
  void SetSubject(const std::map<std::string, std::string>& fields);
  // The first two columns are `start_time` and `stop_time`, and each has `rows` values.
  void AddIntervals(const std::string& name, const std::string& description, size_t rows,
                    const std::vector<NwbColumn>& columns);
  // Gives its path.
  std::string AddModule(const std::string& name, const std::string& description);
  void AddSeries(const std::string& path, const NwbSeries& series);
  // A collection of one image, which has the collection's name.
  void AddMap(const std::string& path, const NwbMap& map);

  absl::StatusOr<std::string> Finish() { return file_.Finish(); }

 private:
  void SetType(const std::string& path, const std::string& type, const std::string& space = "core");
  void AddTypedGroup(const std::string& path, const std::string& type, const std::string& description);

  std::string identifier_;
  Hdf5Builder file_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_NWB_NWB_FILE_H_
