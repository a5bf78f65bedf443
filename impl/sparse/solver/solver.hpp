#pragma once

#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/solve_options.hpp>

#include <memory>

namespace gabbro::impl {

namespace solver {
template <class Exec, class T>
class Preconditioner;
}  // namespace solver

/// The compiled part of Solver.
template <class Exec, class T>
class StagedSolver {
 public:
  StagedSolver();
  StagedSolver(StagedSolver&&) noexcept;
  StagedSolver& operator=(StagedSolver&&) noexcept;
  ~StagedSolver();

  void update(const Csr<T>& a);
  SolveReport solve(const Exec& exec, Vector<const T> b, Vector<T> x, const SolveOptions& options);

 private:
  [[nodiscard]] solver::Preconditioner<Exec, T>& preconditioner() const;

  std::unique_ptr<solver::Preconditioner<Exec, T>> preconditioner_;
};

}  // namespace gabbro::impl
