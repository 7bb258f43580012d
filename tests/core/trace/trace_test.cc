#include "core/trace/trace.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <thread>

#include "tests/support/hdf5_writer.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

std::vector<double> Ramp(int count) {
  std::vector<double> ramp(count);
  std::iota(ramp.begin(), ramp.end(), 0);
  return ramp;
}

class TraceTest : public ::testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Trace>> Open(int channel = 0) const {
    return Trace::Open(LocalFileSystem(), path, {channel});
  }

  std::vector<double> Means(int count, double per_sec, double offset_sec = 0, int channel = 0) const {
    std::vector<double> means;
    for (const TraceBin& bin : Must(Must(Open(channel))->Bins(0, count, per_sec, offset_sec)))
      means.push_back(bin.mean);
    return means;
  }

  Scratch scratch;
  Path path = scratch / "dc.h5";
};

TEST_F(TraceTest, ScalesByTheActiveChannelsPolynomialAndTheConfiguredChannelsScale) {
  struct Names {
    std::string channel, active, coefficients, rate;
  };
  for (const Names& names :
       {Names{"AIChannel", "IsAIChannelActive", "AIScalingCoefficients", "AcquisitionSampleRate"},
        Names{"Acquisition/AnalogChannel", "Acquisition/IsAnalogChannelActive",
              "Acquisition/AnalogScalingCoefficients", "Acquisition/SampleRate"}}) {
    {
      Hdf5Writer file(path);
      file.Numbers("header/" + names.rate, {{1}});
      file.Texts("header/" + names.channel + "Names", {"a", "off", "DC"});
      file.Texts("header/" + names.channel + "Units", {"V", "V", "\xb5V"});
      file.Numbers("header/" + names.channel + "Scales", {{1}, {7}, {0.5}});
      file.Numbers("header/" + names.active, {{1}, {0}, {1}});
      file.Numbers("header/" + names.coefficients, {{0, 1, 0}, {1, 2, 3}});
      file.Counts("sweep_0001/analogScans", {{5, 5}, {10, -1}});
    }
    EXPECT_THAT(Means(2, 1, 0, 1), ElementsAre((1 + 20 + 300) / 0.5, (1 - 2 + 3) / 0.5));
    EXPECT_EQ(Must(Open(1))->channel_name(), "DC");
    EXPECT_EQ(Must(Open(1))->unit(), "µV");
    EXPECT_THAT(ErrorOf(Open(2)), HasSubstr("dc.h5: the project asks for channel 3"));
    const auto named = [&](const char* typed) { return Trace::Open(LocalFileSystem(), path, {0, typed}); };
    EXPECT_EQ(Must(named(" dc"))->unit(), "µV");
    EXPECT_EQ(Must(named("2"))->unit(), "µV");
    EXPECT_THAT(ErrorOf(named("off")), HasSubstr(R"(channels are 1 "a", 2 "DC")"));
  }
}

TEST_F(TraceTest, TheOldestFilesStayInCountsWithTrialsBackToBackInNumberOrder) {
  {
    Hdf5Writer file(path);
    file.Numbers("header/Acquisition/SampleRate", {{2}});
    file.Numbers("header/Acquisition/ChannelScales", {{10}});
    file.Counts("trial_10000", {{7, 9}});
    file.Counts("trial_9999", {{1, 3}});
  }
  EXPECT_THAT(Means(3, 1), ElementsAre(2, 8, IsNan()));
  EXPECT_EQ(Must(Open())->unit(), "counts");
}

TEST_F(TraceTest, TheClockStartsAtTheFirstSweepAndPausesHoldNoData) {
  {
    Hdf5Writer file(path);
    file.Header(2);
    file.Counts("sweep_0001/analogScans", {{1, 3}});
    file.Numbers("sweep_0001/timestamp", {{0.4}});
    file.Counts("sweep_0002/analogScans", {{5, 7}});
    file.Numbers("sweep_0002/timestamp", {{2.9}});
  }
  EXPECT_THAT(Means(6, 1, -1), ElementsAre(IsNan(), 2, IsNan(), 5, 7, IsNan()));
}

TEST_F(TraceTest, UpToVersion0912TheRateIsWhatTheBoardCouldKeep) {
  // 1e8 / 3333 is 30,003.0003 a second, so a second holds the samples 0 to 30,003.
  for (const auto& [version, last] :
       {std::pair("0.912", 30003), {"0.8", 30003}, {"0.913", 29999}, {"0.97", 29999}, {"1.0.2", 29999}}) {
    {
      Hdf5Writer file(path);
      file.Numbers("header/Acquisition/SampleRate", {{30000}});
      file.Texts("header/VersionString", {version});
      file.Counts("sweep_0001/analogScans", {Ramp(31000)});
    }
    EXPECT_EQ(Must(Must(Open())->Bins(0, 1, 1, 0))[0].max, last) << version;
  }
}

TEST_F(TraceTest, ASampleOnAnEdgeBelongsToTheLaterBin) {
  {
    Hdf5Writer file(path);
    file.Header(100);
    file.Counts("sweep_0001/analogScans", {Ramp(3000)});
  }
  const std::vector<TraceBin> bins = Must(Must(Open())->Bins(5, 250, 10, 0.1));
  for (int i = 0; i < 250; ++i) ASSERT_EQ(bins[i].min, 10 * (i + 6));
}

TraceBin ObviousBin(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const size_t count = values.size();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, (values[(count - 1) / 2] + values[count / 2]) / 2, std::sqrt(squares / count), values.front(),
          values.back()};
}

TEST_F(TraceTest, StatisticsEqualTheObviousOnesHoweverTheSamplesAreStored) {
  std::vector<double> counts(300'000);
  for (size_t i = 0; i < counts.size(); ++i) counts[i] = static_cast<int16_t>(i * i * 2654435761U >> 13);
  const hid_t deflated = H5Pcreate(H5P_DATASET_CREATE);
  const std::array<hsize_t, 2> chunk = {1, 70'000};
  H5Pset_chunk(deflated, 2, chunk.data());
  H5Pset_deflate(deflated, 1);
  for (const auto& [type, creation] : {std::pair<hid_t, hid_t>(H5T_STD_I16LE, H5P_DEFAULT),
                                       {H5T_STD_I16BE, deflated},
                                       {H5T_IEEE_F32LE, H5P_DEFAULT}}) {
    {
      Hdf5Writer file(path);
      file.Header(1000);
      // It falls and then rises, so the order of the counts is not that of the values.
      file.Numbers("header/AIScalingCoefficients", {{0, -1e-3, 1e-7}});
      file.Numbers("header/AIChannelScales", {{1}});
      file.Numbers("sweep_0001/analogScans", {counts}, type, creation);
    }
    for (const int samples : {5, 8, 270'000}) {
      const TraceBin bin = Must(Must(Open())->Bins(0, 1, 1000.0 / samples, 1))[0];
      std::vector<double> values(counts.begin() + 1000, counts.begin() + 1000 + samples);
      for (double& value : values) value = -1e-3 * value + 1e-7 * value * value;
      const TraceBin expected = ObviousBin(values);
      const auto near = [](double value) { return DoubleNear(value, 1e-9); };
      EXPECT_THAT(bin,
                  ::testing::FieldsAre(near(expected.mean), near(expected.median), near(expected.deviation),
                                       near(expected.min), near(expected.max)));
    }
  }
  H5Pclose(deflated);
}

TEST_F(TraceTest, NothingLeadsToAnotherFile) {
  const Path other = scratch / "other.h5";
  {
    Hdf5Writer file(other);
    file.Header(1);
    file.Counts("sweep_0001/analogScans", {{1}});
  }
  for (const char* link : {"sweep_0001", "sweep_0001/analogScans"}) {
    {
      Hdf5Writer file(path);
      file.Header(1);
      file.Link(link, other);
    }
    EXPECT_THAT(ErrorOf(Open()), HasSubstr("lies in another file"));
  }
  const hid_t external = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_external(external, (scratch / "raw").c_str(), 0, 2);
  const hid_t mapped = H5Pcreate(H5P_DATASET_CREATE);
  const std::array<hsize_t, 2> sides = {1, 1};
  const hid_t space = H5Screate_simple(2, sides.data(), nullptr);
  H5Pset_virtual(mapped, space, other.c_str(), "sweep_0001/analogScans", space);
  for (const hid_t creation : {external, mapped}) {
    {
      Hdf5Writer file(path);
      file.Header(1);
      file.Counts("sweep_0001/analogScans", {{1}}, creation);
    }
    EXPECT_THAT(ErrorOf(Open()), HasSubstr("lies in another file"));
    H5Pclose(creation);
  }
  H5Sclose(space);
}

TEST_F(TraceTest, RefusesWhatWouldGiveWrongValues) {
  const auto error_with = [&](const std::string& name, const Rows& rows) {
    {
      Hdf5Writer file(path);
      file.Header(1);
      file.Counts("sweep_0001/analogScans", {{1}, {2}});
      file.Numbers(name, rows);
    }
    return ErrorOf(Open());
  };
  EXPECT_THAT(error_with("header/IsAIChannelActive", {{1}, {0}}),
              HasSubstr("1 active channels, but its sweeps hold 2"));
  EXPECT_THAT(error_with("header/AIScalingCoefficients", {{0, 1, 0, 0}}),
              HasSubstr("one row for each active channel"));
  EXPECT_THAT(error_with("header/AIScalingCoefficients", {{0, 1}, {0, 1}}), HasSubstr("no usable scale"));
  EXPECT_THAT(error_with("sweep_0002/analogScans", {{1}}), HasSubstr("one row for each active channel"));
  PutFile(path, ContentsOf(path).substr(0, 2000));
  EXPECT_THAT(ErrorOf(Open()), HasSubstr("dc.h5: not an HDF5 file, or one that is cut short"));
  Hdf5Writer(path).Counts("x", {{1}});
  EXPECT_THAT(ErrorOf(Open()), HasSubstr("not a WaveSurfer file"));
}

TEST_F(TraceTest, TheZerosThatFillASweepStoppedEarlyAreNoData) {
  {
    Hdf5Writer file(path);
    file.Header(100, "0.913");
    file.Room("sweep_0001/analogScans", {2, 400}, {2, 400}, 150);
  }
  EXPECT_THAT(Means(4, 1), ElementsAre(7, 7, IsNan(), IsNan()));
  EXPECT_THAT(Means(4, 1, 0, 1), ElementsAre(0, 0, IsNan(), IsNan()))
      << "zeros beside a live channel are data";
}

TEST_F(TraceTest, ZerosAreDataInASweepThatWasNotMadeAheadOfTime) {
  std::vector<double> counts(300);
  counts[0] = 100;
  const Filtered one_chunk({1, 300}, {H5Z_FILTER_DEFLATE});
  for (const auto& [version, creation] :
       {std::pair<std::string, hid_t>("0.913", H5P_DEFAULT), {"0.97", one_chunk.id()}}) {
    {
      Hdf5Writer file(path);
      file.Header(100, version);
      file.Counts("sweep_0001/analogScans", {counts}, creation);
    }
    EXPECT_THAT(Means(3, 1), ElementsAre(1, 0, 0)) << version;
  }
}

TEST_F(TraceTest, ASweepThatWasMadeButNeverWrittenIsNoData) {
  for (const std::vector<hsize_t>& chunk : {std::vector<hsize_t>{1, 2}, {}}) {
    {
      Hdf5Writer file(path);
      file.Header(2);
      file.Counts("sweep_0001/analogScans", {{1, 3}});
      file.Numbers("sweep_0001/timestamp", {{0.4}});
      file.Room("sweep_0002/analogScans", {1, 2}, chunk);
      file.Room("sweep_0002/timestamp", {1, 1}, {});
    }
    EXPECT_THAT(Means(3, 1, -1), ElementsAre(IsNan(), 2, IsNan()));
  }
}

TEST_F(TraceTest, ASweepMayBeABareDatasetAndATextOfVariableLength) {
  {
    Hdf5Writer file(path);
    file.Header(2);
    file.VariableText("header/AIChannelNames", "DC ");
    file.Counts("sweep_0001", {{1, 3}});
  }
  EXPECT_THAT(Means(1, 1), ElementsAre(2));
  EXPECT_EQ(Must(Open())->channel_name(), "DC");
}

TEST_F(TraceTest, RefusesSweepsWithHolesOrAnUnknownFilterOrTheSameTime) {
  const auto error_after = [&](const auto& write) {
    {
      Hdf5Writer file(path);
      file.Header(1);
      file.Counts("sweep_0001/analogScans", {Ramp(10)});
      file.Numbers("sweep_0001/timestamp", {{5}});
      write(file);
    }
    return ErrorOf(Open());
  };
  const std::string second = "sweep_0002/analogScans";
  EXPECT_THAT(error_after([&](Hdf5Writer& file) { file.Room(second, {1, 30}, {1, 10}, 10); }),
              HasSubstr("sweep_0002/analogScans states samples that were never written"));
  constexpr H5Z_filter_t kLzf = 32000;
  EXPECT_THAT(error_after([&](Hdf5Writer& file) { file.Room(second, {1, 10}, {1, 10}, 10, kLzf); }),
              HasSubstr("filter 32000, which is not supported"));
  for (const auto& [timestamp, words] : {std::pair(5.0, "at the same time"), {14.5, "(no error)"}}) {
    EXPECT_THAT(error_after([&, start = timestamp](Hdf5Writer& file) {
                  file.Counts(second, {Ramp(10)});
                  file.Numbers("sweep_0002/timestamp", {{start}});
                }),
                HasSubstr(words));
  }
}

TEST_F(TraceTest, ADamagedGroupIsAnErrorAndNotAnEmptyOne) {
  {
    Hdf5Writer file(path);
    file.Header(1);
    file.Counts("sweep_0001/analogScans", {{1}});
    file.Counts("sweep_0002/analogScans", {{2}});
  }
  // The signature of the last group's list of names.
  std::string contents = ContentsOf(path);
  PutFile(path, contents.replace(contents.rfind("SNOD"), 4, "oops"));
  EXPECT_THAT(ErrorOf(Open()), HasSubstr("sweep_0002/analogScans cannot be read: the file is damaged"));
}

TEST_F(TraceTest, ThreadsMayOpenAndReadAtOnce) {
  {
    Hdf5Writer file(path);
    file.Header(100);
    file.Counts("sweep_0001/analogScans", {Ramp(200)});
  }
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i) EXPECT_THAT(Means(2, 1), ElementsAre(49.5, 149.5));
    });
  }
}

}  // namespace
}  // namespace swellgrid
