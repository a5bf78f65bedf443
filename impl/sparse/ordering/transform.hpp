// A matrix with its rows and columns permuted and scaled, and the way of vectors to and from it.
#pragma once

#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/ordering/choice.hpp>

namespace gabbro::impl::ordering {

/// Entry k of the transformed vector belongs to entry order(k) of the given one.
template <class Exec, class T>
struct ScaledOrder {
  VectorOn<int, Exec> order;
  VectorOn<Real<T>, Exec> scales;
};

/// A copy of `given`, or without one the order and scales that change nothing.
template <class Exec, class T>
ScaledOrder<Exec, T> copy_of(const Exec& exec, const ScaledOrder<Exec, T>* given, int size);

/// B = R P A Q C, where the scales R and C are powers of two. B's rows are sorted, and it has the
/// duplicates that A has.
template <class Exec, class T>
class Transform {
 public:
  /// Chooses on the host, from A's values, and waits. A's pattern must be valid.
  Transform(const Exec& exec, const Csr<T>& a, const IluOptions& options);

  /// Gives B the values of a matrix with the pattern that was analysed.
  void load(const Exec& exec, const Csr<T>& a) const;
  [[nodiscard]] Csr<T> matrix() const;

  /// y = R P b
  void enter(const Exec& exec, Vector<const T> b, T* y) const;
  /// x = Q C y
  void leave(const Exec& exec, const T* y, Vector<T> x) const;

  [[nodiscard]] const ScaledOrder<Exec, T>& rows() const { return rows_; }
  [[nodiscard]] const ScaledOrder<Exec, T>& columns() const { return columns_; }
  /// The row of A that is row i of B. Waits.
  [[nodiscard]] int row_in_a(const Exec& exec, int i) const;
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] std::size_t bytes() const;

 private:
  ScaledOrder<Exec, T> rows_;
  ScaledOrder<Exec, T> columns_;
  CsrMatrix<T, typename Exec::memory_space, Index> b_;
  VectorOn<Index, Exec> sources_;  // of B's entries, among A's
  VectorOn<int, Exec> exponents_;
  Findings findings_;
};

}  // namespace gabbro::impl::ordering
