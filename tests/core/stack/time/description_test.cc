#include "core/formats/image/tiff/tiff_description.h"
#include "tests/core/stack/time/movies.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Optional;

StackMetadata Described(const TiffTexts& texts, int pages, int samples = 1) {
  TiffDescription description;
  for (int page = 0; page < pages; ++page) description.AddPage(texts);
  return description.Describe(pages, samples);
}

template <typename T>
std::vector<T> Each(const StackMetadata& metadata, T PageFacts::* member) {
  std::vector<T> values;
  values.reserve(metadata.pages.size());
  for (const PageFacts& page : metadata.pages) values.push_back(page.*member);
  return values;
}

TEST(Description, ImageJCountsChannelsThenSlicesThenFrames) {
  const StackMetadata metadata = Described({"ImageJ=1.54f\nimages=8\nchannels=2\nslices=2\nframes=2\n"}, 8);
  EXPECT_THAT(Each(metadata, &PageFacts::channel), ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
  EXPECT_THAT(Each(metadata, &PageFacts::slice), ElementsAre(0, 0, 1, 1, 0, 0, 1, 1));
}

TEST(Description, AStackOfOnlySlicesOrOnlyManyChannelsIsTime) {
  EXPECT_THAT(Described({"ImageJ=1.54f\nimages=40\nslices=40\n"}, 40).pages, IsEmpty());
  EXPECT_THAT(Described({"ImageJ=1.11a\nimages=40\nchannels=40\nhyperstack=true\n"}, 40).pages, IsEmpty());
  const StackMetadata metadata = Described({"ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n"}, 4);
  EXPECT_THAT(Each(metadata, &PageFacts::channel), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(Each(metadata, &PageFacts::slice), ElementsAre(0, 0, 0, 0));
}

TEST(Description, ImageJStatesScaleAndIntervalInAnyUnit) {
  const auto scale = [](const std::string& unit, double x, double y) {
    return Described({.description = "ImageJ=1\nunit=" + unit + "\n", .x_resolution = x, .y_resolution = y},
                     1)
        .px_per_mm;
  };
  for (const char* micron : {"um", "micron", "\\u00B5m", "µm", "\xb5m"})
    EXPECT_THAT(scale(micron, 0.04, 0.04), Optional(DoubleNear(40, 1e-9))) << micron;
  EXPECT_THAT(scale("cm", 400, 400), Optional(DoubleNear(40, 1e-9)));
  EXPECT_THAT(scale("inch", 1016, 1016), Optional(DoubleNear(40, 1e-9)));
  EXPECT_EQ(scale("inch", 300, 300), std::nullopt);
  EXPECT_EQ(scale("cm", 28.3465, 28.3465), std::nullopt) << "72 dots to the inch";
  EXPECT_EQ(scale("pixel", 1, 1), std::nullopt);
  EXPECT_EQ(scale("um", 0.04, 0.02), std::nullopt) << "pixels that are not square";
  EXPECT_EQ(Described({"ImageJ=1\nfinterval=500\ntunit=ms\n"}, 2).interval_sec, 0.5);
  EXPECT_EQ(Described({"ImageJ=1\nfps=7\n"}, 2).interval_sec, std::nullopt) << "the rate of playback";
}

TEST(Description, OmeFollowsItsDimensionOrderAndUnits) {
  const StackMetadata metadata = Described({R"(<ome:OME><ome:Pixels DimensionOrder="XYTCZ" SizeC="2" SizeT="2"
      PhysicalSizeZ="3" PhysicalSizeX="0.025" PhysicalSizeXUnit="mm" PhysicalSizeY="25" SizeZ="1">
      <ome:Channel Name="A &amp; B"/><ome:Channel/>
      <ome:Plane TheC="1" TheT="0" TheZ="0" DeltaT="250" DeltaTUnit="ms"/></ome:Pixels></ome:OME>)"},
                                           4);
  EXPECT_THAT(Each(metadata, &PageFacts::channel), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(metadata.channel_names, ElementsAre("A & B", "channel 2"));
  EXPECT_EQ(metadata.pages[2].seconds, 0.25);
  EXPECT_THAT(metadata.px_per_mm, Optional(DoubleNear(40, 1e-9)));
  EXPECT_THAT(Each(Described({R"(<OME><Pixels SizeC="3" SizeT="2"/></OME>)"}, 2, 3), &PageFacts::channel),
              ElementsAre(0, 0))
      << "the samples of colour frames";
}

TEST(Description, OmeOfASplitRecordingGivesEachFileItsOwnPlanes) {
  const std::string xml = R"(<OME UUID="b"><Pixels DimensionOrder="XYCZT" SizeC="2" SizeT="3">
      <TiffData IFD="0" PlaneCount="3"><UUID>a</UUID></TiffData>
      <TiffData IFD="0" FirstC="1" FirstT="1" PlaneCount="3"><UUID>b</UUID></TiffData></Pixels></OME>)";
  for (const std::string& text : {xml, xml.substr(0, xml.size() - 9)})
    EXPECT_THAT(Each(Described({text}, 3), &PageFacts::channel), ElementsAre(1, 0, 1));
}

TEST(Description, BrokenOmeXmlLosesOnlyItsBrokenTags) {
  std::string xml = OmeWithTimes({0, 1.5, 4, 12.5});
  xml.insert(xml.find("<Pixels"), R"(<Description>K+ < 5 mM & "so on</Descr><Odd a=b>)");
  xml.resize(xml.find("12.5") + 2);
  const std::vector<double> seconds = Each(Described({xml}, 4), &PageFacts::seconds);
  EXPECT_THAT(seconds, ElementsAre(0, 1.5, 4, ::testing::IsNan()));
}

TEST(Description, ScanImageOfEachVersionStatesItsChannels) {
  for (const char* settings : {"SI.VERSION_MAJOR = 2020\nSI.hChannels.channelSave = [1;3]\n",
                               "Frame Tag = 1\nscanimage.SI4.channelsSave = [1 2]\n",
                               "state.configPath=''\rstate.acq.numberOfChannelsSave=2\r"}) {
    EXPECT_THAT(Each(Described({settings}, 4), &PageFacts::channel), ElementsAre(0, 1, 0, 1)) << settings;
  }
  EXPECT_THAT(Each(Described({.software = "SI.hChannels.channelSave = 2\n"}, 2), &PageFacts::channel),
              ElementsAre(0, 0));
}

TEST(Description, ScanImageStatesTimesAndSlicesThatRunOnOverFiles) {
  const TiffTexts texts{
      "frameNumbers = 5\nframeTimestamps_sec = 0.125\n",
      "SI.hFastZ.enable = true\nSI.hStackManager.framesPerSlice = 9\nSI.hStackManager.numSlices = 3\n"};
  EXPECT_THAT(Each(Described(texts, 4), &PageFacts::slice), ElementsAre(1, 2, 0, 1));
  EXPECT_EQ(Described(texts, 1).pages[0].seconds, 0.125);
  const TiffTexts switched_off{.software =
                                   "SI.hStackManager.enable = false\nSI.hStackManager.numSlices = 3\n"};
  EXPECT_THAT(Each(Described(switched_off, 2), &PageFacts::slice), ElementsAre(0, 0));
}

TEST(Description, TifffilesArrayHasChannelsIfTwoAxesCountItsPages) {
  const auto channels = [](std::string_view description) {
    return Each(Described({.description = description}, 6), &PageFacts::channel);
  };
  EXPECT_THAT(channels(R"({"shape": [3, 2, 8, 8]})"), ElementsAre(0, 1, 0, 1, 0, 1));
  EXPECT_THAT(channels(R"({"shape": [2, 1, 3, 8, 8]})"), ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_THAT(channels(R"({"shape": [2, 3, 8, 8], "axes": "TCYX"})"), ElementsAre(0, 1, 2, 0, 1, 2));
  for (const char* film : {R"({"shape": [6, 8, 8]})", R"({"shape": [1, 6, 1, 8, 8], "axes": "TZCYX"})",
                           R"({"shape": [6, 8, 8, 3]})", R"({"shape": [2, 3]})", R"({"shape": [8, 8]})"})
    EXPECT_THAT(channels(film), IsEmpty()) << film;
}

TEST(Description, MicroManagersSingleFramesHaveTheirTimeInImageJsInfo) {
  std::string info = "IJIJinfo";
  for (const char letter : std::string("{\n  \"ElapsedTime-ms\": 1250,\n}")) info += {'\0', letter};
  EXPECT_THAT(Each(Described({.description = "ImageJ=1.51\n", .imagej = info}, 1), &PageFacts::seconds),
              ElementsAre(1.25));
  EXPECT_THAT(Described({.description = "ImageJ=1.51\nimages=2\n", .imagej = info}, 2).pages, IsEmpty());
}

TEST(Description, MicroManagerStatesEachPageAndNdTiffItsOwnAxes) {
  TiffDescription plain, nd_tiff;
  plain.AddPage(
      {.micro_manager = R"({"ChannelIndex":0,"Channel":"GFP","ElapsedTime-ms":"20","PixelSizeUm":25})"});
  plain.AddPage({.micro_manager = R"({"CameraChannelIndex":0,"ChannelIndex": 1,"ElapsedTime-ms":1520.0})"});
  EXPECT_THAT(plain.Describe(2, 1).channel_names, ElementsAre("channel 1, GFP", "channel 2"));
  EXPECT_THAT(Each(plain.Describe(2, 1), &PageFacts::seconds), ElementsAre(0.02, 1.52));
  EXPECT_THAT(plain.Describe(2, 1).px_per_mm, Optional(DoubleNear(40, 1e-9)));
  nd_tiff.AddPage(
      {.micro_manager = R"({"ChannelIndex":0,"PixelSizeUm":0,"Axes":{"channel":"DAPI","z":3,"time":0}})"});
  nd_tiff.AddPage({.micro_manager = R"({"ChannelIndex":0,"Axes":{"channel":"FITC","z":0,"time":0}})"});
  EXPECT_THAT(nd_tiff.Describe(2, 1).channel_names, ElementsAre("DAPI", "FITC"));
  EXPECT_THAT(Each(nd_tiff.Describe(2, 1), &PageFacts::slice), ElementsAre(3, 0));
  EXPECT_EQ(nd_tiff.Describe(2, 1).px_per_mm, std::nullopt);
}

}  // namespace
}  // namespace swellgrid
