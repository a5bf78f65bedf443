#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// Where a team works on its member: in scratch if Staged, and else in place.
template <class Exec, class T, bool Staged>
class Staging {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Staging(const TeamHandle<Exec>& team) : team_(team) {}

  /// What `fetch` takes for a matrix. An odd pitch spreads a row over all banks.
  template <class Value>
  static std::size_t bytes(const Batch<Value>& batch) {
    return Staged ? scratch_bytes<T>((batch.first.rows | 1) * batch.first.cols) : 0;
  }

  /// The copy is complete after the next barrier.
  template <class Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<Value> fetch(const Matrix<Value>& home) const {
    if constexpr (Staged) {
      const Index pitch = home.rows | 1;
      const Matrix<T> copy{team_scratch<T>(team_, pitch * home.cols), home.rows, home.cols, 1,
                           pitch};
      each_entry(home, [&](int i, int j) { copy(i, j) = home(i, j); });
      return {copy.data, copy.rows, copy.cols, 1, pitch};
    } else {
      return home;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void put_back(const Matrix<T>& copy, const Matrix<T>& home) const {
    if constexpr (Staged) each_entry(home, [&](int i, int j) { home(i, j) = copy(i, j); });
  }

 private:
  /// In the order of the matrix's memory.
  template <class Value, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(const Matrix<Value>& home, Visit visit) const {
    const bool down = home.column_major();
    const auto run = static_cast<int>(down ? home.rows : home.cols);
    if constexpr (is_gpu<Exec>) {
      const auto count = static_cast<int>(home.rows * home.cols);
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team_, count), [&](int entry) {
        visit(down ? entry % run : entry / run, down ? entry / run : entry % run);
      });
    } else {  // a division for each entry would take longer than its copy
      const auto runs = static_cast<int>(down ? home.cols : home.rows);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team_, runs), [&](int r) {
        for (int entry = 0; entry < run; ++entry) visit(down ? entry : r, down ? r : entry);
      });
    }
  }

  const TeamHandle<Exec>& team_;
};

}  // namespace gabbro::impl
