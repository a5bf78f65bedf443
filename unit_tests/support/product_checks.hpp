// Running a batch of products or rank-k updates, uniform or ragged, and holding it to BLAS.
#pragma once

#include <gabbro/batched.hpp>
#include <oracles/dense_oracle.hpp>
#include <support/blas_checks.hpp>
#include <support/device_ragged.hpp>

namespace gabbro::test {

inline constexpr BlasProblem plain_gemm{.routine = Blas::Gemm};
inline constexpr BlasProblem plain_syrk{.routine = Blas::Syrk};
inline constexpr BlasProblem plain_syr2k{.routine = Blas::Syr2k};
inline constexpr BlasProblem transposed_her2k{
    .routine = Blas::Syr2k, .hermitian = true, .uplo = Uplo::Upper, .op = Op::ConjTrans};

inline constexpr Index workspace_limit = 256'000'000;

/// Every routine with every choice of flags, but for those that real scalars make equal.
template <class T>
std::vector<BlasProblem> product_variants(const Routines& list = {Blas::Gemm, Blas::Syrk,
                                                                  Blas::Syr2k}) {
  std::vector<BlasProblem> variants = variants_of<T>(list);
  std::erase_if(variants, [](const BlasProblem& p) {
    return !is_complex<T> && (p.hermitian || p.op == Op::ConjTrans || p.op_b == Op::ConjTrans);
  });
  return variants;
}

/// All of them on a GPU. A CPU has less time, and takes another quarter on each turn.
template <class T>
std::vector<BlasProblem> variants_on_turn(std::size_t turn) {
  const std::vector<BlasProblem> all = product_variants<T>();
  std::vector<BlasProblem> chosen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (on_gpu || (i + i / 4) % 4 == turn % 4) chosen.push_back(all[i]);
  }
  return chosen;
}

/// C is n x n, but gemm's is n x `cols`.
struct Sizes {
  int count;
  int n;
  int k;
  int cols = n;
};

/// A routine that wants a real one takes the real part.
struct Factors {
  std::complex<double> alpha = oracle::rank_2k_alpha<std::complex<double>>();
  std::complex<double> beta = oracle::rank_2k_beta;
};

/// The arguments of one call, with random members.
template <class T>
struct ProductBatch {
  BlasCase<T> model;  ///< has the flags and factors, and no entries
  BlasProblem shape;  ///< of every member, if they have one
  std::vector<BlasCase<T>> members;

  ProductBatch(const BlasProblem& variant, const std::vector<Dimensions>& shapes,
               Factors factors = {})
      : model(variant, {0}, scalar<Host<T>>(factors.alpha.real(), factors.alpha.imag()),
              scalar<Host<T>>(factors.beta.real(), factors.beta.imag())),
        shape(model) {
    for (const Dimensions& dimensions : shapes) {
      members.emplace_back(variant, dimensions, model.alpha, model.beta, members.size());
    }
  }

  ProductBatch(const BlasProblem& variant, Sizes sizes, Factors factors = {})
      : ProductBatch(variant, std::vector<Dimensions>(sizes.count, {sizes.n, sizes.cols, sizes.k}),
                     factors) {
    shape = oracle::sized(variant, {sizes.n, sizes.cols, sizes.k});
  }

  [[nodiscard]] ProductBatch poisoned() const {
    ProductBatch batch = *this;
    for (BlasCase<T>& member : batch.members) member = member.poisoned();
    return batch;
  }

  [[nodiscard]] std::string routine() const { return "batched::" + signature_of(model).name; }
  [[nodiscard]] std::string name() const {
    return text(model, ", ", members.size(), " members, m ", shape.m, ", n ", shape.n, ", k ",
                shape.k, ", alpha ", model.alpha, ", beta ", model.beta);
  }

  /// Calls Gabbro with these flags and factors, on any Views or on Ragged batches.
  template <class ABatch, class BBatch, class CBatch>
  void call(const Exec& exec, const ABatch& A, const BBatch& B, const CBatch& C) const {
    const BlasCase<T>& p = model;
    if (p.is(Blas::Gemm)) return batched::gemm(exec, p.op, p.op_b, p.alpha, A, B, p.beta, C);
    if (p.is(Blas::Syrk)) {
      if (!p.hermitian) return batched::syrk(exec, p.uplo, p.op, p.alpha, A, p.beta, C);
      return batched::herk(exec, p.uplo, p.op, std::real(p.alpha), A, std::real(p.beta), C);
    }
    if (!p.hermitian) return batched::syr2k(exec, p.uplo, p.op, p.alpha, A, B, p.beta, C);
    batched::her2k(exec, p.uplo, p.op, p.alpha, A, B, std::real(p.beta), C);
  }
};

/// DeviceRagged's counterpart for members of one shape.
template <class T>
class DeviceUniform {
 public:
  DeviceUniform(const HostMatrices<T>& members, oracle::Extents extents, Layout layout)
      : device_(HostBatch<T>::joined(members, extents.rows, extents.cols), layout),
        extents_(extents) {}

  [[nodiscard]] StridedView<T***> batch() const { return device_.view(); }
  void write(const HostMatrices<T>& members) const {
    device_.write(HostBatch<T>::joined(members, extents_.rows, extents_.cols));
  }
  [[nodiscard]] HostMatrices<T> read() const { return device_.read().split(); }

 private:
  DeviceBatch<T> device_;
  oracle::Extents extents_;
};

/// A batch and its operands on the device.
template <class T, class Storage>
struct DeviceProducts {
  ProductBatch<T> host;
  std::string places;
  Storage a;
  Storage b;
  Storage c;

  [[nodiscard]] std::string name() const { return host.name() + ", " + places; }
  void reset() const { c.write(parts(host.members, &BlasCase<T>::c)); }
  void call(const Exec& exec = Exec()) const { host.call(exec, a.batch(), b.batch(), c.batch()); }
  [[nodiscard]] HostMatrices<T> result() const {
    reset();
    call();
    return c.read();
  }
};

template <class T>
DeviceProducts<T, DeviceUniform<T>> on_device(const ProductBatch<T>& batch, Layouts layouts = {}) {
  return {batch,
          text("layouts ", layouts.a, ", ", layouts.b, ", ", layouts.c),
          {parts(batch.members, &BlasCase<T>::a), batch.shape.a_extents(), layouts.a},
          {parts(batch.members, &BlasCase<T>::b), batch.shape.b_extents(), layouts.b},
          {parts(batch.members, &BlasCase<T>::c), batch.shape.c_extents(), layouts.c}};
}

template <class T>
DeviceProducts<T, DeviceRagged<T>> on_device(const ProductBatch<T>& batch, Placing of_a,
                                             Placing of_b, Placing of_c) {
  return {batch,
          text("ragged ", of_a, ", ", of_b, ", ", of_c),
          {parts(batch.members, &BlasCase<T>::a), of_a},
          {parts(batch.members, &BlasCase<T>::b), of_b},
          {parts(batch.members, &BlasCase<T>::c), of_c}};
}

template <class Matrix>
bool same_members(const std::vector<Matrix>& x, const std::vector<Matrix>& y) {
  return std::equal(x.begin(), x.end(), y.begin(), y.end(),
                    [](const Matrix& a, const Matrix& b) { return same_bits(a.values, b.values); });
}

/// What is wrong with the first bad member of what the poisoned batch gave, or an empty string.
template <class T>
std::string fault_of(const ProductBatch<T>& clean, const HostMatrices<T>& results) {
  for (std::size_t i = 0; i < clean.members.size(); ++i) {
    const std::string fault = oracle::fault_of_member(clean.members[i], results.at(i));
    if (!fault.empty()) return text("member ", i, ": ", fault);
  }
  return "";
}

/// The batch, with NaN wherever it is not to be read, must give what BLAS does on every path.
template <class T, class Storage>
void expect_like_blas(const ProductBatch<T>& clean, const DeviceProducts<T, Storage>& poisoned) {
  HostMatrices<T> judged;
  on_every_path([&] {
    HostMatrices<T> results = poisoned.result();
    if (same_members(results, judged)) return;
    EXPECT_EQ(fault_of(clean, results), "") << poisoned.name();
    judged = std::move(results);
  });
  EXPECT_TRUE(same_members(poisoned.a.read(), parts(poisoned.host.members, &BlasCase<T>::a)))
      << poisoned.name();
  EXPECT_TRUE(same_members(poisoned.b.read(), parts(poisoned.host.members, &BlasCase<T>::b)))
      << poisoned.name();
}

template <class T>
void expect_like_blas(const BlasProblem& variant, Sizes sizes, Layouts layouts = {},
                      Factors factors = {}) {
  const ProductBatch<T> clean(variant, sizes, factors);
  expect_like_blas(clean, on_device(clean.poisoned(), layouts));
}

}  // namespace gabbro::test
