#ifndef SWELLGRID_TESTS_SUPPORT_HDF5_WRITER_H_
#define SWELLGRID_TESTS_SUPPORT_HDF5_WRITER_H_

#include <gtest/gtest.h>
#include <hdf5.h>

#include <string>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

using Rows = std::vector<std::vector<double>>;

// How a dataset is stored: in chunks, through these filters in their order.
class Filtered {
 public:
  Filtered(const std::vector<hsize_t>& chunk, const std::vector<H5Z_filter_t>& filters) {
    H5Pset_chunk(id_, static_cast<int>(chunk.size()), chunk.data());
    for (const H5Z_filter_t filter : filters) {
      if (filter == H5Z_FILTER_DEFLATE) H5Pset_deflate(id_, 1);
      if (filter == H5Z_FILTER_SHUFFLE) H5Pset_shuffle(id_);
      if (filter == H5Z_FILTER_FLETCHER32) H5Pset_fletcher32(id_);
      if (filter == H5Z_FILTER_SZIP) H5Pset_szip(id_, H5_SZIP_NN_OPTION_MASK, 8);
      if (filter == H5Z_FILTER_NBIT) H5Pset_nbit(id_);
      if (filter == H5Z_FILTER_SCALEOFFSET) H5Pset_scaleoffset(id_, H5Z_SO_INT, 0);
    }
  }
  Filtered(const Filtered&) = delete;
  Filtered& operator=(const Filtered&) = delete;
  ~Filtered() { H5Pclose(id_); }

  hid_t id() const { return id_; }

 private:
  hid_t id_ = H5Pcreate(H5P_DATASET_CREATE);
};

// An HDF5 file that is whole once it is destroyed.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(const Path& path)
      : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)),
        links_(H5Pcreate(H5P_LINK_CREATE)) {
    H5Pset_create_intermediate_group(links_, 1);
  }
  ~Hdf5Writer() {
    H5Pclose(links_);
    H5Fclose(file_);
  }

  void Numbers(const std::string& name, const Rows& rows, hid_t type = H5T_IEEE_F64LE,
               hid_t creation = H5P_DEFAULT) {
    std::vector<double> values;
    for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
    Put(name, {rows.size(), rows[0].size()}, type, H5T_NATIVE_DOUBLE, values.data(), creation);
  }
  void Counts(const std::string& name, const Rows& rows, hid_t creation = H5P_DEFAULT) {
    Numbers(name, rows, H5T_STD_I16LE, creation);
  }
  void Texts(const std::string& name, const std::vector<std::string>& texts) {
    std::string padded;
    for (const std::string& text : texts) padded += text + std::string(8 - text.size(), ' ');
    const hid_t type = H5Tcopy(H5T_FORTRAN_S1);
    H5Tset_size(type, 8);
    Put(name, {texts.size()}, type, type, padded.data(), H5P_DEFAULT);
    H5Tclose(type);
  }
  // Room for counts that are not there but for the first `written` of the first row. `chunk` may be empty.
  void Room(const std::string& name, const std::vector<hsize_t>& sides, const std::vector<hsize_t>& chunk,
            hsize_t written = 0, H5Z_filter_t filter = H5Z_FILTER_NONE) {
    const int rank = static_cast<int>(sides.size());
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    if (!chunk.empty()) H5Pset_chunk(creation, rank, chunk.data());
    if (filter != H5Z_FILTER_NONE) H5Pset_filter(creation, filter, H5Z_FLAG_OPTIONAL, 0, nullptr);
    const hid_t space = H5Screate_simple(rank, sides.data(), nullptr);
    const hid_t dataset =
        H5Dcreate2(file_, name.c_str(), H5T_STD_I16LE, space, links_, creation, H5P_DEFAULT);
    EXPECT_GE(dataset, 0);
    if (written > 0) {
      const std::vector<hsize_t> start = {0, 0};
      const std::vector<hsize_t> count = {1, written};
      const hid_t given = H5Screate_simple(2, count.data(), nullptr);
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
      EXPECT_GE(H5Dwrite(dataset, H5T_NATIVE_INT16, given, space, H5P_DEFAULT,
                         std::vector<int16_t>(written, 7).data()),
                0);
      H5Sclose(given);
    }
    H5Dclose(dataset);
    H5Sclose(space);
    H5Pclose(creation);
  }
  // Puts `stored` in the place of the first chunk, as if the filters that are not `skipped` had made it.
  void FirstChunk(const std::string& name, const std::string& stored, uint32_t skipped = 0) const {
    const hid_t dataset = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
    const std::vector<hsize_t> corner = {0, 0};
    EXPECT_GE(H5Dwrite_chunk(dataset, H5P_DEFAULT, skipped, corner.data(), stored.size(), stored.data()), 0);
    H5Dclose(dataset);
  }
  // As h5py writes a string.
  void VariableText(const std::string& name, const char* text) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    Put(name, {}, type, type, static_cast<const void*>(&text), H5P_DEFAULT);
    H5Tclose(type);
  }
  void VariableTexts(const std::string& name, const std::vector<const char*>& texts, hid_t creation) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    Put(name, {texts.size(), 1}, type, type, static_cast<const void*>(texts.data()), creation);
    H5Tclose(type);
  }
  void Link(const std::string& name, const Path& other) {
    H5Lcreate_external(other.c_str(), name.c_str(), file_, name.c_str(), links_, H5P_DEFAULT);
  }

  // The least header of a newer file.
  void Header(double rate, const std::string& version = "0.97") {
    Numbers("header/AcquisitionSampleRate", {{rate}});
    Texts("header/VersionString", {version});
  }

 private:
  void Put(const std::string& name, const std::vector<hsize_t>& sides, hid_t type, hid_t given,
           const void* data, hid_t creation) {
    const hid_t space = H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr);
    const hid_t dataset = H5Dcreate2(file_, name.c_str(), type, space, links_, creation, H5P_DEFAULT);
    EXPECT_GE(H5Dwrite(dataset, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), 0);
    H5Dclose(dataset);
    H5Sclose(space);
  }

  hid_t file_;
  hid_t links_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_HDF5_WRITER_H_
