// The FP64 tensor cores, for all four scalars: float is widened, never narrowed to TF32.
#pragma once

#include <gabbro/impl/cuda/warp.cuh>

#include <climits>

namespace gabbro::impl::cuda {

/// A warp is 8 groups of 4 members.
struct MmaLane {
  int group = lane_index() / 4;
  int member = lane_index() % 4;
};

/// A warp's sums of X Y^T, with 16 rows of X and 8 of Y, 8 columns deep at a time.
///
/// Each group brings two rows of X and one of Y, and each of its members two columns of them. Which
/// rows and columns those are is the caller's choice. A lane receives at(r, f): its group's row r
/// of X times the row of Y that group 2 * member + f brought.
template <class W>
struct MmaSums;

template <>
struct MmaSums<double> {
  double sums[4] = {};

  /// x[r][h] and y[h] are in the lane's column h.
  __device__ void add(const double (&x)[2][2], const double (&y)[2]) {
    // Two steps of depth 4, whose operands are the pairs of registers that loads deliver.
#pragma unroll
    for (int h = 0; h < 2; ++h) add(x[0][h], x[1][h], y[h]);
  }

  /// One such step.
  __device__ void add(double x0, double x1, double y) {
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(x0), "d"(x1), "d"(y));
  }

  [[nodiscard]] __device__ double at(int r, int f) const { return sums[2 * r + f]; }
  __device__ void set(int r, int f, double value) { sums[2 * r + f] = value; }
};

template <>
struct MmaSums<Kokkos::complex<double>> {
  using W = Kokkos::complex<double>;
  MmaSums<double> real;
  MmaSums<double> imaginary;

  __device__ void add(const W (&x)[2][2], const W (&y)[2]) {
    const double x_real[2][2] = {{x[0][0].real(), x[0][1].real()},
                                 {x[1][0].real(), x[1][1].real()}};
    const double x_imaginary[2][2] = {{x[0][0].imag(), x[0][1].imag()},
                                      {x[1][0].imag(), x[1][1].imag()}};
    const double y_real[2] = {y[0].real(), y[1].real()};
    const double y_imaginary[2] = {y[0].imag(), y[1].imag()};
    const double y_negated[2] = {-y[0].imag(), -y[1].imag()};
    real.add(x_real, y_real);
    imaginary.add(x_real, y_imaginary);
    real.add(x_imaginary, y_negated);
    imaginary.add(x_imaginary, y_real);
  }

  __device__ void add(W x0, W x1, W y) {
    real.add(x0.real(), x1.real(), y.real());
    imaginary.add(x0.real(), x1.real(), y.imag());
    real.add(x0.imag(), x1.imag(), -y.imag());
    imaginary.add(x0.imag(), x1.imag(), y.real());
  }

  [[nodiscard]] __device__ W at(int r, int f) const { return {real.at(r, f), imaginary.at(r, f)}; }
  __device__ void set(int r, int f, W value) {
    real.set(r, f, value.real());
    imaginary.set(r, f, value.imag());
  }
};

/// A warp's complex sums of 8 rows of X times 8 of Y, 4 columns deep at a time, as one real
/// product. Each group brings a row of both, and each of its members a column. A lane receives
/// at(f): its group's row of X times the row of Y that group 2 * member + f brought.
class ComplexMmaSums {
  using W = Kokkos::complex<double>;

 public:
  /// x as the real 2 x 2 matrix that multiplies the parts of y, or of its conjugate, by columns.
  /// Y's parts then enter as they were loaded, without being moved between registers.
  struct Multiplier {
    double at[4];  // NOLINT(modernize-use-default-member-init): it depends on the arguments

    __device__ Multiplier(W x, bool conjugates_y)
        : at{x.real(), x.imag(), flip_sign_if(!conjugates_y, x.imag()),
             flip_sign_if(conjugates_y, x.real())} {}
  };

  __device__ void add(const Multiplier& x, W y) {
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(sums_[0]), "+d"(sums_[1]), "+d"(sums_[2]), "+d"(sums_[3])
        : "d"(x.at[0]), "d"(x.at[1]), "d"(x.at[2]), "d"(x.at[3]), "d"(y.real()), "d"(y.imag()));
  }

  [[nodiscard]] __device__ W at(int f) const { return {sums_[f], sums_[2 + f]}; }

 private:
  /// As an integer, since a negation would queue behind the tensor cores.
  __device__ static double flip_sign_if(bool wanted, double x) {
    return __hiloint2double(__double2hiint(x) ^ (wanted ? INT_MIN : 0), __double2loint(x));
  }

  double sums_[4] = {};
};

}  // namespace gabbro::impl::cuda
