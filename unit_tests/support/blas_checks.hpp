// Running a BlasCase through Gabbro, and holding the result to the oracle.
#pragma once

#include <gabbro/blas.hpp>
#include <oracles/blas_oracle.hpp>
#include <support/device_data.hpp>

#include <cctype>

namespace gabbro::test {

using oracle::Blas;
using oracle::BlasProblem;
using oracle::Dimensions;
using oracle::Routines;
using oracle::routines;
using oracle::signature_of;

inline constexpr int vector_chunk =
    on_gpu ? impl::tuning::vector_chunk_gpu : impl::tuning::vector_chunk_cpu;

template <class T>
using BlasCase = oracle::BlasCase<Host<T>>;

template <class T>
std::vector<BlasProblem> variants_of(const Routines& list) {
  return oracle::variants_of(list, is_complex<T>);
}

/// A matrix, and its first column for the routines that take a vector there.
template <class MatrixView, class VectorView>
struct Operand {
  MatrixView matrix;
  VectorView vector;
};

template <class T>
using StridedOperand = Operand<StridedView<T**>, StridedView<T*>>;

template <class T>
StridedOperand<T> operand_of(const StridedView<T**>& a) {
  return {a, StridedView<T*>(a.data(), Kokkos::LayoutStride(a.extent(0), a.stride(0)))};
}

template <class T>
using DeviceValue = Kokkos::View<T, Exec, Kokkos::MemoryUnmanaged>;

/// Calls Gabbro with the case's flags and factors, on any Views. Only iamax waits.
template <class T, class A, class B, class C>
void call_blas(const Exec& exec, const BlasCase<T>& p, const A& a, const B& b, const C& c) {
  const Host<T> alpha = p.alpha;
  const Host<T> beta = p.beta;
  T* const result = c.matrix.data();
  switch (p.routine) {
    case Blas::Swap:
      if constexpr (std::is_same_v<decltype(a.vector.data()), T*>) swap(exec, a.vector, c.vector);
      return;
    case Blas::Scal:
      return scal(exec, alpha, c.vector);
    case Blas::Axpy:
      return axpy(exec, alpha, a.vector, c.vector);
    case Blas::Iamax: {
      const auto index = scalar<Host<T>>(static_cast<double>(iamax(exec, a.vector)));
      return copy_to_device(result, &index, sizeof(T));
    }
    case Blas::Nrm2:
      return nrm2(exec, a.vector, DeviceValue<Real<T>>(reinterpret_cast<Real<T>*>(result)));
    case Blas::Dot:
      return dot(exec, a.vector, b.vector, DeviceValue<T>(result));
    case Blas::Gemv:
      return gemv(exec, p.op, alpha, a.matrix, b.vector, beta, c.vector);
    case Blas::Ger:
      if (p.hermitian) return gerc(exec, alpha, a.vector, b.vector, c.matrix);
      return geru(exec, alpha, a.vector, b.vector, c.matrix);
    case Blas::Symv:
      if (p.hermitian) return hemv(exec, p.uplo, alpha, a.matrix, b.vector, beta, c.vector);
      return symv(exec, p.uplo, alpha, a.matrix, b.vector, beta, c.vector);
    case Blas::Trsv:
      return trsv(exec, p.uplo, p.op, p.diag, a.matrix, c.vector);
    case Blas::Gemm:
      return gemm(exec, p.op, p.op_b, alpha, a.matrix, b.matrix, beta, c.matrix);
    case Blas::Symm:
      if (p.hermitian) return hemm(exec, p.side, p.uplo, alpha, a.matrix, b.matrix, beta, c.matrix);
      return symm(exec, p.side, p.uplo, alpha, a.matrix, b.matrix, beta, c.matrix);
    case Blas::Syrk:
      if (!p.hermitian) return syrk(exec, p.uplo, p.op, alpha, a.matrix, beta, c.matrix);
      return herk(exec, p.uplo, p.op, std::real(alpha), a.matrix, std::real(beta), c.matrix);
    case Blas::Syr2k:
      if (!p.hermitian) return syr2k(exec, p.uplo, p.op, alpha, a.matrix, b.matrix, beta, c.matrix);
      return her2k(exec, p.uplo, p.op, alpha, a.matrix, b.matrix, std::real(beta), c.matrix);
    case Blas::Trmm:
      return trmm(exec, p.side, p.uplo, p.op, p.diag, alpha, a.matrix, c.matrix);
    case Blas::Trsm:
      return trsm(exec, p.side, p.uplo, p.op, p.diag, alpha, a.matrix, c.matrix);
  }
}

/// A case and its operands on the device.
template <class T>
struct DeviceCase {
  BlasCase<T> host;
  Layouts layouts;
  DeviceMatrix<T> a;
  DeviceMatrix<T> b;
  DeviceMatrix<T> c;

  explicit DeviceCase(BlasCase<T> p, Layouts places = {})
      : host(std::move(p)),
        layouts(places),
        a(host.a, places.a),
        b(host.b, places.b),
        c(host.c, places.c) {}

  [[nodiscard]] std::string name() const {
    return text(host, ", m ", host.m, ", n ", host.n, ", k ", host.k, ", alpha ", host.alpha,
                ", beta ", host.beta, ", layouts ", layouts.a, ", ", layouts.b, ", ", layouts.c);
  }
  void reset() const {
    if (host.is(Blas::Swap)) a.write(host.a);
    c.write(host.c);
  }
  void call(const Exec& exec = Exec()) const {
    call_blas<T>(exec, host, operand_of<T>(a.view()), operand_of<T>(b.view()),
                 operand_of<T>(c.view()));
  }
  [[nodiscard]] HostMatrix<T> result() const {
    reset();
    call();
    return c.read();
  }
};

/// The case, with NaN wherever it is not to be read, must pass the oracle on every path.
template <class T>
void expect_correct(const BlasCase<T>& clean, Layouts layouts = {}) {
  const DeviceCase<T> device(clean.poisoned(), layouts);
  const BlasCase<T>& p = device.host;
  HostMatrix<T> judged;
  on_every_path([&] {
    HostMatrix<T> result = device.result();
    if (same_bits(result.values, judged.values)) return;
    EXPECT_EQ(oracle::fault_of(p, result), "") << device.name();
    judged = std::move(result);
  });
  EXPECT_TRUE(same_bits(device.a.read().values, (p.is(Blas::Swap) ? p.c : p.a).values))
      << device.name();
  EXPECT_TRUE(same_bits(device.b.read().values, p.b.values)) << device.name();
}

/// Every mixture of column-major and row-major that makes a difference to the routine.
inline std::vector<Layouts> mixed_orders(const BlasProblem& variant) {
  const auto orders = [&](int operand) {
    const bool is_matrix = std::isupper(signature_of(variant).operands[operand]) != 0;
    return is_matrix ? std::vector{Layout::Column, Layout::Row} : std::vector{Layout::Column};
  };
  std::vector<Layouts> mixtures;
  for (const Layout a : orders(0)) {
    for (const Layout b : orders(1)) {
      for (const Layout c : orders(2)) mixtures.push_back({a, b, c});
    }
  }
  return mixtures;
}

inline Layouts random_layouts(oracle::Random& random) {
  const auto any = [&] { return matrix_layouts.at(random.below(matrix_layouts.size())); };
  return {any(), any(), any()};
}

}  // namespace gabbro::test
