#include "core/formats/nwb/nwb_file.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/base/digest.h"

namespace swellgrid {
namespace {

// Samples a second, if the times are evenly spaced to within rounding.
std::optional<double> EvenRateOf(const std::vector<double>& times_sec) {
  if (times_sec.size() < 2) return std::nullopt;
  const double step = (times_sec.back() - times_sec.front()) / static_cast<double>(times_sec.size() - 1);
  for (size_t i = 0; i < times_sec.size(); ++i) {
    if (!(std::abs(times_sec[i] - times_sec.front() - static_cast<double>(i) * step) < 1e-6 * step))
      return std::nullopt;
  }
  return 1 / step;
}

}  // namespace

NwbFile::NwbFile(const NwbSession& session) : identifier_(session.identifier) {
  SetType("/", "NWBFile");
  file_.SetAttribute("/", "nwb_version", "2.7.0");
  for (const char* group : {"acquisition", "analysis", "general", "intervals", "processing", "stimulus",
                            "stimulus/presentation", "stimulus/templates"})
    file_.AddGroup(group);
  file_.AddDataset("identifier", session.identifier);
  file_.AddDataset("session_description", session.description);
  file_.AddDataset("session_start_time", AsciiText{session.start_time});
  file_.AddDataset("timestamps_reference_time", AsciiText{session.start_time});
  file_.AddDataset("file_create_date", std::vector{AsciiText{session.create_time}});
}

void NwbFile::SetType(const std::string& path, const std::string& type, const std::string& space) {
  file_.SetAttribute(path, "namespace", space);
  file_.SetAttribute(path, "neurodata_type", type);
  // In the form of a UUID of version 4.
  const std::string hex = Sha1(identifier_ + "/" + path);
  file_.SetAttribute(path, "object_id",
                     fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                                 hex.substr(15, 3), hex.substr(18, 12)));
}

void NwbFile::AddTypedGroup(const std::string& path, const std::string& type,
                            const std::string& description) {
  file_.AddGroup(path);
  SetType(path, type);
  file_.SetAttribute(path, "description", description);
}

void NwbFile::SetGeneral(const std::string& field, const std::string& text) {
  file_.AddDataset("general/" + field, text);
}

void NwbFile::SetSubject(const std::map<std::string, std::string>& fields) {
  file_.AddGroup("general/subject");
  SetType("general/subject", "Subject");
  for (const auto& [field, text] : fields) file_.AddDataset("general/subject/" + field, text);
}

void NwbFile::AddIntervals(const std::string& name, const std::string& description, size_t rows,
                           const std::vector<NwbColumn>& columns) {
  const std::string table = "intervals/" + name;
  AddTypedGroup(table, "TimeIntervals", description);
  std::vector<int64_t> ids(rows);
  std::iota(ids.begin(), ids.end(), 0);
  file_.AddDataset(table + "/id", ids);
  SetType(table + "/id", "ElementIdentifiers", "hdmf-common");
  std::vector<std::string> names;
  for (const NwbColumn& column : columns) {
    const std::string path = table + "/" + names.emplace_back(column.name);
    file_.AddDataset(path, column.values);
    SetType(path, "VectorData", "hdmf-common");
    file_.SetAttribute(path, "description", column.description);
  }
  file_.SetAttribute(table, "colnames", names);
}

std::string NwbFile::AddModule(const std::string& name, const std::string& description) {
  std::string path = "processing/" + name;
  AddTypedGroup(path, "ProcessingModule", description);
  return path;
}

void NwbFile::AddSeries(const std::string& path, const NwbSeries& series) {
  AddTypedGroup(path, "TimeSeries", series.description);
  file_.AddDataset(path + "/data", series.values);
  file_.SetAttribute(path + "/data", "unit", series.unit);
  file_.SetAttribute(path + "/data", "conversion", 1.0);
  const std::optional<double> rate = EvenRateOf(series.times_sec);
  const std::string times = path + (rate ? "/starting_time" : "/timestamps");
  file_.AddDataset(times, rate ? Hdf5Value(series.times_sec.front()) : series.times_sec);
  file_.SetAttribute(times, rate ? "rate" : "interval", rate ? Hdf5Value(*rate) : 1);
  file_.SetAttribute(times, "unit", "seconds");
}

void NwbFile::AddMap(const std::string& path, const NwbMap& map) {
  AddTypedGroup(path, "Images", map.description);
  const std::string image = path + path.substr(path.rfind('/'));
  file_.AddDeflatedFloats(image, map.size, AsBytes(map.deflated));
  SetType(image, "GrayscaleImage");
  file_.SetAttribute(image, "description", map.description);
  // In pixels a centimetre.
  if (map.px_per_mm) file_.SetAttribute(image, "resolution", *map.px_per_mm * 10);
}

}  // namespace swellgrid
