// trsm and trmm of a small triangle, by blocked substitution. It divides by an extreme diagonal,
// where vendors always multiply by the reciprocal, which overflows for a subnormal.
//
// A team takes some columns of B. Each worker holds 8 rows of one of them in registers, so the
// lanes of a warp read the same entries of L, which passes through scratch 8 columns at a time.
// Nothing above the diagonal takes part, not even as a zero, which would spread an Inf of B
// upwards.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/triangular.hpp>
#include <gabbro/impl/core/workers.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>

namespace gabbro::impl {

template <class Exec, class T>
class TriangularLeaf {
 public:
  explicit TriangularLeaf(const Triangular<T>& problem)
      : problem_(problem),
        rows_(static_cast<int>(problem.l.rows)),
        width_bits_(std::countr_zero(static_cast<unsigned>(
            workers /
            power_of_two_between(least_blocks, divide_up(rows_, block), most_rows / block)))) {}

  void run(const Exec& exec) const {
    Kokkos::parallel_for(
        "gabbro::triangular_leaf",
        team_policy<RegistersFor<(sizeof(T) > 8 ? 1 : 2) * workers>>(
            exec, problem_.count * teams_per_member(), {workers}, scratch_bytes<Block>(scratch())),
        *this);
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int member = problem_.count == 1 ? 0 : team.league_rank() / teams_per_member();
    TriangularLeaf own = *this;
    own.problem_.l = problem_.all_l()[member];
    own.problem_.b = problem_.all_b()[member];
    own.apply(team, Index{team.league_rank() - member * teams_per_member()} << width_bits_);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void apply(const TeamHandle<Exec>& team, Index first_col) const {
    T* const panel = team_scratch<Block>(team, scratch())->at;
    T* const reciprocals = panel + block * pitch;
    T* const factors = reciprocals + most_rows;
    const Matrix<T> b = problem_.b.from(0, first_col);
    const auto rows_of = [&](int worker) {
      return column_of(worker) < b.cols ? rows_ - first_row_of(worker) : 0;
    };
    // A solve goes down, and a product up, so that each finds the rows above as it needs them.
    const int step = solves() ? block : -block;
    const int start = solves() ? 0 : (rows_ - 1) / block * block;

    Workers<Exec, workers, Share> shares(team);
    shares.each([&](int worker, Share& share) {
      fetch(worker, start, share);
      if (worker < most_rows && solves() && !unit()) reciprocals[worker] = reciprocal_of(worker);
      transfer_group<block>(
          0, rows_of(worker), [&](int i) { return b(first_row_of(worker) + i, column_of(worker)); },
          [&](int i, T entry) { share.x[i] = times(problem_.alpha, entry); });
    });
    for (int first = start; first >= 0 && first < rows_; first += step) {
      shares.each([&](int worker, Share& share) {
        stage(worker, share, panel);
        fetch(worker, first + step, share);
      });
      team.team_barrier();
      shares.each([&](int worker, Share& share) {
        if (first_row_of(worker) != first || rows_of(worker) <= 0) return;
        apply_diagonal_block(panel + first, reciprocals + first, factors + column_of(worker),
                             share.x);
      });
      team.team_barrier();
      shares.each([&](int worker, Share& share) {
        if (first_row_of(worker) <= first || rows_of(worker) <= 0) return;
        update(panel + first_row_of(worker), factors + column_of(worker), share.x);
      });
      team.team_barrier();
    }
    shares.each([&](int worker, const Share& share) {
      GABBRO_UNROLL
      for (int i = 0; i < block; ++i) {
        if (i < rows_of(worker)) b(first_row_of(worker) + i, column_of(worker)) = share.x[i];
      }
    });
  }

  static constexpr int most_rows = tuning::triangular_leaf;
  static constexpr int block = 8;
  static constexpr int workers = most_rows / block * 32;
  static constexpr int least_blocks = sizeof(T) > 8 ? 8 : 4;  // or the scratch would be too wide
  static constexpr int staged = most_rows * block / workers;
  static constexpr int pitch = most_rows + 16 / sizeof(T);  // padded against bank conflicts

  struct alignas(16) Block {
    T at[block];
  };

  struct Share {
    T x[block];
    T next[staged];  // of the panel of L that follows
  };

  struct Place {
    int row;
    int column;
  };

  [[nodiscard]] KOKKOS_FUNCTION bool solves() const { return problem_.action == Action::Solve; }
  [[nodiscard]] KOKKOS_FUNCTION bool unit() const { return problem_.diag == Diag::Unit; }
  [[nodiscard]] KOKKOS_FUNCTION int width() const { return 1 << width_bits_; }
  [[nodiscard]] KOKKOS_FUNCTION int teams_per_member() const {
    return static_cast<int>((problem_.b.cols + width() - 1) >> width_bits_);
  }
  [[nodiscard]] KOKKOS_FUNCTION int scratch() const { return pitch + most_rows / block + width(); }
  [[nodiscard]] KOKKOS_FUNCTION int column_of(int worker) const { return worker & (width() - 1); }
  [[nodiscard]] KOKKOS_FUNCTION int first_row_of(int worker) const {
    return (worker >> width_bits_) * block;
  }

  /// Zero where it is not safe. A division in each step would take most of the time.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T reciprocal_of(int i) const {
    const T diagonal = i < rows_ ? conjugate_if(problem_.conjugated, problem_.l(i, i)) : T(1);
    return is_moderate(diagonal) ? divide(T(1), diagonal) : T(0);
  }

  /// Neighbouring workers take entries of a panel that are neighbours in memory.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place place_of(int worker, int s) const {
    const int e = worker + s * workers;
    return problem_.l.column_major() ? Place{e % most_rows, e / most_rows}
                                     : Place{e / block, e % block};
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch(int worker, int first, Share& share) const {
    GABBRO_UNROLL
    for (int s = 0; s < staged; ++s) {
      const auto [i, column] = place_of(worker, s);
      const int k = first + column;
      const bool stored = k >= 0 && i < rows_ && (i > k || (i == k && !unit()));
      share.next[s] = stored ? problem_.l(i, k) : T(1);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(int worker, const Share& share, T* panel) const {
    GABBRO_UNROLL
    for (int s = 0; s < staged; ++s) {
      const auto [i, k] = place_of(worker, s);
      panel[k * pitch + i] = conjugate_if(problem_.conjugated, share.next[s]);
    }
  }

  /// Leaves in `factors` what the rows below multiply the panel by.
  KOKKOS_FORCEINLINE_FUNCTION void apply_diagonal_block(const T* l, const T* reciprocals,
                                                        T* factors, T (&x)[block]) const {
    const auto pass_down = [&](int k, T factor) {
      factors[k << width_bits_] = factor;
      GABBRO_UNROLL
      for (int i = k + 1; i < block; ++i) x[i] = multiply_add(l[k * pitch + i], factor, x[i]);
    };
    if (solves()) {
      GABBRO_UNROLL
      for (int k = 0; k < block; ++k) {
        if (!unit()) {
          x[k] = reciprocals[k] != T(0) ? times_reciprocal(x[k], reciprocals[k])
                                        : divide(x[k], l[k * pitch + k]);
        }
        pass_down(k, -x[k]);
      }
    } else {
      GABBRO_UNROLL
      for (int k = block - 1; k >= 0; --k) {
        pass_down(k, x[k]);
        if (!unit()) x[k] *= l[k * pitch + k];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(const T* l, const T* factors, T (&x)[block]) const {
    GABBRO_UNROLL
    for (int k = 0; k < block; ++k) {
      const Block column = *reinterpret_cast<const Block*>(l + k * pitch);
      const T factor = factors[k << width_bits_];
      GABBRO_UNROLL
      for (int i = 0; i < block; ++i) x[i] = multiply_add(column.at[i], factor, x[i]);
    }
  }

  Triangular<T> problem_;
  int rows_;
  int width_bits_;  // a smaller triangle leaves workers for more columns
};

}  // namespace gabbro::impl
