// The operations of PCGABBRO.
#include <gabbro/petsc.h>

#include "errors.hpp"
#include "kokkos_runtime.hpp"
#include "settings.hpp"
#include "staged_ilu.hpp"
#include "stored_entries.hpp"

#include <gabbro/impl/sparse/csr/allocate.hpp>

#include <petsc/private/pcimpl.h>

#include <set>
#include <sstream>
#include <utility>

namespace gabbro::petsc {
namespace {

using Scalar = std::conditional_t<PetscDefined(USE_COMPLEX), Kokkos::complex<PetscReal>, PetscReal>;

struct Context {
  Settings settings;
  std::optional<StagedIlu<Scalar, PetscInt>> ilu;
  std::optional<IluReport> report;  // of the last set-up, unless that ended in an exception
  std::string shortage;             // the exception's message, if that was for lack of memory
  int factorizations = 0;

  /// How the last set-up went.
  [[nodiscard]] std::string sentence() const {
    if (report) return (std::ostringstream() << *report).str();
    return shortage.empty() ? "" : "ParILU ran out of memory: " + shortage;
  }

  void reset() {
    ilu.reset();
    report.reset();
    shortage.clear();
    factorizations = 0;
  }
};

Context& context_of(PC pc) { return *static_cast<Context*>(pc->data); }

// A program may finalize Kokkos before it destroys its solvers, so their Views go with Kokkos.
// Never destroyed: that may be in a static destructor.
std::set<Context*>& contexts_with_views() {
  static auto* const contexts = [] {
    Kokkos::push_finalize_hook([] {
      for (Context* context : std::exchange(contexts_with_views(), {})) context->reset();
    });
    return new std::set<Context*>;
  }();
  return *contexts;
}

/// Leaves no report if memory runs out.
PetscErrorCode factor(Context& context, Mat aij) {
  PetscFunctionBegin;
  PetscInt n = 0;
  const PetscInt* row_map = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  PetscBool done = PETSC_FALSE;
  PetscCall(MatGetRowIJ(aij, 0, PETSC_FALSE, PETSC_FALSE, &n, &row_map, &columns, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "The matrix does not give PCGABBRO its rows");
  PetscCall(MatSeqAIJGetArrayRead(aij, &values));
  const PetscErrorCode outcome = guarded([&] {
    try {
      contexts_with_views().insert(&context);
      if (!context.ilu) context.ilu.emplace();
      context.report = context.ilu->factor(
          {row_map, row_map + n + 1}, {columns, columns + row_map[n]},
          reinterpret_cast<const Scalar*>(values), context.settings.ilu, context.settings.factor);
      ++context.factorizations;
    } catch (const std::exception& error) {
      if (!impl::is_out_of_memory(error)) throw;
      context.shortage = error.what();
    }
  });
  PetscCall(MatSeqAIJRestoreArrayRead(aij, &values));
  PetscCall(MatRestoreRowIJ(aij, 0, PETSC_FALSE, PETSC_FALSE, &n, &row_map, &columns, &done));
  PetscCall(outcome);
  PetscFunctionReturn(success);
}

/// Tells PETSc how the factorization went: by a reason, or by an error if the user asked for that.
PetscErrorCode report_outcome(PC pc) {
  PetscFunctionBegin;
  const std::optional<IluReport>& report = context_of(pc).report;
  std::string sentence;
  PetscErrorCode error = PETSC_ERR_MEM;
  pc->failedreason = PC_FACTOR_OUTMEMORY;
  PetscCall(guarded([&] { sentence = context_of(pc).sentence(); }));
  if (report) {
    const bool zero_pivot = report->status == IluStatus::ZeroPivot;
    error = zero_pivot ? PETSC_ERR_MAT_LU_ZRPVT : PETSC_ERR_NOT_CONVERGED;
    pc->failedreason = zero_pivot ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_FACTOR_OTHER;
    if (report->status == IluStatus::Ok) pc->failedreason = PC_NOERROR;
  }
  PetscCall(PetscInfo(pc, "%s\n", sentence.c_str()));
  PetscCheck(pc->failedreason == PC_NOERROR || !pc->erroriffailure, PETSC_COMM_SELF, error, "%s",
             sentence.c_str());
  PetscFunctionReturn(success);
}

PetscErrorCode set_up(PC pc) {
  PetscFunctionBegin;
  auto* const matrix = reinterpret_cast<PetscObject>(pc->pmat);
  int ranks = 0;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm(matrix), &ranks));
  PetscCheck(
      ranks == 1, PetscObjectComm(matrix), PETSC_ERR_SUP,
      "PCGABBRO works within one rank: use -pc_type bjacobi or asm, with -sub_pc_type gabbro");
  PetscInt rows = 0;
  PetscInt cols = 0;
  PetscCall(MatGetSize(pc->pmat, &rows, &cols));
  PetscCheck(rows == cols, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ, "PCGABBRO needs a square matrix");
  PetscCall(require_kokkos());

  Context& context = context_of(pc);
  context.report.reset();
  context.shortage.clear();
  pc->failedreason = PC_FACTOR_OTHER;  // for a program that goes on after an error
  PetscBool is_aij = PETSC_FALSE;
  PetscCall(PetscObjectBaseTypeCompare(matrix, MATSEQAIJ, &is_aij));
  Mat converted = nullptr;
  if (!is_aij) {
    PetscCall(require_stored_entries(pc->pmat));
    PetscCall(MatConvert(pc->pmat, MATSEQAIJ, MAT_INITIAL_MATRIX, &converted));
  }
  const PetscErrorCode outcome = factor(context, is_aij ? pc->pmat : converted);
  PetscCall(MatDestroy(&converted));
  PetscCall(outcome);
  PetscCall(report_outcome(pc));
  PetscFunctionReturn(success);
}

PetscErrorCode apply(PC pc, Vec b, Vec x) {
  PetscFunctionBegin;
  PetscCall(require_kokkos());
  const Context& context = context_of(pc);
  PetscInt n = 0;
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(VecGetArrayRead(b, &from));
  PetscCall(VecGetArrayWrite(x, &to));
  const PetscErrorCode outcome = guarded([&] {
    if (context.report && context.report->status == IluStatus::Ok) {
      context.ilu->apply(reinterpret_cast<const Scalar*>(from), reinterpret_cast<Scalar*>(to));
    } else {  // as with PETSc's own factors, the next norm takes the failure to every rank
      std::fill_n(to, n, std::numeric_limits<PetscReal>::infinity());
    }
  });
  PetscCall(VecRestoreArrayWrite(x, &to));
  PetscCall(VecRestoreArrayRead(b, &from));
  PetscCall(outcome);
  PetscFunctionReturn(success);
}

template <class Items>
PetscErrorCode set_from_options(PC pc, Items PetscOptionsObject) {
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Gabbro options");
  PetscErrorCode outcome = success;
  PetscCall(guarded([&] {
    context_of(pc).settings.for_each([&](const std::string& name, auto& field, const char* help) {
      if (outcome != success) return;
      outcome = read_option(PetscOptionsObject, "-pc_gabbro_" + name, field, help);
    });
  }));
  PetscCall(outcome);
  PetscOptionsHeadEnd();
  PetscFunctionReturn(success);
}

void describe(std::ostream& out, const Context& context) {
  out << "Gabbro " GABBRO_VERSION ", ParILU on " << Kokkos::DefaultExecutionSpace::name() << '\n'
      << context.settings;
  if (!context.ilu) return;
  out << "analyses=" << context.ilu->analyses() << ", factorizations=" << context.factorizations
      << ", bytes=" << context.ilu->bytes() << '\n';
  out << context.sentence();
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  PetscFunctionBegin;
  PetscBool is_text = PETSC_FALSE;
  PetscCall(
      PetscObjectTypeCompare(reinterpret_cast<PetscObject>(viewer), PETSCVIEWERASCII, &is_text));
  PetscErrorCode outcome = success;
  PetscCall(guarded([&] {
    std::stringstream text;
    if (is_text) describe(text, context_of(pc));
    for (std::string line; outcome == success && std::getline(text, line);) {
      outcome = PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str());
    }
  }));
  PetscCall(outcome);
  PetscFunctionReturn(success);
}

PetscErrorCode reset(PC pc) {
  Context& context = context_of(pc);
  if (context.ilu) contexts_with_views().erase(&context);
  context.reset();
  return success;
}

PetscErrorCode destroy(PC pc) {
  PetscFunctionBegin;
  PetscCall(reset(pc));
  delete static_cast<Context*>(std::exchange(pc->data, nullptr));
  PetscFunctionReturn(success);
}

PetscErrorCode create(PC pc) {
  PetscFunctionBegin;
  PetscCall(guarded([&] { pc->data = new Context; }));
  pc->ops->setup = set_up;
  pc->ops->apply = apply;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = view;
  pc->ops->reset = reset;
  pc->ops->destroy = destroy;
  PetscFunctionReturn(success);
}

}  // namespace
}  // namespace gabbro::petsc

// NOLINTBEGIN(readability-identifier-naming): PETSc's names
PetscErrorCode PCGabbroRegister() {
  PetscFunctionBegin;
  PetscCall(gabbro::petsc::require_one_kokkos());
  PetscCall(PCRegister(PCGABBRO, gabbro::petsc::create));
  PetscFunctionReturn(gabbro::petsc::success);
}

/// What -dll_append calls in a library of this name.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_gabbro_petsc() { return PCGabbroRegister(); }
// NOLINTEND(readability-identifier-naming)
