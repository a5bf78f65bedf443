#include <gabbro/impl/sparse/solver/solver.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/sparse/solver/escalation.hpp>

namespace gabbro::impl {

template <class Exec, class T>
StagedSolver<Exec, T>::StagedSolver()
    : preconditioner_(std::make_unique<solver::Preconditioner<Exec, T>>()) {}

template <class Exec, class T>
StagedSolver<Exec, T>::StagedSolver(StagedSolver&&) noexcept = default;
template <class Exec, class T>
StagedSolver<Exec, T>& StagedSolver<Exec, T>::operator=(StagedSolver&&) noexcept = default;
template <class Exec, class T>
StagedSolver<Exec, T>::~StagedSolver() = default;

template <class Exec, class T>
solver::Preconditioner<Exec, T>& StagedSolver<Exec, T>::preconditioner() const {
  if (!preconditioner_) throw std::logic_error("gabbro::Solver: this object was moved from");
  return *preconditioner_;
}

template <class Exec, class T>
void StagedSolver<Exec, T>::update(const Csr<T>& a) {
  preconditioner().update(a);
}

template <class Exec, class T>
SolveReport StagedSolver<Exec, T>::solve(const Exec& exec, Vector<const T> b, Vector<T> x,
                                         const SolveOptions& options) {
  check_system("solve", preconditioner().matrix(), b, x, options);
  const Region region("solve", "portable");
  return solver::Escalation<Exec, T>(exec, preconditioner(), b, x, options).solve();
}

#define GABBRO_INSTANTIATE(Exec, T) template class StagedSolver<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
