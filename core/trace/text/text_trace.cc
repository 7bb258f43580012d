// One column of delimited text, binned by the column of times.

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/trace/channel_reader.h"
#include "core/trace/text/text_fields.h"
#include "core/trace/text/text_index.h"
#include "core/trace/units.h"

namespace swellgrid {
namespace {

// Where a block has the channel, and the factor to the unit that it has in the first block.
struct BlockColumn {
  // None if the channel was switched off for this block.
  std::optional<int> column;
  double factor = 1;
};

absl::StatusOr<BlockColumn> ColumnIn(const TextLayout& block, const TextLayout& first, int place) {
  const std::string &name = first.names[place], &first_unit = first.units[place];
  const ptrdiff_t own =
      block.names == first.names ? place : std::ranges::find(block.names, name) - block.names.begin();
  if (own == std::ssize(block.names)) return BlockColumn();
  const int column = block.columns[own];
  const std::string& unit = block.units[own];
  if (unit == first_unit) return BlockColumn{column};
  const std::optional<double> from = MillivoltsIn(unit), to = MillivoltsIn(first_unit);
  if (from && to) return BlockColumn{column, *from / *to};
  return BadInput("channel \"{}\" is in \"{}\" in one block and in \"{}\" in another", name, first_unit,
                  unit);
}

// Fills consecutive bins from samples in the order of time.
class BinFiller {
 public:
  BinFiller(std::span<const double> edges, std::span<TraceBin> bins) : edges_(edges), bins_(bins) {}

  double start_sec() const { return Edge(0); }
  bool done() const { return next_ == std::ssize(bins_); }

  // Closes the bins that end by `sec`, and says whether a sample at that time has a bin.
  bool MoveTo(double sec) {
    while (sec >= end_sec_ && !done()) {
      bins_[next_++] = values_.Drain();
      end_sec_ = Edge(next_ + 1);
    }
    return !done() && sec >= start_sec_;
  }
  absl::Status Add(double value) { return values_.Add(value); }

 private:
  // A sample that lies on an edge must not slip a bin by rounding.
  double Edge(int i) const { return edges_[std::min<size_t>(i, bins_.size())] - 1e-9; }

  std::span<const double> edges_;
  std::span<TraceBin> bins_;
  int next_ = 0;
  double start_sec_ = Edge(0);
  double end_sec_ = Edge(1);
  ValueList values_;
};

class TextReader : public ChannelReader {
 public:
  TextReader(TextPieces pieces, std::shared_ptr<const TextIndex> index, std::vector<BlockColumn> columns,
             ChannelInfo info)
      : pieces_(std::move(pieces)),
        index_(std::move(index)),
        columns_(std::move(columns)),
        info_(std::move(info)) {}

  const ChannelInfo& info() const override { return info_; }

  absl::Status Fill(std::span<const double> edges, std::span<TraceBin> bins) const override {
    // Each share reads the pieces at its ends again, so a short file is not shared out.
    const size_t shares = std::min({bins.size(), pieces_.count() / 16 + 1, size_t{64}});
    std::vector<absl::Status> filled(shares);
    tbb::parallel_for(size_t{0}, shares, [&](size_t share) {
      const size_t begin = bins.size() * share / shares, end = bins.size() * (share + 1) / shares;
      BinFiller filler(edges.subspan(begin), bins.subspan(begin, end - begin));
      filled[share] = FillShare(filler);
    });
    for (const absl::Status& status : filled) SG_RETURN_IF_ERROR(status);
    return absl::OkStatus();
  }

  // Refuses a column that is not numbers before any work is done.
  absl::Status CheckFirstRows() const {
    const RowRun& run = index_->runs[0];
    TraceBin bin;
    const std::array edges = {run.first_sec, run.last_sec + 1};
    BinFiller filler(edges, {&bin, 1});
    return AddRun(run, filler);
  }

 private:
  absl::Status FillShare(BinFiller& filler) const {
    auto run = std::ranges::lower_bound(index_->runs, filler.start_sec(), {}, &RowRun::last_sec);
    for (; run != index_->runs.end(); ++run) {
      filler.MoveTo(run->first_sec);
      if (filler.done()) break;
      SG_RETURN_IF_ERROR(AddRun(*run, filler));
    }
    filler.MoveTo(INFINITY);
    return absl::OkStatus();
  }

  absl::Status AddRun(const RowRun& run, BinFiller& filler) const {
    const auto& [layout, zero_sec] = index_->blocks[run.block];
    const auto& [column, factor] = columns_[run.block];
    if (!column) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const std::string text, pieces_.Read(run.piece));
    if (text.size() < run.end) return BadInput("it changed while it was read");
    std::string_view rows = std::string_view(text).substr(run.begin, run.end - run.begin);
    const int last_column = std::max(*column, layout.time_column);
    NumberField time_field(layout.delimiter, layout.decimal_mark), sample_field = time_field;
    std::optional<TextClock> clock = layout.clock;
    for (int64_t line = run.first_line; !rows.empty() && !filler.done(); ++line) {
      const std::string_view row = TakeLine(rows, pieces_.line_break());
      std::string_view fields = row;
      for (int at = 0; at <= last_column; ++at) {
        if (at == layout.time_column) {
          time_field.Take(fields);
        } else if (at == *column) {
          sample_field.Take(fields);
        } else {
          TakeField(fields, layout.delimiter);
        }
      }
      const double time = clock ? clock->SecondsOf(row) : time_field.Time();
      if (std::isnan(time) || !filler.MoveTo(zero_sec + time * layout.seconds_per_unit)) continue;
      double sample = 0;
      if (!sample_field.Sample(sample)) {
        return BadInput("line {}: \"{:.40}\" is not a number with a decimal {}", line,
                        InstrumentText(sample_field.text()), layout.decimal_mark == ',' ? "comma" : "point");
      }
      SG_RETURN_IF_ERROR(filler.Add(sample * factor));
    }
    return absl::OkStatus();
  }

  TextPieces pieces_;
  std::shared_ptr<const TextIndex> index_;
  // One for each block.
  std::vector<BlockColumn> columns_;
  ChannelInfo info_;
};

}  // namespace

OpenedChannel OpenTextTrace(InputFile file, const ChannelChoice& choice) {
  SG_ASSIGN_OR_RETURN(TextPieces pieces, TextPieces::Open(std::move(file)));
  SG_ASSIGN_OR_RETURN(std::shared_ptr<const TextIndex> index, IndexOf(pieces));
  const TextLayout& first = index->blocks[0].layout;
  SG_ASSIGN_OR_RETURN(const int place, choice.FindIn(first.names));
  ChannelInfo info = DescribeChannel(first.names, place, first.units[place], choice);
  info.notices.insert(info.notices.end(), first.notices.begin(), first.notices.end());
  std::vector<BlockColumn> columns;
  for (const TextBlock& block : index->blocks) {
    SG_ASSIGN_OR_RETURN(columns.emplace_back(), ColumnIn(block.layout, first, place));
  }
  auto reader =
      std::make_unique<TextReader>(std::move(pieces), std::move(index), std::move(columns), std::move(info));
  SG_RETURN_IF_ERROR(reader->CheckFirstRows());
  return reader;
}

}  // namespace swellgrid
