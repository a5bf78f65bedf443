// The long vectors of one solve, and what the host asks of them.
#pragma once

#include <gabbro/impl/core/copy.hpp>
#include <gabbro/impl/sparse/krylov/simd_sweeps.hpp>
#include <gabbro/impl/sparse/krylov/solve_memory.hpp>

#include <vector>

namespace gabbro::impl::krylov {

/// `count` vectors of one size, which are named by their numbers, in the instance's workspace.
/// Every function that returns a value waits.
template <class Exec, class T>
class Vectors {
 public:
  using Coefficients = std::vector<Wide<T>>;

  struct Products {
    Coefficients with_x;
    Coefficients with_y;
  };

  Vectors(const Exec& exec, Index size, Index count, std::size_t spare_bytes)
      : exec_(exec), memory_(exec), size_(size), chunks_(divide_up(size, chunk_rows)) {
    // An odd number of 256-byte lines keeps a row's entries in different sets of the cache.
    constexpr Index line = 256 / sizeof(T);
    stride_ = (divide_up(size, line) | 1) * line;
    const Index scalars = count * (stride_ + 2 * chunks_ + 2);
    const Index spare_lines = divide_up(static_cast<Index>(spare_bytes), 256);
    const Index bytes =
        (spare_lines * line + scalars) * sizeof(T) + (chunks_ + 1) * sizeof(SumOfSquares);
    spare_ = memory_.template get<char>(bytes);
    vectors_ = static_cast<T*>(spare_) + spare_lines * line;
    shares_ = vectors_ + count * stride_;
    coefficients_ = shares_ + 2 * count * chunks_;
    squares_ = reinterpret_cast<SumOfSquares*>(vectors_ + scalars);
  }

  [[nodiscard]] Vector<T> operator[](Index number) const {
    return {vectors_ + number * stride_, size_, 1};
  }

  /// The bytes that were asked for besides.
  [[nodiscard]] void* spare() const { return spare_; }

  /// V^H x and V^H y, where V is the first `count` vectors.
  Products inner_products(int count, Index x, Index y) {
    const int groups = divide_up(count, group_columns<T>);
    const Matrix<T> shares{shares_, 2 * Index{count}, chunks_, chunks_, 1};
    launch("gabbro::krylov::inner_products", chunks_ * groups,
           InnerProducts<Exec, T>{columns(0, count), (*this)[x].data, (*this)[y].data, shares,
                                  groups});
    staged_.resize(shares.rows);
    add_shares(shares, coefficients_, staged_.data());

    Products products{Coefficients(count), Coefficients(count)};
    for (std::size_t j = 0; j < products.with_x.size(); ++j) {
      products.with_x[j] = staged_[2 * j];
      products.with_y[j] = staged_[2 * j + 1];
    }
    return products;
  }

  /// Adds to w the vectors from `first` on, each times its coefficient, and returns w's new norm.
  double add_combination(Index first, const Coefficients& c, Index w) {
    staged_.resize(c.size());
    for (std::size_t j = 0; j < c.size(); ++j) staged_[j] = static_cast<T>(c[j]);
    copy_from_host(exec_, staged_.data(), coefficients_, c.size() * sizeof(T));
    launch("gabbro::krylov::add_combination", chunks_,
           AddCombination<Exec, T>{columns(first, static_cast<Index>(c.size())), coefficients_,
                                   (*this)[w].data, squares_});
    SumOfSquares total;
    add_shares(Matrix<SumOfSquares>{squares_, 1, chunks_, chunks_, 1}, squares_ + chunks_, &total);
    return total.norm();
  }

  double norm(Index x) { return add_combination(0, {}, x); }

  void normalize(Index x, double norm) {
    Kokkos::parallel_for("gabbro::krylov::normalize", range_policy(exec_, size_),
                         DivideByNorm<T>{(*this)[x].data, norm});
  }

 private:
  [[nodiscard]] Matrix<const T> columns(Index first, Index count) const {
    return {(*this)[first].data, size_, count, 1, stride_};
  }

  template <class Kernel>
  void launch(const char* label, Index teams, const Kernel& kernel) const {
    if constexpr (!is_gpu<Exec>) {
      if (uses_simd<Exec>()) return launch_simd(exec_, label, chunks_, kernel);
    }
    Kokkos::parallel_for(label, team_policy(exec_, teams, {chunk_threads}), kernel);
  }

  template <class Term>
  void add_shares(Matrix<Term> shares, Term* totals, Term* host_totals) {
    Kokkos::parallel_for("gabbro::krylov::add_shares", team_policy(exec_, shares.rows, {256}),
                         AddShares<Exec, Term>{shares, totals});
    copy_to_host(exec_, totals, host_totals, shares.rows * sizeof(Term));
  }

  const Exec& exec_;
  SolveMemory<Exec, Slot::Krylov> memory_;
  Index size_;
  Index chunks_;
  Index stride_ = 0;
  void* spare_ = nullptr;
  T* vectors_ = nullptr;
  T* shares_ = nullptr;
  T* coefficients_ = nullptr;
  SumOfSquares* squares_ = nullptr;
  std::vector<T> staged_;  // the host's end of every copy of coefficients
};

template <class Exec, class T>
void set_to_zero(const Exec& exec, Vector<T> x) {
  Kokkos::parallel_for("gabbro::krylov::set_to_zero", range_policy(exec, x.size), SetToZero<T>{x});
}

}  // namespace gabbro::impl::krylov
