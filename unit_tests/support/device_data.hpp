// Host data placed on the device in a chosen layout. One LayoutStride View carries every layout, so
// a test is compiled once. Whatever lies between the elements is NaN (-1 for integers), and reading
// the data back fails the test if any of that has changed.
#pragma once

#include <support/harness.hpp>

#include <array>
#include <cstddef>

namespace gabbro::test {

enum class Layout {
  Column,        ///< column-major, exactly sized
  Row,           ///< row-major, exactly sized
  Padded,        ///< column-major, with each column 16-byte aligned and a gap after it
  Misaligned,    ///< as Padded, but one element further on
  Strided,       ///< no stride is one
  BatchFastest,  ///< the batch index is the contiguous one, as in LayoutLeft
};
inline constexpr std::array matrix_layouts{Layout::Column, Layout::Row, Layout::Padded,
                                           Layout::Misaligned, Layout::Strided};
inline constexpr std::array batch_layouts{Layout::Column,  Layout::Row,
                                          Layout::Padded,  Layout::Misaligned,
                                          Layout::Strided, Layout::BatchFastest};
std::ostream& operator<<(std::ostream& out, Layout layout);

/// The layouts of a call's three operands.
struct Layouts {
  Layout a = Layout::Column;
  Layout b = a;
  Layout c = b;
};

/// A batch of matrices in device memory, whatever their scalar type.
class DeviceStorage {
 public:
  using Triple = std::array<Index, 3>;  // member, row, column

  DeviceStorage(Triple extents, std::size_t element_bytes, Layout layout);

  /// These copy from and to column-major members that follow one another, and wait.
  void write(const void* packed) const;
  void read(void* packed) const;

  [[nodiscard]] Index extent(int dimension) const { return extents_[dimension]; }
  [[nodiscard]] Index size() const { return extents_[0] * extents_[1] * extents_[2]; }
  [[nodiscard]] void* origin() const { return bytes_.get() + offset_ * element_bytes_; }
  /// The layout of the dimensions from `first` to `last`.
  [[nodiscard]] Kokkos::LayoutStride layout(int first, int last) const;

 private:
  void for_each_run(const std::function<void(Index placed, Index packed, Index bytes)>& copy) const;

  Triple extents_;
  Triple strides_{};
  Index element_bytes_;
  Index offset_ = 0;
  Index span_bytes_ = 0;
  std::shared_ptr<char> bytes_;
};

template <class DataType>
using StridedView = Kokkos::View<DataType, Kokkos::LayoutStride, Exec, Kokkos::MemoryUnmanaged>;

template <class T>
using Values = std::vector<Host<T>>;

template <class T>
class DeviceVector {
 public:
  explicit DeviceVector(const std::vector<Host<T>>& x, Layout layout = Layout::Column)
      : storage_({1, std::ssize(x), 1}, sizeof(T), layout) {
    write(x);
  }

  [[nodiscard]] StridedView<T*> view() const {
    return StridedView<T*>(static_cast<T*>(storage_.origin()), storage_.layout(1, 1));
  }
  void write(const std::vector<Host<T>>& x) const { storage_.write(x.data()); }
  [[nodiscard]] std::vector<Host<T>> read() const {
    std::vector<Host<T>> x(storage_.size());
    storage_.read(x.data());
    return x;
  }

 private:
  DeviceStorage storage_;
};

template <class T>
using HostMatrix = oracle::Matrix<Host<T>>;
template <class T>
using HostMatrices = std::vector<HostMatrix<T>>;

/// The same shape gives the same entries.
template <class T>
HostMatrix<T> random_input(Index m, Index n) {
  return oracle::random_matrix<Host<T>>(m, n, 1000 * m + n);
}

/// The same matrix of each problem.
template <class Problem, class Matrix>
std::vector<Matrix> parts(const std::vector<Problem>& problems, Matrix Problem::* part) {
  std::vector<Matrix> matrices;
  matrices.reserve(problems.size());
  for (const Problem& problem : problems) matrices.push_back(problem.*part);
  return matrices;
}

template <class T>
class DeviceMatrix {
 public:
  explicit DeviceMatrix(const HostMatrix<T>& a, Layout layout = Layout::Column)
      : storage_({1, a.rows, a.cols}, sizeof(T), layout) {
    write(a);
  }

  [[nodiscard]] StridedView<T**> view() const {
    return StridedView<T**>(static_cast<T*>(storage_.origin()), storage_.layout(1, 2));
  }
  /// As the only member of a batch.
  [[nodiscard]] StridedView<T***> batch() const {
    return StridedView<T***>(static_cast<T*>(storage_.origin()), storage_.layout(0, 2));
  }
  void write(const HostMatrix<T>& a) const { storage_.write(a.values.data()); }
  [[nodiscard]] HostMatrix<T> read() const {
    HostMatrix<T> a(storage_.extent(1), storage_.extent(2));
    storage_.read(a.values.data());
    return a;
  }

 private:
  DeviceStorage storage_;
};

/// Column-major members that follow one another.
template <class T>
struct HostBatch {
  Index count;
  Index rows;
  Index cols;
  std::vector<Host<T>> values;

  static HostBatch filled(Index members, Index m, Index n, Host<T> value) {
    return {members, m, n, std::vector<Host<T>>(members * m * n, value)};
  }
  static HostBatch random(Index members, Index m, Index n, std::uint64_t seed) {
    return {members, m, n, oracle::random_vector<Host<T>>(members * m * n, seed)};
  }
  /// Of matrices that are all m x n.
  static HostBatch joined(const HostMatrices<T>& matrices, Index m, Index n) {
    HostBatch all{std::ssize(matrices), m, n, {}};
    for (const HostMatrix<T>& a : matrices) {
      all.values.insert(all.values.end(), a.values.begin(), a.values.end());
    }
    return all;
  }
  /// Of at least one matrix.
  static HostBatch joined(const HostMatrices<T>& matrices) {
    return joined(matrices, matrices[0].rows, matrices[0].cols);
  }

  Host<T>& operator()(Index member, Index i, Index j) {
    return values[i + rows * (j + cols * member)];
  }
  const Host<T>& operator()(Index member, Index i, Index j) const {
    return values[i + rows * (j + cols * member)];
  }
  HostMatrix<T> operator[](Index member) const {
    HostMatrix<T> a(rows, cols);
    std::copy_n(values.begin() + member * rows * cols, rows * cols, a.values.begin());
    return a;
  }
  [[nodiscard]] HostMatrices<T> split() const {
    HostMatrices<T> matrices(count);
    for (Index i = 0; i < count; ++i) matrices[i] = (*this)[i];
    return matrices;
  }
};

template <class T>
class DeviceBatch {
 public:
  explicit DeviceBatch(const HostBatch<T>& a, Layout layout = Layout::Column)
      : storage_({a.count, a.rows, a.cols}, sizeof(T), layout) {
    write(a);
  }

  [[nodiscard]] StridedView<T***> view() const {
    return StridedView<T***>(static_cast<T*>(storage_.origin()), storage_.layout(0, 2));
  }
  /// The first column of each member.
  [[nodiscard]] StridedView<T**> vectors() const {
    return StridedView<T**>(static_cast<T*>(storage_.origin()), storage_.layout(0, 1));
  }
  void write(const HostBatch<T>& a) const { storage_.write(a.values.data()); }
  [[nodiscard]] HostBatch<T> read() const {
    auto a = HostBatch<T>::filled(storage_.extent(0), storage_.extent(1), storage_.extent(2), {});
    storage_.read(a.values.data());
    return a;
  }

 private:
  DeviceStorage storage_;
};

/// Device memory, or null if there is not so much.
std::shared_ptr<void> allocate_if_possible(std::size_t bytes);

/// Copies between the host and the device, after all work in flight, and waits.
void copy_to_device(void* device, const void* host, std::size_t bytes);
void copy_to_host(void* host, const void* device, std::size_t bytes);

/// The elements of a contiguous View, in the order of its memory.
template <class View>
auto to_host(const View& view) {
  std::vector<Host<typename View::non_const_value_type>> x(view.size());
  copy_to_host(x.data(), view.data(), x.size() * sizeof(x[0]));
  return x;
}

template <class T>
Kokkos::View<T*, Exec> to_device(const std::vector<Host<T>>& x) {
  Kokkos::View<T*, Exec> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "test"), x.size());
  copy_to_device(view.data(), x.data(), x.size() * sizeof(T));
  return view;
}

}  // namespace gabbro::test
