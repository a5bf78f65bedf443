// Updates of a matrix in which each entry depends on no other.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/transfer.hpp>

namespace gabbro::impl {

/// A matrix, or one triangle of it.
template <class T>
struct Entries {
  Matrix<T> c;
  bool triangle = false;
  Uplo uplo = Uplo::Lower;
  bool are_read = true;  // or else they count as zeros

  [[nodiscard]] KOKKOS_FUNCTION bool contains(Index i, Index j) const {
    return !triangle || (uplo == Uplo::Lower ? i >= j : i <= j);
  }
};

/// Like `column_major`, but a single column or row runs along itself, whatever its other stride.
template <class T>
bool runs_down_columns(const Matrix<T>& c) {
  return c.cols == 1 || (c.rows > 1 && c.column_major());
}

/// A team for each tile, which is long in the direction in which the matrix is stored.
template <class Exec, class T, class Update>
struct UpdateEntries {
  static constexpr int length = is_gpu<Exec> ? 64 : 512;
  static constexpr int breadth = 32;
  static constexpr TeamShape shape{4, 32};

  Entries<T> entries;
  Update update;
  bool down_columns;
  int tiles_along;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index along = Index{team.league_rank() % tiles_along} * length;
    const Index across = Index{team.league_rank() / tiles_along} * breadth;
    const Index row = down_columns ? along : across;
    const Index col = down_columns ? across : along;
    const Matrix<T> c = entries.c.from(row, col);
    transfer_block<loads_in_flight<Exec>>(
        team, static_cast<int>(smaller(c.rows, down_columns ? length : breadth)),
        static_cast<int>(smaller(c.cols, down_columns ? breadth : length)), down_columns,
        [&](int i, int j) {
          if (!entries.contains(row + i, col + j)) return T(0);
          return update(row + i, col + j, entries.are_read ? c(i, j) : T(0));
        },
        [&](int i, int j, T value) {
          if (entries.contains(row + i, col + j)) c(i, j) = value;
        });
  }
};

/// c(i, j) = update(i, j, c(i, j)).
template <class Exec, class T, class Update>
void update_entries(const Exec& exec, const char* label, const Entries<T>& entries, Update update) {
  using Kernel = UpdateEntries<Exec, T, Update>;
  const Matrix<T>& c = entries.c;
  if (c.empty()) return;
  const bool down_columns = runs_down_columns(c);
  const Index along = divide_up(down_columns ? c.rows : c.cols, Kernel::length);
  const Index across = divide_up(down_columns ? c.cols : c.rows, Kernel::breadth);
  Kokkos::parallel_for(label, team_policy(exec, along * across, Kernel::shape),
                       Kernel{entries, update, down_columns, static_cast<int>(along)});
}

template <class T>
struct Conjugate {
  KOKKOS_FUNCTION T operator()(Index /*i*/, Index /*j*/, T entry) const { return conjugate(entry); }
};

template <class Exec, class T>
void conjugate_entries([[maybe_unused]] const Exec& exec,
                       [[maybe_unused]] const Entries<T>& entries) {
  if constexpr (is_complex<T>) update_entries(exec, "gabbro::conjugate", entries, Conjugate<T>{});
}

template <class T>
struct IdentityEntry {
  Index first;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T /*old*/) const {
    return T(i == first + j ? 1 : 0);
  }
};

/// Stores the identity's columns from `first` on.
template <class Exec, class T>
void set_to_identity(const Exec& exec, Matrix<T> a, Index first) {
  update_entries(exec, "gabbro::set_to_identity", Entries<T>{.c = a, .are_read = false},
                 IdentityEntry<T>{first});
}

template <class Exec, class T>
void set_to_zero(const Exec& exec, Matrix<T> a) {
  set_to_identity(exec, a, a.rows);
}

/// Adds the parts of a product in their order, so that the result repeats bit for bit.
template <class T>
struct AddParts {
  Batch<const T> parts;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T sum) const {
    transfer<16>(
        0, static_cast<int>(parts.count), [&](int part) { return parts[part](i, j); },
        [&](int /*part*/, T term) { sum += term; });
    return sum;
  }
};

/// The entry of another matrix, unless there is an info and it reports a zero.
template <class T>
struct CopyUnlessSingular {
  Matrix<const T> from;
  const int* info;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T old) const {
    return info != nullptr && *info != 0 ? old : from(i, j);
  }
};

}  // namespace gabbro::impl
