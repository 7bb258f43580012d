#include "kernels/cuda/workspace.h"

namespace swellgrid::cuda {

absl::Status CudaWorkspace::UploadRoi() {
  SG_RETURN_IF_ERROR(stream_.Enter());
  if (scene_.roi) SG_RETURN_IF_ERROR(stream_.Upload(scene_.roi->words(), roi_));
  SG_RETURN_IF_ERROR(flat_roi_.Reserve(sizeof(uint32_t) * FlatRoiWords(scene_.format.size)));
  FlattenRoi(stream_.get(), ViewOf(roi_), scene_.format.size, flat_roi_.data<uint32_t>());
  return stream_.Wait();
}

absl::StatusOr<std::vector<Rows>> CudaWorkspace::PlanBands(int frames, uint64_t /*host_bytes*/) {
  SG_RETURN_IF_ERROR(stream_.Enter());
  size_t free_bytes = 0, total_bytes = 0;
  SG_CUDA(cudaMemGetInfo, &free_bytes, &total_bytes);
  // The rest is for the lanes, and for another job that is planning at this moment.
  return SplitIntoBands(scene_.format.size.height, sizeof(float) * frames * scene_.format.size.width,
                        free_bytes / 4);
}

absl::Status CudaWorkspace::StartBand(int frames, Rows rows) {
  SG_RETURN_IF_ERROR(stream_.Enter());
  band_frames_ = frames;
  band_rows_ = rows;
  return band_.Reserve(sizeof(float) * frames * band_pixels());
}

absl::Status CudaWorkspace::FinishBand() {
  const Size size = scene_.format.size;
  SG_RETURN_IF_ERROR(stream_.Enter());
  const std::vector<Comparator> network = MedianNetwork(band_frames_);
  SG_RETURN_IF_ERROR(stream_.Upload(std::span(network), network_));
  SG_RETURN_IF_ERROR(baseline_.Reserve(sizeof(float) * size.pixels()));
  MedianOf(stream_.get(), band_.data<float>(), band_frames_, band_pixels(), network_.data<Comparator>(),
           static_cast<int>(network.size()),
           baseline_.data<float>() + static_cast<size_t>(band_rows_.begin) * size.width);
  SG_RETURN_IF_ERROR(stream_.Wait());
  if (band_rows_.end == size.height) band_ = DeviceMemory();
  return absl::OkStatus();
}

absl::Status CudaWorkspace::CopyBaseline(std::span<float> values) {
  SG_RETURN_IF_ERROR(stream_.Enter());
  return stream_.Download(baseline_.data(), values);
}

}  // namespace swellgrid::cuda
