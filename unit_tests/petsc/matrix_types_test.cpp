// Which types of matrix PCGABBRO takes. Each rank works alone.
#include "system.hpp"

#include <array>
#include <vector>

namespace gabbro::test {
namespace {

constexpr PetscInt matrix_order = 6;
int shell_products = 0;

PetscErrorCode multiply_by_identity(Mat /*shell*/, Vec x, Vec y) {
  ++shell_products;
  return VecCopy(x, y);
}

/// Makes matrices, and destroys them at its end.
class Matrices {
 public:
  Matrices() { call(PetscOptionsClear(nullptr)); }
  ~Matrices() {
    for (Mat& matrix : made_) EXPECT_EQ(MatDestroy(&matrix), 0);
  }
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  /// Calls one of PETSc's constructors, which take their result last.
  template <class Create, class... Arguments>
  Mat make(Create create, Arguments... arguments) {
    call(create(arguments..., &made_.emplace_back()));
    return assembled(made_.back());
  }

  Mat identity(MatType type = MATSEQAIJ) {
    Mat diagonal = make(MatCreateConstantDiagonal, PETSC_COMM_SELF, matrix_order, matrix_order,
                        matrix_order, matrix_order, 1);
    return make(MatConvert, make(MatConvert, diagonal, MATSEQAIJ, MAT_INITIAL_MATRIX), type,
                MAT_INITIAL_MATRIX);
  }

  Mat shell() {
    Mat matrix = make(MatCreateShell, PETSC_COMM_SELF, matrix_order, matrix_order, matrix_order,
                      matrix_order, nullptr);
    for (const MatOperation operation : {MATOP_MULT, MATOP_MULT_TRANSPOSE}) {
      call(MatShellSetOperation(matrix, operation,
                                reinterpret_cast<void (*)()>(multiply_by_identity)));
    }
    return matrix;
  }

  Mat nest(Mat block) {
    const std::array<Mat, 4> blocks{identity(), nullptr, nullptr, block};
    return make(MatCreateNest, PETSC_COMM_SELF, 2, nullptr, 2, nullptr, blocks.data());
  }

  Mat subassembled(Mat local) {
    const std::array<PetscInt, matrix_order> rows{0, 1, 2, 3, 4, 5};
    ISLocalToGlobalMapping map = nullptr;
    call(ISLocalToGlobalMappingCreate(PETSC_COMM_SELF, 1, matrix_order, rows.data(),
                                      PETSC_COPY_VALUES, &map));
    call(MatCreateIS(PETSC_COMM_SELF, 1, matrix_order, matrix_order, matrix_order, matrix_order,
                     map, map, &made_.emplace_back()));
    call(ISLocalToGlobalMappingDestroy(&map));
    call(MatISSetLocalMat(made_.back(), local));
    return assembled(made_.back());
  }

 private:
  static Mat assembled(Mat matrix) {
    call(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    call(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    return matrix;
  }

  std::vector<Mat> made_;
};

/// Returns PETSc's error. Without one, the preconditioner must have been factored.
PetscErrorCode set_up_on(Mat amat, Mat pmat, PCType type = PCGABBRO) {
  PC pc = nullptr;
  PCFailedReason reason = PC_NOERROR;
  call(PCCreate(PETSC_COMM_SELF, &pc));
  call(PCSetType(pc, type));
  call(PCSetOperators(pc, amat, pmat));
  const PetscErrorCode error = PCSetUp(pc);
  call(PCGetFailedReason(pc, &reason));
  EXPECT_TRUE(error != 0 || reason == PC_NOERROR);
  call(PCDestroy(&pc));
  return error;
}

TEST(Petsc, MatricesWithoutEntriesAreRefusedAsByIlu) {
  Matrices matrices;
  Mat shell = matrices.shell();
  Mat stored = matrices.identity();
  Mat transposed = matrices.make(MatCreateTranspose, shell);
  const PetscErrorCode refusal = set_up_on(shell, shell, PCILU);
  ASSERT_NE(refusal, 0);
  const std::pair<Mat, std::string> cases[] = {
      {shell, MATSHELL},
      {transposed, MATSHELL},
      {matrices.make(MatCreateHermitianTranspose, shell), MATSHELL},
      {matrices.nest(transposed), MATSHELL},
      {matrices.subassembled(shell), MATSHELL},
      {matrices.make(MatCreateComposite, PETSC_COMM_SELF, 1, &stored), MATCOMPOSITE}};
  for (const auto& [matrix, type] : cases) {
    EXPECT_EQ(set_up_on(matrix, matrix), refusal);
    EXPECT_NE(petsc_message.find("type " + type), std::string::npos) << petsc_message;
  }
  EXPECT_EQ(shell_products, 0);
}

TEST(Petsc, MatricesWithEntriesAreTaken) {
  Matrices matrices;
  Mat stored = matrices.identity();
  for (Mat matrix :
       {matrices.identity(MATSEQDENSE), matrices.identity(MATSEQSELL), matrices.nest(stored),
        matrices.subassembled(stored), matrices.make(MatCreateTranspose, stored),
        matrices.make(MatCreateHermitianTranspose, stored),
        matrices.make(MatCreateNormal, stored)}) {
    EXPECT_EQ(set_up_on(matrix, matrix), 0) << petsc_message;
  }
  EXPECT_EQ(set_up_on(matrices.shell(), stored), 0) << petsc_message;
}

}  // namespace
}  // namespace gabbro::test
