// Where in a text trace each time is, so that an event reads only its own rows.

#ifndef SWELLGRID_CORE_TRACE_TEXT_TEXT_INDEX_H_
#define SWELLGRID_CORE_TRACE_TEXT_TEXT_INDEX_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/unicode.h"
#include "core/trace/text/text_layout.h"

namespace swellgrid {

// A text file in pieces of whole lines, which threads can read side by side.
class TextPieces {
 public:
  static absl::StatusOr<TextPieces> Open(InputFile file);

  const FileInfo& info() const { return file_.info(); }
  size_t count() const;
  char line_break() const { return line_break_; }
  // In UTF-8, if the file is in UTF-16. Empty past the last.
  absl::StatusOr<std::string> Read(size_t piece) const;

 private:
  explicit TextPieces(InputFile file) : file_(std::move(file)) {}

  absl::StatusOr<std::string> Decoded(uint64_t offset, uint64_t most_bytes) const;

  InputFile file_;
  TextEncoding encoding_ = TextEncoding::kUtf8;
  char line_break_ = '\n';
};

// Rows that lie in one piece and in one block.
struct RowRun {
  size_t piece = 0;
  // In the piece's text.
  size_t begin = 0;
  size_t end = 0;
  // Of its first and last rows. Lines count from 1, and times are on the trace's clock.
  int64_t first_line = 0;
  double first_sec = 0;
  double last_sec = 0;
  size_t block = 0;
};

struct TextBlock {
  TextLayout layout;
  // The time on the trace's clock at which its time column reads 0.
  double zero_sec = 0;
};

struct TextIndex {
  // There is one, unless the file is LabChart's.
  std::vector<TextBlock> blocks;
  // In the order of time.
  std::vector<RowRun> runs;
};

// Reads the time of every row, and refuses one that goes back. The indices of the last few large files are
// kept, as a project's trace is opened for each of its events.
absl::StatusOr<std::shared_ptr<const TextIndex>> IndexOf(const TextPieces& pieces);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TEXT_TEXT_INDEX_H_
