#include "peers.hpp"

#include <oracles/kokkos_kernels.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosSparse_gmres.hpp>
#include <KokkosSparse_sptrsv.hpp>

namespace gabbro::bench {
namespace {

namespace kk = kokkos_kernels;

using KkMatrix = kk::Crs<double, int>;
using KkHandle = kk::Handle<double, int>;
using KkVector = Kokkos::View<double*, kk::Device>;
using KkConstVector = Kokkos::View<const double*, kk::Device>;

/// sptrsv, with a team for each row on a GPU and a thread for each on a CPU.
class TriangularSolve {
 public:
  void analyse(const KkMatrix& triangle, bool lower) {
    using Algorithm = KokkosSparse::Experimental::SPTRSVAlgorithm;
    triangle_ = triangle;
    handle_.create_sptrsv_handle(on_gpu ? Algorithm::SEQLVLSCHD_TP1 : Algorithm::SEQLVLSCHD_RP,
                                 triangle.numRows(), lower);
    kk::sparse::sptrsv_symbolic(&handle_, triangle.graph.row_map, triangle.graph.entries);
  }

  void operator()(const KkConstVector& b, const KkVector& x) const {
    if (!on_gpu) Kokkos::deep_copy(x, 0.0);  // that algorithm sums into x
    kk::sparse::sptrsv_solve(&handle_, triangle_.graph.row_map, triangle_.graph.entries,
                             triangle_.values, b, x);
  }

 private:
  KkMatrix triangle_;
  mutable KkHandle handle_;
};

/// Kokkos Kernels' own LUPrec would analyse both triangles again at each application.
class SpilukPreconditioner : public KokkosSparse::Experimental::Preconditioner<KkMatrix> {
 public:
  explicit SpilukPreconditioner(const Sparse<double>& a)
      : ilu_(kokkos_kernels_ilu(a, 0, a.entries.size())),
        half_("half", a.rows),
        whole_("whole", a.rows) {}

  void forget_analysis() const { ilu_.forget_analysis(); }
  void initialize() override { ilu_.symbolic(); }
  void compute() override {
    ilu_.numeric();
    lower_.analyse(kk::as_crs(ilu_.lower()), true);
    upper_.analyse(kk::as_crs(ilu_.upper()), false);
  }

  void apply(const KkConstVector& b, const KkVector& x, const char* /*mode*/, double alpha,
             double beta) const override {
    lower_(b, half_);
    const bool plain = alpha == 1 && beta == 0;
    upper_(half_, plain ? x : whole_);
    if (!plain) KokkosBlas::axpby(alpha, whole_, beta, x);
  }

  void setParameters() override {}
  [[nodiscard]] bool isInitialized() const override { return true; }
  [[nodiscard]] bool isComputed() const override { return true; }

 private:
  KokkosKernelsIlu ilu_;
  TriangularSolve lower_;
  TriangularSolve upper_;
  KkVector half_;
  KkVector whole_;
};

SolveReport run_their_gmres(KkMatrix a, KkVector b, KkVector x, SpilukPreconditioner& m,
                            const SolveOptions& options) {
  using Gmres = KkHandle::GMRESHandleType;
  KkHandle handle;
  handle.create_gmres_handle(options.restart, options.tolerance,
                             (options.max_iterations - 1) / options.restart);
  Gmres& gmres = *handle.get_gmres_handle();
  KokkosSparse::Experimental::gmres(&handle, a, b, x, &m);
  const bool converged = gmres.get_conv_flag_val() == Gmres::Conv;
  return {converged ? SolveStatus::Converged : SolveStatus::IterationLimit, gmres.get_num_iters(),
          gmres.get_end_rel_res()};
}

}  // namespace

KokkosKernelsSolver kokkos_kernels_solver(const Sparse<double>& a,
                                          const Kokkos::View<double*, Exec>& b,
                                          const Kokkos::View<double*, Exec>& x) {
  const KkMatrix crs = kk::as_crs(a);
  const auto m = std::make_shared<SpilukPreconditioner>(a);
  const auto set_up = [=] {
    m->initialize();
    m->compute();
  };
  return {[=] { m->forget_analysis(); }, set_up,
          [=](const SolveOptions& options) { return run_their_gmres(crs, b, x, *m, options); }};
}

}  // namespace gabbro::bench
