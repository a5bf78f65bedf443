#pragma once

#include <gabbro/ilu.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

#include <algorithm>
#include <climits>
#include <optional>
#include <span>

namespace gabbro::petsc {

/// A ParIlu on the default execution space, for matrices and vectors in the host's memory. Every
/// call waits.
template <class T, class Int>
class StagedIlu {
 public:
  /// Factors a square CSR matrix. It analyses first, unless the pattern and `options` are those of
  /// the last analysis. Throws as ParIlu does.
  IluReport factor(std::span<const Int> row_map, std::span<const Int> columns, const T* values,
                   const IluOptions& options, const FactorOptions& factor_options) {
    // The pattern itself is compared, as PETSc calls that of any new or converted matrix different.
    const bool reuses =
        ilu_ && options == options_ && holds(row_map_, row_map) && holds(columns_, columns);
    if (!reuses) {
      ilu_.reset();
      take_pattern(row_map, columns);
    }
    Matrix a = pattern_;
    a.values = on_device(OnHost<const T>(values, columns.size()));
    if (!reuses) {
      ilu_.emplace(Exec(), a, options);
      options_ = options;
      ++analyses_;
    }
    return ilu_->factor(Exec(), a, factor_options);
  }

  /// x ~ (L U)^-1 b, after a successful `factor`.
  void apply(const T* b, T* x) const {
    const Exec exec;
    const auto n = static_cast<std::size_t>(pattern_.rows);
    const OnDevice<T> solution(reaches_host ? x : staging_.data(), n);
    Kokkos::deep_copy(exec, solution, OnHost<const T>(b, n));
    ilu_.value().apply(exec, solution, solution);
    if (!reaches_host) Kokkos::deep_copy(exec, OnHost<T>(x, n), solution);
    exec.fence("gabbro::petsc: the host reads the solution");
  }

  [[nodiscard]] int analyses() const { return analyses_; }
  [[nodiscard]] std::size_t bytes() const { return ilu_ ? ilu_->bytes() : 0; }

 private:
  using Exec = Kokkos::DefaultExecutionSpace;
  template <class Value>
  using OnHost = Kokkos::View<Value*, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  template <class Value>
  using OnDevice = Kokkos::View<Value*, Kokkos::LayoutLeft, Exec::memory_space>;
  static constexpr bool reaches_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

  struct Matrix {
    int rows = 0;
    int cols = 0;
    OnDevice<const Int> row_map;
    OnDevice<const int> entries;
    OnDevice<const T> values;
  };

  template <class Value>
  static bool holds(const OnHost<Value>& view, std::span<const Int> indices) {
    return std::equal(view.data(), view.data() + view.size(), indices.begin(), indices.end());
  }

  template <class Value>
  static OnHost<Value> copy_of(std::span<const Int> indices) {
    const OnHost<Value> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "gabbro::petsc"),
                             indices.size());
    std::copy(indices.begin(), indices.end(), view.data());
    return view;
  }

  /// On a CPU, the View itself.
  template <class Value>
  static OnDevice<const Value> on_device(const OnHost<Value>& view) {
    return Kokkos::create_mirror_view_and_copy(Exec::memory_space(), view);
  }

  void take_pattern(std::span<const Int> row_map, std::span<const Int> columns) {
    const std::size_t n = row_map.size() - 1;
    if (n > INT_MAX) impl::reject("ParIlu", "a block has more rows than an int can count");
    row_map_ = copy_of<Int>(row_map);
    columns_ = copy_of<int>(columns);
    pattern_ = {
        static_cast<int>(n), static_cast<int>(n), on_device(row_map_), on_device(columns_), {}};
    if (!reaches_host) staging_ = impl::allocate_vector<T>(Exec(), "gabbro::petsc", n);
  }

  OnHost<Int> row_map_;
  OnHost<int> columns_;
  Matrix pattern_;
  impl::VectorOn<T, Exec> staging_;
  IluOptions options_;
  std::optional<ParIlu<T, Exec>> ilu_;
  int analyses_ = 0;
};

}  // namespace gabbro::petsc
