#include "core/stack/place/own_files.h"

#include <map>

#include "core/stack/recording/recording_files.h"
#include "core/stack/time/file_numbers.h"

namespace swellgrid {

std::vector<std::string> OnlyPartThatFits(FileSystem& files, const Path& folder, v1::Channel channel,
                                          const std::function<bool(const v1::FrameTable&)>& fits) {
  // A longer series is one of frames.
  constexpr size_t kMostMovies = 100;
  const std::vector<std::string> names = ImageNamesIn(files, folder).value_or(std::vector<std::string>());
  const std::vector<NameReading> readings = ReadNames(names);
  std::map<int, std::vector<std::string>> by_series;
  for (size_t i = 0; i < names.size(); ++i) by_series[readings[i].series].push_back(names[i]);
  std::vector<std::vector<std::string>> fitting;
  const auto consider = [&](const std::vector<std::string>& part) {
    if (part.size() == names.size()) return;
    const absl::StatusOr<Survey> survey = SurveyOnDisk(files, folder, part, channel);
    if (survey.ok() && fits(survey->table)) fitting.push_back(part);
  };
  for (const auto& [number, series] : by_series) {
    consider(series);
    if (series.size() == 1 || series.size() > kMostMovies) continue;
    for (const std::string& name : series) consider({name});
  }
  return fitting.size() == 1 ? fitting.front() : std::vector<std::string>();
}

}  // namespace swellgrid
