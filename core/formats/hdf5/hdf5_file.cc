#include "core/formats/hdf5/hdf5_file.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "core/base/unicode.h"
#include "core/formats/hdf5/hdf5_chunks.h"
#include "core/formats/hdf5/hdf5_handle.h"

namespace swellgrid {
namespace {

constexpr hssize_t kMaxHeaderValues = 1 << 16;
constexpr size_t kMaxTextBytes = 1024;

struct Dataset {
  hid_t id() const { return handle.id(); }

  Hdf5Handle handle;
  FilteredChunks chunks;
};

absl::Status Elsewhere(const std::string& name) {
  return BadInput("{} lies in another file, and such links are not followed", name);
}

}  // namespace

struct Hdf5File::State {
  absl::StatusOr<Dataset> OpenDataset(const std::string& name) {
    met_external_link = false;
    Hdf5Handle dataset(H5Dopen2(file.id(), name.c_str(), access.id()));
    if (met_external_link) return Elsewhere(name);
    if (!dataset.valid()) return Unreadable(name);
    const Hdf5Handle creation(H5Dget_create_plist(dataset.id()));
    if (!creation.valid()) return Unreadable(name);
    if (H5Pget_layout(creation.id()) == H5D_VIRTUAL || H5Pget_external_count(creation.id()) != 0)
      return Elsewhere(name);
    SG_ASSIGN_OR_RETURN(FilteredChunks chunks, FilteredChunks::Of(dataset, creation, name));
    if (chunks.bytes() == 0) return Dataset{std::move(dataset), std::move(chunks)};

    // A compressed chunk is inflated whole, so unless it stays in the cache that happens again for every
    // piece.
    const Hdf5Handle cached(H5Pcopy(access.id()));
    H5Pset_chunk_cache(cached.id(), H5D_CHUNK_CACHE_NSLOTS_DEFAULT,
                       std::max<size_t>(chunks.bytes(), 32 << 20), 0);
    dataset = Hdf5Handle();
    dataset = Hdf5Handle(H5Dopen2(file.id(), name.c_str(), cached.id()));
    if (!dataset.valid()) return Unreadable(name);
    return Dataset{std::move(dataset), std::move(chunks)};
  }

  // How many values of a small dataset may be read.
  static absl::StatusOr<size_t> CountOf(Dataset& dataset, const std::string& name) {
    const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Handle(H5Dget_space(dataset.id())).id());
    if (count < 0) return Unreadable(name);
    if (count > kMaxHeaderValues)
      return BadInput("{} has more values than the limit of {}", name, kMaxHeaderValues);
    if (count == 0) return 0;
    // H5Dget_storage_size says 0 both for a dataset that was never written and for one that is damaged.
    H5D_space_status_t status{};
    if (H5Dget_space_status(dataset.id(), &status) < 0) return Unreadable(name);
    if (status == H5D_SPACE_STATUS_NOT_ALLOCATED) return 0;
    SG_RETURN_IF_ERROR(dataset.chunks.CheckAll(dataset.handle));
    return count;
  }

  InputFile input;
  Hdf5Handle file;
  Hdf5Handle access;
  bool met_external_link = false;
  // The dataset whose rows were read last stays open, with its cache.
  std::string latest_name;
  Dataset latest;
};

Hdf5File::Hdf5File(std::unique_ptr<State> state) : state_(std::move(state)) {}

Hdf5File::~Hdf5File() {
  const auto lock = LockHdf5();
  state_.reset();
}

absl::StatusOr<std::unique_ptr<Hdf5File>> Hdf5File::Open(InputFile input) {
  const auto lock = LockHdf5();
  H5PLset_loading_state(0);
  auto state = std::make_unique<State>(std::move(input));
  // Locks fail on Lustre and on some NFS. The descriptor's name keeps the library to the file that was
  // opened.
  const Hdf5Handle file_access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(file_access.id(), false, true);
  const std::string name = fmt::format("/proc/self/fd/{}", state->input.descriptor());
  state->file = Hdf5Handle(H5Fopen(name.c_str(), H5F_ACC_RDONLY, file_access.id()));
  if (!state->file.valid()) return SystemErrorOr(BadInput("not an HDF5 file, or one that is cut short"));
  state->access = Hdf5Handle(H5Pcreate(H5P_DATASET_ACCESS));
  // With a cache, the library would read every channel of a plain chunk to give one.
  H5Pset_chunk_cache(state->access.id(), H5D_CHUNK_CACHE_NSLOTS_DEFAULT, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  const H5L_elink_traverse_t refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                                         void* met) {
    *static_cast<bool*>(met) = true;
    return -1;
  };
  if (H5Pset_elink_cb(state->access.id(), refuse, &state->met_external_link) < 0) {
    return absl::InternalError("HDF5 cannot be told to refuse external links");
  }
  return std::unique_ptr<Hdf5File>(new Hdf5File(std::move(state)));
}

bool Hdf5File::Has(const std::string& name) const {
  const auto lock = LockHdf5();
  // The library fails alike for a damaged group and a missing one, so it is asked step by step.
  for (size_t end = 0; end != std::string::npos;) {
    end = name.find('/', end + 1);
    const htri_t exists = H5Lexists(state_->file.id(), name.substr(0, end).c_str(), state_->access.id());
    if (exists <= 0) return exists < 0;
  }
  return true;
}

bool Hdf5File::IsDataset(const std::string& name) const {
  const auto lock = LockHdf5();
  const Hdf5Handle object(H5Oopen(state_->file.id(), name.c_str(), state_->access.id()));
  return object.valid() && H5Iget_type(object.id()) == H5I_DATASET;
}

absl::StatusOr<std::vector<std::string>> Hdf5File::TopNames() const {
  const auto lock = LockHdf5();
  std::vector<std::string> names;
  const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Literate(state_->file.id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names) < 0)
    return Unreadable("its list of sweeps");
  return names;
}

absl::StatusOr<Hdf5File::Shape> Hdf5File::ShapeOf(const std::string& name) const {
  const auto lock = LockHdf5();
  SG_ASSIGN_OR_RETURN(const Dataset dataset, state_->OpenDataset(name));
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  std::array<hsize_t, H5S_MAX_RANK> largest{};
  const Hdf5Handle space(H5Dget_space(dataset.id()));
  const int rank = H5Sget_simple_extent_dims(space.id(), sides.data(), largest.data());
  if (rank < 0) return Unreadable(name);
  const Hdf5Handle type(H5Dget_type(dataset.id()));
  Shape shape{.sides = {sides.begin(), sides.begin() + rank},
              .is_int16 = H5Tequal(type.id(), H5T_STD_I16LE) > 0 || H5Tequal(type.id(), H5T_STD_I16BE) > 0};
  const Hdf5Handle creation(H5Dget_create_plist(dataset.id()));
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) {
    shape.is_unwritten = H5Dget_storage_size(dataset.id()) == 0;
    return shape;
  }
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  hsize_t written = 0;
  if (H5Pget_chunk(creation.id(), chunk.size(), chunk.data()) != rank ||
      H5Dget_num_chunks(dataset.id(), space.id(), &written) < 0) {
    return Unreadable(name);
  }
  double chunks = 1;
  for (int i = 0; i < rank; ++i) chunks *= std::ceil(static_cast<double>(sides[i]) / chunk[i]);
  if (written > 0 && written < chunks) return BadInput("{} states samples that were never written", name);
  shape.is_unwritten = written == 0;
  shape.is_one_fixed_chunk = chunk == sides && largest == sides;
  return shape;
}

absl::StatusOr<std::vector<double>> Hdf5File::Numbers(const std::string& name) const {
  const auto lock = LockHdf5();
  SG_ASSIGN_OR_RETURN(Dataset dataset, state_->OpenDataset(name));
  SG_ASSIGN_OR_RETURN(const size_t count, State::CountOf(dataset, name));
  std::vector<double> numbers(count);
  if (count > 0 &&
      H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()) < 0) {
    return SystemErrorOr(BadInput("{} cannot be read as numbers", name));
  }
  return numbers;
}

absl::StatusOr<std::string> Hdf5File::Text(const std::string& name, size_t index) const {
  const auto lock = LockHdf5();
  SG_ASSIGN_OR_RETURN(Dataset dataset, state_->OpenDataset(name));
  SG_ASSIGN_OR_RETURN(const size_t count, State::CountOf(dataset, name));
  const Hdf5Handle type(H5Dget_type(dataset.id()));
  if (index >= count || H5Tget_class(type.id()) != H5T_STRING) return "";
  const Hdf5Handle stored(H5Dget_space(dataset.id()));
  std::array<hsize_t, H5S_MAX_RANK> place{};
  const int rank = H5Sget_simple_extent_dims(stored.id(), place.data(), nullptr);
  for (int i = rank; i-- > 0;) place[i] = std::exchange(index, index / place[i]) % place[i];
  if (rank > 0 && H5Sselect_elements(stored.id(), H5S_SELECT_SET, 1, place.data()) < 0)
    return Unreadable(name);
  const Hdf5Handle one(H5Screate(H5S_SCALAR));
  const auto read = [&](void* into) {
    return H5Dread(dataset.id(), type.id(), one.id(), stored.id(), H5P_DEFAULT, into) >= 0;
  };

  std::array<char, kMaxTextBytes + 1> text{};
  if (H5Tis_variable_str(type.id()) > 0) {
    char* variable = nullptr;
    if (!read(static_cast<void*>(&variable))) return Unreadable(name);
    if (variable != nullptr) std::string_view(variable).copy(text.data(), kMaxTextBytes);
    H5Dvlen_reclaim(type.id(), one.id(), H5P_DEFAULT, static_cast<void*>(&variable));
  } else if (H5Tget_size(type.id()) > kMaxTextBytes) {
    return BadInput("{} has texts longer than the limit of {} bytes", name, kMaxTextBytes);
  } else if (!read(text.data())) {
    return Unreadable(name);
  }
  const std::string_view padded = text.data();
  return InstrumentText(padded.substr(0, padded.find_last_not_of(' ') + 1));
}

template <typename T>
absl::Status Hdf5File::ReadRow(const std::string& name, uint64_t row, uint64_t first,
                               std::span<T> into) const {
  const auto lock = LockHdf5();
  if (state_->latest_name != name) {
    SG_ASSIGN_OR_RETURN(state_->latest, state_->OpenDataset(name));
    state_->latest_name = name;
  }
  const FilteredChunks::Place start = {row, first};
  const FilteredChunks::Place count = {1, into.size()};
  SG_RETURN_IF_ERROR(state_->latest.chunks.Check(state_->latest.handle, start, count));
  const Hdf5Handle stored(H5Dget_space(state_->latest.id()));
  // Of the same shape as the selection: otherwise the library maps chunks one sample at a time.
  const Hdf5Handle wanted(H5Screate_simple(2, count.data(), nullptr));
  if (H5Sselect_hyperslab(stored.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) < 0 ||
      H5Dread(state_->latest.id(), std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT16,
              wanted.id(), stored.id(), H5P_DEFAULT, into.data()) < 0) {
    return Unreadable(name);
  }
  return absl::OkStatus();
}

template absl::Status Hdf5File::ReadRow(const std::string&, uint64_t, uint64_t, std::span<int16_t>) const;
template absl::Status Hdf5File::ReadRow(const std::string&, uint64_t, uint64_t, std::span<double>) const;

}  // namespace swellgrid
