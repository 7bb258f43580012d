#include "core/formats/hdf5/hdf5_builder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <type_traits>

#include "core/base/unicode.h"
#include "core/formats/hdf5/hdf5_handle.h"

namespace swellgrid {
namespace {

// A value as the library takes it.
class StoredValue {
 public:
  explicit StoredValue(const Hdf5Value& value) {
    std::visit([this](const auto& held) { Set(held); }, value);
    for (const std::string& text : texts_) starts_.push_back(text.c_str());
    space_ = Hdf5Handle(count_ ? H5Screate_simple(1, &*count_, nullptr) : H5Screate(H5S_SCALAR));
  }

  hid_t type() const { return type_.id(); }
  hid_t space() const { return space_.id(); }
  const void* data() const {
    return numbers_ != nullptr ? numbers_ : static_cast<const void*>(starts_.data());
  }
  bool empty() const { return count_ == 0U; }
  hsize_t numbers() const { return numbers_ != nullptr ? count_.value_or(1) : 0; }

 private:
  template <typename T>
  void Set(const T& one) {
    SetAll(&one, 1);
  }
  template <typename T>
  void Set(const std::vector<T>& list) {
    count_ = list.size();
    SetAll(list.data(), list.size());
  }

  template <typename T>
  void SetAll(const T* values, size_t count) {
    if constexpr (std::is_arithmetic_v<T>) {
      type_ = Hdf5Handle(H5Tcopy(std::is_floating_point_v<T>
                                     ? H5T_NATIVE_DOUBLE
                                     : (sizeof(T) == 8 ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32)));
      numbers_ = values;
    } else {
      type_ = Hdf5Handle(H5Tcopy(H5T_C_S1));
      H5Tset_size(type(), H5T_VARIABLE);
      H5Tset_cset(type(), std::is_same_v<T, AsciiText> ? H5T_CSET_ASCII : H5T_CSET_UTF8);
      for (size_t i = 0; i < count; ++i) AddText(values[i]);
    }
  }

  void AddText(const AsciiText& ascii) { texts_.push_back(ascii.text); }
  void AddText(const std::string& text) {
    std::string& sound = texts_.emplace_back();
    for (const char32_t code : CodePoints(text)) AppendCharacter(code == 0 ? U'\uFFFD' : code, sound);
  }

  Hdf5Handle type_;
  Hdf5Handle space_;
  // None for one value that is not a list.
  std::optional<hsize_t> count_;
  const void* numbers_ = nullptr;
  std::vector<std::string> texts_;
  std::vector<const char*> starts_;
};

// How to make a file, a group or a dataset without noting the time.
Hdf5Handle Timeless(hid_t kind) {
  Hdf5Handle properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties.id(), false);
  return properties;
}

Hdf5Handle NamedInUtf8() {
  Hdf5Handle properties(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_char_encoding(properties.id(), H5T_CSET_UTF8);
  return properties;
}

constexpr int kDeflateLevel = 4;

}  // namespace

Hdf5Builder::Hdf5Builder() {
  const auto lock = LockHdf5();
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access.id(), 1 << 20, /*backing_store=*/false);
  // The library tells files in memory apart by their names, and looks whether one is on disk. None can be
  // under /dev/null.
  static std::atomic<int> made = 0;
  file_ = H5Fcreate(fmt::format("/dev/null/{}", ++made).c_str(), H5F_ACC_TRUNC,
                    Timeless(H5P_FILE_CREATE).id(), access.id());
  Check(file_, "/");
}

Hdf5Builder::~Hdf5Builder() {
  const auto lock = LockHdf5();
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5Builder::Check(int64_t result, const std::string& path) {
  if (result < 0) status_.Update(absl::InternalError(fmt::format("HDF5 cannot write {}", path)));
}

void Hdf5Builder::AddGroup(const std::string& path) {
  const auto lock = LockHdf5();
  const Hdf5Handle group(
      H5Gcreate2(file_, path.c_str(), NamedInUtf8().id(), Timeless(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
  Check(group.id(), path);
}

void Hdf5Builder::AddDataset(const std::string& path, const Hdf5Value& value) {
  const auto lock = LockHdf5();
  const StoredValue stored(value);
  const Hdf5Handle creation = Timeless(H5P_DATASET_CREATE);
  if (constexpr hsize_t kChunk = 8192; stored.numbers() >= kChunk) {
    H5Pset_chunk(creation.id(), 1, &kChunk);
    H5Pset_shuffle(creation.id());
    H5Pset_deflate(creation.id(), kDeflateLevel);
  }
  const Hdf5Handle dataset(H5Dcreate2(file_, path.c_str(), stored.type(), stored.space(), NamedInUtf8().id(),
                                      creation.id(), H5P_DEFAULT));
  Check(dataset.id(), path);
  if (!stored.empty())
    Check(H5Dwrite(dataset.id(), stored.type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data()), path);
}

void Hdf5Builder::AddDeflatedFloats(const std::string& path, Size size, Bytes deflated) {
  const auto lock = LockHdf5();
  const std::array<hsize_t, 2> sides = {static_cast<hsize_t>(size.height), static_cast<hsize_t>(size.width)},
                               corner{};
  const Hdf5Handle space(H5Screate_simple(2, sides.data(), nullptr)), creation = Timeless(H5P_DATASET_CREATE);
  H5Pset_chunk(creation.id(), 2, sides.data());
  H5Pset_deflate(creation.id(), kDeflateLevel);
  const Hdf5Handle dataset(H5Dcreate2(file_, path.c_str(), H5T_NATIVE_FLOAT, space.id(), NamedInUtf8().id(),
                                      creation.id(), H5P_DEFAULT));
  Check(H5Dwrite_chunk(dataset.id(), H5P_DEFAULT, 0, corner.data(), deflated.size(), deflated.data()), path);
}

void Hdf5Builder::SetAttribute(const std::string& path, const std::string& name, const Hdf5Value& value) {
  const auto lock = LockHdf5();
  const StoredValue stored(value);
  const Hdf5Handle object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
  const Hdf5Handle attribute(
      H5Acreate2(object.id(), name.c_str(), stored.type(), stored.space(), H5P_DEFAULT, H5P_DEFAULT));
  Check(attribute.id(), path);
  if (!stored.empty()) Check(H5Awrite(attribute.id(), stored.type(), stored.data()), path);
}

absl::StatusOr<std::string> Hdf5Builder::Finish() {
  const auto lock = LockHdf5();
  Check(H5Fflush(file_, H5F_SCOPE_LOCAL), "/");
  const ssize_t size = H5Fget_file_image(file_, nullptr, 0);
  Check(size, "/");
  std::string image(std::max<ssize_t>(size, 0), '\0');
  Check(H5Fget_file_image(file_, image.data(), image.size()), "/");
  SG_RETURN_IF_ERROR(status_);
  return image;
}

}  // namespace swellgrid
