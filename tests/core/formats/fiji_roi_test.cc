// The set and its pixels are ImageJ's own: see fiji/MakeRoiSet.java.

#include "core/formats/roi/fiji_roi.h"

#include <sstream>

#include "core/formats/zip/archive.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

Path FijiFile(const char* name) { return Path(SWELLGRID_FIJI_FILES) / name; }

std::string SavedRoi(const std::string& name) {
  const auto set = Must(Archive::Open(LocalFileSystem(), FijiFile("RoiSet.zip")));
  std::string contents(set->Find(name)->size, '\0');
  Must(Must(set->OpenEntry(name))
           ->ReadExactly({reinterpret_cast<uint8_t*>(contents.data()), contents.size()}));
  return contents;
}

std::vector<std::string> NamesOf(const std::vector<FijiRoi>& rois) {
  std::vector<std::string> names;
  names.reserve(rois.size());
  for (const FijiRoi& roi : rois) names.push_back(roi.name);
  return names;
}

TEST(FijiRoi, AnAreaHasThePixelsThatImageJMeasures) {
  std::istringstream expected(ContentsOf(FijiFile("areas.txt")));
  int areas = 0;
  for (const FijiRoi& roi : Must(ReadFijiRois(LocalFileSystem(), FijiFile("RoiSet.zip")))) {
    if (roi.kind != FijiRoi::Kind::kArea) continue;
    SCOPED_TRACE(roi.name);
    ++areas;
    double count = 0, xs = 0, ys = 0;
    expected >> count >> xs >> ys;
    const BitMask mask = MaskOf(roi, {48, 64});
    for (const PixelRun run : mask.Runs()) {
      for (int x = run.begin; x < run.end; ++x) xs -= x;
      ys -= run.y * (run.end - run.begin);
    }
    EXPECT_EQ(mask.Count(), count);
    EXPECT_EQ(xs, 0);
    EXPECT_EQ(ys, 0);
  }
  EXPECT_EQ(areas, 9);
}

TEST(FijiRoi, PointsAndLinesKeepTheirNamesAndPlaces) {
  const std::vector<FijiRoi> rois = Must(ReadFijiRois(LocalFileSystem(), FijiFile("RoiSet.zip")));
  ASSERT_THAT(NamesOf(rois),
              ElementsAre("rectangle", "past the edge", "oval", "rounded", "layer 2/3 µ", "diamond",
                          "freehand", "ellipse", "ring", "line", "path", "electrode", "spots-1", "spots-2"));
  EXPECT_THAT(rois[9], FieldsAre("line", FijiRoi::Kind::kLine,
                                 ElementsAre(ElementsAre(FieldsAre(2.5, 3), FieldsAre(40, 30.25))), 5));
  EXPECT_THAT(rois[10].paths, ElementsAre(ElementsAre(FieldsAre(1, 2), FieldsAre(20, 2), FieldsAre(30, 40))));
  EXPECT_THAT(rois[11],
              FieldsAre("electrode", FijiRoi::Kind::kPoint, ElementsAre(ElementsAre(FieldsAre(12, 34))), 1));
  EXPECT_THAT(rois[12].paths, ElementsAre(ElementsAre(FieldsAre(1.5, 2.25))));
}

TEST(FijiRoi, NamesAreKeptApartAndAnUnnamedOneTakesItsFiles) {
  const Scratch scratch;
  std::string unnamed = SavedRoi("oval.roi");
  PutFile(scratch / "cortex.roi", unnamed.replace(60, 4, 4, '\0'));
  EXPECT_THAT(NamesOf(Must(ReadFijiRois(LocalFileSystem(), scratch / "cortex.roi"))), ElementsAre("cortex"));
  MemoryFile set;
  ZipWriter zip(set);
  for (const auto& [name, contents] : {std::pair<const char*, std::string>("a/1.roi", SavedRoi("oval.roi")),
                                       {"a/OVAL.ROI", unnamed},
                                       {"__MACOSX/a/._1.roi", "x"},
                                       {"notes.txt", "x"}})
    Must(zip.Add(name, contents));
  Must(zip.Finish());
  PutFile(scratch / "set.zip", set.contents());
  EXPECT_THAT(NamesOf(Must(ReadFijiRois(LocalFileSystem(), scratch / "set.zip"))),
              ElementsAre("oval", "OVAL-1"));
}

TEST(FijiRoi, WhatWouldBeMeasuredElsewhereThanItWasDrawnIsRefused) {
  const std::string path = SavedRoi("path.roi");
  const auto error_of = [](const std::string& file) { return ErrorOf(ParseFijiRoi(AsBytes(file))); };
  EXPECT_THAT(error_of("x,y\n1,2\n"), HasSubstr("not a selection saved by Fiji"));
  EXPECT_THAT(error_of(std::string(path).replace(51, 1, "\1")), HasSubstr("fitted spline"));
  EXPECT_THAT(error_of(std::string(path).replace(6, 1, "\11")), HasSubstr("not an area, a point or a line"));
  for (size_t size = 4; size < path.size(); ++size)
    EXPECT_THAT(error_of(path.substr(0, size)), HasSubstr("cut short")) << size;
}

}  // namespace
}  // namespace swellgrid
