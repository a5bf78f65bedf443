// ParIlu across MPI ranks, for Trilinos's solvers. This header needs Tpetra, so gabbro.hpp leaves
// it out: link Gabbro::tpetra.
#pragma once

#include <gabbro/ilu.hpp>
#include <gabbro/impl/sparse/csr/own_block.hpp>
#include <gabbro/impl/sparse/ilu/settings.hpp>

#include <Teuchos_CommHelpers.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include <optional>
#include <sstream>
#include <utility>

namespace gabbro {

/// Block Jacobi, with a ParIlu of each rank's own rows and columns. It works on Tpetra's device
/// Views, in the default instance of the Node's execution space. A rank may have no rows.
template <class Scalar = Tpetra::Details::DefaultTypes::scalar_type,
          class LO = Tpetra::Details::DefaultTypes::local_ordinal_type,
          class GO = Tpetra::Details::DefaultTypes::global_ordinal_type,
          class Node = Tpetra::Details::DefaultTypes::node_type>
class TpetraParIlu : public Tpetra::Operator<Scalar, LO, GO, Node> {
  using Crs = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;
  using Map = Tpetra::Map<LO, GO, Node>;
  using Vectors = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  using T = typename Crs::impl_scalar_type;
  using Exec = typename Node::execution_space;

 public:
  // NOLINTBEGIN(readability-identifier-naming): Ifpack2's names
  /// Shares A, and does no work: call `compute` before `apply`.
  explicit TpetraParIlu(Teuchos::RCP<const Crs> A, const Teuchos::ParameterList& parameters = {})
      : matrix_(std::move(A)) {
    if (matrix_.is_null()) impl::reject("TpetraParIlu", "A is null");
    setParameters(parameters);
  }

  /// Sets the fields of IluOptions and FactorOptions that the list names, and drops any factors. An
  /// unknown name or a wrong type throws, and changes nothing.
  void setParameters(const Teuchos::ParameterList& parameters) {
    Teuchos::ParameterList valid("gabbro::TpetraParIlu");
    impl::IluSettings next = settings_;
    next.for_each([&]<class Field>(const char* name, Field& field, const char* help) {
      // A list has no portable type for a number of bytes.
      using Listed = std::conditional_t<std::is_same_v<Field, std::size_t>, double, Field>;
      valid.set(name, static_cast<Listed>(field), help);
      if (!parameters.isType<Listed>(name)) return;
      const auto value = parameters.get<Listed>(name);
      if constexpr (!std::is_same_v<Listed, Field>) {
        if (!(value >= 0 && value < 0x1p63))
          impl::reject("TpetraParIlu", std::string(name) + " is no number of bytes");
      }
      field = static_cast<Field>(value);
    });
    parameters.validateParameters(valid);
    if (next.ilu != settings_.ilu) ilu_.reset();
    settings_ = next;
    computed_ = false;
  }

  /// Analyses A's pattern, and drops any factors. All ranks call it, and fail together.
  void initialize() {
    ilu_.reset();
    computed_ = false;
    require_complete("initialize");
    const Map& rows = *matrix_->getRowMap();
    if (!rows.isSameAs(*getDomainMap()) || !rows.isSameAs(*getRangeMap())) {
      impl::reject("TpetraParIlu::initialize", "A's row, domain and range Maps must be the same");
    }
    std::optional<ParIlu<T, Exec>> ilu;
    on_every_rank("initialize", [&] { ilu.emplace(Exec(), own_block(), settings_.ilu); });
    ilu_ = std::move(ilu);
  }

  /// Factors the values that A has now, after `initialize` if that is needed. All ranks call it. If
  /// any fails, all throw std::runtime_error, with the number and the report of the first that did.
  void compute() {
    computed_ = false;
    report_.reset();
    require_complete("compute");
    if (!ilu_) initialize();
    on_every_rank("compute", [&] {
      report_ = ilu_->factor(Exec(), own_block(), settings_.factor);
      if (report_->status == IluStatus::Ok) return;
      std::ostringstream message;
      message << *report_;
      throw std::runtime_error(message.str());
    });
    computed_ = true;
  }

  /// Y = alpha (L U)^-1 X + beta Y, with no communication. Y may be X. Unless alpha is 1 and beta
  /// 0, the solution passes through vectors of its own.
  void apply(const Vectors& X, Vectors& Y, Teuchos::ETransp mode = Teuchos::NO_TRANS,
             Scalar alpha = Scalar(1), Scalar beta = Scalar(0)) const override {
    const char* const routine = "TpetraParIlu::apply";
    if (!computed_)
      throw std::logic_error(std::string("gabbro::") + routine + ": it needs a successful compute");
    if (mode != Teuchos::NO_TRANS) impl::reject(routine, "the only mode is NO_TRANS");
    if (X.getNumVectors() != Y.getNumVectors())
      impl::reject(routine, "X and Y need as many vectors");
    if (alpha == Scalar(0)) return beta == Scalar(0) ? Y.putScalar(beta) : Y.scale(beta);
    if (alpha == Scalar(1) && beta == Scalar(0)) return solve(X, Y);
    if (solution_.getNumVectors() != X.getNumVectors() || solution_.getMap() != Y.getMap())
      solution_ = Vectors(Y.getMap(), X.getNumVectors(), false);
    solve(X, solution_);
    Y.update(alpha, solution_, beta);
  }

  [[nodiscard]] Teuchos::RCP<const Map> getDomainMap() const override {
    return matrix_->getDomainMap();
  }
  [[nodiscard]] Teuchos::RCP<const Map> getRangeMap() const override {
    return matrix_->getRangeMap();
  }
  [[nodiscard]] bool isInitialized() const { return ilu_.has_value(); }
  [[nodiscard]] bool isComputed() const { return computed_; }

  /// This rank's, from the last `compute`, unless ParIlu threw in it. Its rows are local ones.
  [[nodiscard]] const std::optional<IluReport>& report() const { return report_; }

  // NOLINTEND(readability-identifier-naming)

 private:
  void require_complete(const std::string& call) const {
    if (!matrix_->isFillComplete())
      impl::reject(("TpetraParIlu::" + call).c_str(), "A needs fillComplete");
  }

  [[nodiscard]] auto own_block() const {
    return impl::own_block<T>(Exec(), matrix_->getLocalMatrixDevice(),
                              matrix_->getRowMap()->getLocalMap(),
                              matrix_->getColMap()->getLocalMap());
  }

  void solve(const Vectors& X, Vectors& Y) const {
    if (X.isConstantStride() && Y.isConstantStride()) {
      const auto x = X.getLocalViewDevice(Tpetra::Access::ReadOnly);
      return ilu_->apply(Exec(), x, Y.getLocalViewDevice(Tpetra::Access::OverwriteAll));
    }
    for (std::size_t j = 0; j < X.getNumVectors(); ++j)
      solve(*X.getVector(j), *Y.getVectorNonConst(j));
  }

  /// A rank that threw alone would leave the others waiting in their next collective call.
  template <class Work>
  void on_every_rank(const std::string& call, const Work& work) const {
    const auto comm = matrix_->getComm();
    std::optional<std::string> cause;
    try {
      work();
    } catch (const std::exception& error) {
      cause = error.what();
    }
    int first = 0;
    Teuchos::reduceAll(*comm, Teuchos::REDUCE_MIN, cause ? comm->getRank() : comm->getSize(),
                       Teuchos::outArg(first));
    if (first == comm->getSize()) return;
    std::string text = cause.value_or("");
    auto length = static_cast<int>(text.size());
    Teuchos::broadcast(*comm, first, &length);
    text.resize(length);
    Teuchos::broadcast(*comm, first, length, text.data());
    throw std::runtime_error("gabbro::TpetraParIlu::" + call + ": on rank " +
                             std::to_string(first) + ": " + text);
  }

  Teuchos::RCP<const Crs> matrix_;
  impl::IluSettings settings_;
  std::optional<ParIlu<T, Exec>> ilu_;
  std::optional<IluReport> report_;
  bool computed_ = false;
  mutable Vectors solution_;
};

}  // namespace gabbro
