// ParIlu in Kokkos Kernels' solvers. This header needs Kokkos Kernels, so gabbro.hpp leaves it out.
// A KokkosSparse::CrsMatrix needs no adapter: it goes wherever a CsrMatrix goes.
#pragma once

#include <gabbro/blas1.hpp>
#include <gabbro/ilu.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_Preconditioner.hpp>

#include <memory>
#include <optional>
#include <sstream>
#include <utility>

namespace gabbro {

/// A ParIlu of the KokkosSparse::CrsMatrix A, as the Preconditioner that Kokkos Kernels' gmres
/// takes. It shares A's arrays, and works on the default instance of A's execution space.
template <class Crs>
class ParIluPreconditioner : public KokkosSparse::Experimental::Preconditioner<Crs> {
  using T = typename Crs::non_const_value_type;
  using Exec = typename Crs::execution_space;
  using Device = Kokkos::Device<Exec, typename Crs::memory_space>;

 public:
  /// Does no work: call `compute` before `apply`.
  explicit ParIluPreconditioner(Crs A, const IluOptions& ilu_options = {},
                                const FactorOptions& factor_options = {})
      : matrix_(std::move(A)), ilu_options_(ilu_options), factor_options_(factor_options) {}

  /// Analyses A's pattern, and drops any factors. Throws as ParIlu's constructor does.
  void initialize() override {
    if (ilu_) {
      ilu_->analyse(Exec(), matrix_);
    } else {
      ilu_ = std::make_unique<ParIlu<T, Exec>>(Exec(), matrix_, ilu_options_);
    }
    report_.reset();
    solution_ = impl::allocate_vector<T>(Exec(), "gabbro::ParIluPreconditioner", matrix_.numRows());
  }

  /// Factors the values that A has now, after `initialize` if that has not been called. A failure
  /// throws std::runtime_error, with the report's sentence.
  void compute() override {
    if (!isInitialized()) initialize();
    report_.reset();  // in case `factor` throws
    report_ = ilu_->factor(Exec(), matrix_, factor_options_);
    if (isComputed()) return;
    std::ostringstream message;
    message << "gabbro::ParIluPreconditioner::compute: " << *report_;
    throw std::runtime_error(message.str());
  }

  /// y = alpha (L U)^-1 x + beta y. With beta = 0, y is not read. y may be x. Does not wait. Throws
  /// std::logic_error unless the last `compute` succeeded, and std::invalid_argument on a wrong
  /// length or a mode other than "N".
  void apply(const Kokkos::View<const T*, Device>& x, const Kokkos::View<T*, Device>& y,
             const char mode[] = "N", T alpha = T(1), T beta = T(0)) const override {
    const char* const routine = "ParIluPreconditioner::apply";
    if (!isComputed()) {
      throw std::logic_error(std::string("gabbro::") + routine + ": it needs a successful compute");
    }
    if (mode[0] != 'N' && mode[0] != 'n') impl::reject(routine, "the only mode is \"N\"");
    impl::require_shape(routine, y.size() == x.size(), impl::Named{"y", impl::describe(y)},
                        impl::Named{"x", impl::describe(x)}, "they need the same length");
    const Exec exec;
    if (alpha == T(1) && beta == T(0)) return ilu_->apply(exec, x, y);
    ilu_->apply(exec, x, solution_);
    scal(exec, beta, y);
    axpy(exec, alpha, solution_, y);
  }

  /// The options are the constructor's.
  void setParameters() override {}
  [[nodiscard]] bool isInitialized() const override { return ilu_ != nullptr; }
  [[nodiscard]] bool isComputed() const override {
    return report_ && report_->status == IluStatus::Ok;
  }

  /// That of the last `compute` since `initialize`, unless ParIlu threw in it.
  [[nodiscard]] const std::optional<IluReport>& report() const { return report_; }

 private:
  Crs matrix_;
  IluOptions ilu_options_;
  FactorOptions factor_options_;
  std::unique_ptr<ParIlu<T, Exec>> ilu_;
  std::optional<IluReport> report_;
  impl::VectorOn<T, Exec> solution_;
};

}  // namespace gabbro
