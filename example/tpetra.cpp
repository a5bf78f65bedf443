// gabbro-tpetra [POINTS]: a 3D Laplacian of so many points a side, across MPI ranks, by Belos's
// GMRES. It is preconditioned by TpetraParIlu and then, to compare, by Ifpack2's RILUK.
#include <gabbro/tpetra.hpp>

#include <BelosLinearProblem.hpp>
#include <BelosPseudoBlockGmresSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Ifpack2_RILUK.hpp>
#include <Tpetra_Core.hpp>

#include <iostream>

namespace {

using Matrix = Tpetra::CrsMatrix<double>;
using Vectors = Tpetra::MultiVector<double>;
using Operator = Tpetra::Operator<double>;
using Global = Matrix::global_ordinal_type;

Teuchos::RCP<Matrix> laplacian(Global side) {
  const auto map = Teuchos::rcp(new Tpetra::Map<>(side * side * side, 0, Tpetra::getDefaultComm()));
  auto A = Teuchos::rcp(new Matrix(map, 7));
  for (const Global row : map->getLocalElementList()) {
    const auto insert = [&](Global column, double value) {
      A->insertGlobalValues(row, 1, &value, &column);
    };
    insert(row, 6);
    for (const Global step : {Global{1}, side, side * side}) {
      if (row / step % side > 0) insert(row - step, -1);
      if (row / step % side < side - 1) insert(row + step, -1);
    }
  }
  A->fillComplete();
  return A;
}

template <class Preconditioner>
bool solve_with(const char* name, const Teuchos::RCP<Preconditioner>& preconditioner,
                const Teuchos::RCP<Matrix>& A, const Vectors& exact) {
  const auto b = Teuchos::rcp(new Vectors(A->getRangeMap(), 1));
  const auto x = Teuchos::rcp(new Vectors(A->getDomainMap(), 1));
  A->apply(exact, *b);

  const Kokkos::Timer timer;
  preconditioner->initialize();
  preconditioner->compute();
  const double set_up = timer.seconds();

  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(A, x, b));
  problem->setRightPrec(preconditioner);
  problem->setProblem();
  const auto parameters = Teuchos::parameterList();
  parameters->set("Convergence Tolerance", 1e-8).set("Num Blocks", 30);
  Belos::PseudoBlockGmresSolMgr<double, Vectors, Operator> gmres(problem, parameters);
  const bool converged = gmres.solve() == Belos::Converged;
  const double seconds = timer.seconds();

  x->update(-1, exact, 1);
  const double error = x->getVector(0)->norm2() / exact.getVector(0)->norm2();
  if (A->getComm()->getRank() == 0) {
    std::cout << name << " on " << A->getComm()->getSize() << " ranks: " << gmres.getNumIters()
              << " iterations, set-up " << set_up << " s, in all " << seconds << " s, error "
              << error << '\n';
  }
  return converged && error < 1e-5;
}

}  // namespace

int main(int argc, char** argv) try {
  const Tpetra::ScopeGuard guard(&argc, &argv);
  const auto A = laplacian(argc > 1 ? std::stoi(argv[1]) : 48);
  Vectors exact(A->getDomainMap(), 1);
  exact.randomize();

  const bool by_gabbro =
      solve_with("TpetraParIlu", Teuchos::rcp(new gabbro::TpetraParIlu<double>(A)), A, exact);
  const bool by_ifpack = solve_with(
      "Ifpack2's RILUK", Teuchos::rcp(new Ifpack2::RILUK<Tpetra::RowMatrix<double>>(A.getConst())),
      A, exact);
  return by_gabbro && by_ifpack ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-tpetra: " << error.what() << '\n';
  return 1;
}
