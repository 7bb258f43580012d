// Times each piece of code that we keep in a library's place, beside that library, on one noisy frame of a
// slice. docs/architecture.md gives what each is worth to a whole command.

#include <benchmark/benchmark.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <png.h>
#include <stb/stb_image.h>
#include <tiffio.h>
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "core/formats/image/decoder.h"
#include "core/formats/image/tiff/tiff_file.h"
#include "core/formats/image/writing/image_file.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/run_inflater.h"
#include "core/formats/zip/zip_writer.h"
#include "kernels/backend.h"
#include "kernels/phase_correlation.h"
#include "tests/core/stack/image_files.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

constexpr FrameFormat kFormat = {{1104, 1608}};

// Each says whether it gave the right result.
using Work = std::function<bool()>;

void Compare(const std::string& job, const Work& ours, const std::string& library, const Work& theirs) {
  const std::pair<std::string, Work> sides[] = {{job + "/ours", ours}, {job + "/" + library, theirs}};
  for (const auto& [name, work] : sides) {
    benchmark::RegisterBenchmark(name.c_str(), [work = work](benchmark::State& state) {
      while (state.KeepRunning()) {
        if (!work()) throw std::runtime_error("a result is wrong");
      }
    })->Unit(benchmark::kMillisecond);
  }
}

struct Frame {
  Frame() : image(Noise(kFormat.size, 1, 0, 7)) {
    for (size_t i = 0; i < image.values.size(); ++i) {
      const size_t shade = 60 + i % kFormat.size.width / 16;
      image.values[i] += shade;
    }
    pixels.assign(image.values.begin(), image.values.end());
  }

  TestImage image;
  std::vector<uint8_t> pixels;
};

using Decoder = std::function<bool(const std::string& file, MutableBytes into)>;

bool DecodeWithOurs(const std::string& file, MutableBytes into) {
  Source source(AsBytes(file));
  return DecodeFrame(source, {.format = kFormat}, into).ok();
}

bool DecodeWithLibtiff(const std::string& file, MutableBytes into) {
  Source source(AsBytes(file));
  const auto tiff = Must(TiffFile::Open(source));
  return tiff->DecodeChunk(Must(tiff->Page(false)), 0, into).ok();
}

bool DecodeWithLibpng(const std::string& file, MutableBytes into) {
  png_image image{.version = PNG_IMAGE_VERSION};
  return png_image_begin_read_from_memory(&image, file.data(), file.size()) != 0 &&
         png_image_finish_read(&image, nullptr, into.data(), 0, nullptr) != 0;
}

bool DecodeWithStb(const std::string& file, MutableBytes into) {
  int width = 0, height = 0, samples = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> grey(
      stbi_load_from_memory(AsBytes(file).data(), static_cast<int>(file.size()), &width, &height, &samples,
                            1),
      stbi_image_free);
  if (grey) std::memcpy(into.data(), grey.get(), into.size());
  return grey != nullptr;
}

void CompareDecoders(const Frame& frame) {
  const auto compare = [&](const std::string& job, const std::string& file, const std::string& library,
                           const Decoder& theirs) {
    const auto with = [&](const Decoder& decode) {
      return [&frame, file, decode, into = std::make_shared<Buffer>(kFormat.bytes())] {
        return decode(file, into->bytes()) &&
               std::memcmp(into->data(), frame.pixels.data(), into->size()) == 0;
      };
    };
    Compare(job, with(DecodeWithOurs), library, with(theirs));
  };
  const auto tiff = [&](int compression, int predictor) {
    return TiffOf({frame.image}, {.compression = compression, .predictor = predictor});
  };
  TestImage greys{{1, 256}, 3};
  for (int i = 0; i < 256; ++i) greys.values.insert(greys.values.end(), 3, i);
  compare("png", PngOf(frame.image, {.filter = 4}), "libpng", DecodeWithLibpng);
  compare("lzw", tiff(COMPRESSION_LZW, 1), "libtiff", DecodeWithLibtiff);
  compare("packbits", tiff(COMPRESSION_PACKBITS, 1), "libtiff", DecodeWithLibtiff);
  compare("deflate_and_predictor", tiff(COMPRESSION_ADOBE_DEFLATE, 2), "libtiff", DecodeWithLibtiff);
  compare("bmp", BmpOf(frame.image, 8, false, greys), "stb_image", DecodeWithStb);
}

class BytesReader : public EntryReader {
 public:
  explicit BytesReader(Bytes bytes) : rest_(bytes) {}

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    const size_t count = std::min(into.size(), rest_.size());
    std::copy_n(rest_.begin(), count, into.begin());
    rest_ = rest_.subspan(count);
    return count;
  }

 private:
  Bytes rest_;
};

void CompareInflaters() {
  cv::Mat disc = cv::Mat::zeros(kFormat.size.height, kFormat.size.width, CV_8U);
  cv::circle(disc, {800, 550}, 400, 1, cv::FILLED);
  auto deflated = std::make_shared<std::vector<uint8_t>>(disc.total());
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(6);
  deflated->resize(
      libdeflate_deflate_compress(compressor, disc.data, disc.total(), deflated->data(), deflated->size()));
  libdeflate_free_compressor(compressor);
  const auto into = std::make_shared<Buffer>(disc.total());
  const auto is_disc = [=] { return std::memcmp(into->data(), disc.data, disc.total()) == 0; };
  Compare(
      "inflate_mask",
      [=] {
        return InflatingRuns(std::make_unique<BytesReader>(*deflated))->ReadExactly(into->bytes()).ok() &&
               is_disc();
      },
      "isa-l",
      [=, state = std::make_shared<inflate_state>()] {
        isal_inflate_init(state.get());
        state->next_in = deflated->data();
        state->avail_in = deflated->size();
        state->next_out = into->data();
        state->avail_out = into->size();
        return isal_inflate(state.get()) == 0 && is_disc();
      });
}

void ComparePngEncoders(const Frame& frame) {
  const std::shared_ptr<Workspace> workspace = Must(CpuBackend().NewWorkspace({kFormat}));
  const std::shared_ptr<Lane> lane = Must(workspace->NewLane());
  const auto loaded = std::make_shared<Buffer>(kFormat.bytes());
  std::ranges::copy(frame.pixels, loaded->data());
  Must(lane->Load(loaded->data(), {}));
  Compare(
      "encode_png",
      [lane, workspace, loaded] {
        return lane->Render(Picture::kSource, Encoding::kPng, {}, [](Bytes) { return absl::OkStatus(); })
            .ok();
      },
      "isa-l",
      [loaded] {
        const size_t bytes = kFormat.row_bytes();
        return !EncodePng({kFormat}, [&](int y, uint8_t* row) {
                  std::copy_n(loaded->data() + y * bytes, bytes, row);
                }).empty();
      });
}

void CompareFourierTransforms(const Frame& frame) {
  cv::Mat floats;
  cv::Mat(frame.pixels).reshape(1, kFormat.size.height).convertTo(floats, CV_32F);
  const std::span<const float> pixels(floats.ptr<float>(), floats.total());
  const auto correlator = std::make_shared<PhaseCorrelator>(kFormat.size, pixels);
  Compare(
      "phase_correlation",
      [=, scratch = std::make_shared<Buffer>()] {
        return std::abs(correlator->Of(pixels, *scratch).offset.x) < 1;
      },
      "opencv", [floats] { return std::abs(cv::phaseCorrelate(floats, floats).x) < 1; });
}

bool ZipWithLibzip(const std::string& contents) {
  zip_source_t* file = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_t* archive = zip_open_from_source(file, ZIP_TRUNCATE, nullptr);
  const zip_int64_t entry =
      zip_file_add(archive, "table.csv", zip_source_buffer(archive, contents.data(), contents.size(), 0), 0);
  return zip_set_file_compression(archive, entry, ZIP_CM_DEFLATE, 6) == 0 && zip_close(archive) == 0;
}

void CompareZipWriters() {
  std::string table;
  for (int row = 0; row < 20'000; ++row)
    table += fmt::format("{},{},{}\n", row, row / 7.0, row % 100 * 0.013);
  Compare(
      "write_zip",
      [table] {
        MemoryFile file;
        ZipWriter zip(file);
        return zip.Add("table.csv", table).ok() && zip.Finish().ok();
      },
      "libzip", [table] { return ZipWithLibzip(table); });
}

}  // namespace
}  // namespace swellgrid

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  cv::setNumThreads(1);
  const swellgrid::Frame frame;
  swellgrid::CompareDecoders(frame);
  swellgrid::CompareInflaters();
  swellgrid::ComparePngEncoders(frame);
  swellgrid::CompareFourierTransforms(frame);
  swellgrid::CompareZipWriters();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
