// What a few frames' pictures say of a recording, where its files say nothing.

#ifndef SWELLGRID_CORE_STACK_RECORDING_FRAME_LIKENESS_H_
#define SWELLGRID_CORE_STACK_RECORDING_FRAME_LIKENESS_H_

#include <array>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/image.h"
#include "core/stack/survey.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// The ends of a film, in the plane of its first page.
struct FilmEnds {
  FrameFormat format;
  // The first, the second, the last but one and the last frame, each as the sums of a grid of cells.
  std::array<std::vector<double>, 4> cells;
  std::array<double, 4> seconds{};
};

// Of the film that these files make, in this order.
absl::StatusOr<FilmEnds> EndsOf(FileSystem& files, const Path& folder, std::vector<std::string> names);

// kPossible: the picture runs on, but so would that of a second film of tissue at rest.
enum class Seam { kApart, kPossible, kJoined };

// By the recorded times if they run on, and otherwise as SeamOfPictures.
Seam SeamBetween(const absl::StatusOr<FilmEnds>& earlier, const absl::StatusOr<FilmEnds>& later);
Seam SeamOfPictures(const absl::StatusOr<FilmEnds>& earlier, const absl::StatusOr<FilmEnds>& later);

// How many different pictures take turns in the first frames, as under lamps that alternate. It is 1 for a
// plain film, and for one that cannot be read.
int PicturesInTurn(FileSystem& files, const v1::FrameTable& table, v1::Channel channel);
// Fails if frames further on are not like the first ones of their pages' channel, as after a lost frame.
absl::Status CheckTurnsAreKept(FileSystem& files, const Survey& survey, v1::Channel channel, int pictures);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_FRAME_LIKENESS_H_
