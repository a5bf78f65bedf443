// BLAS at the limits: bad arguments, huge strides, the path that a call takes, and its workspace.
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/blas_checks.hpp>
#include <support/far_columns.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

using enum Blas;

std::string qualified_name(const BlasProblem& p) { return "gabbro::" + signature_of(p).name; }

// ---- Bad arguments ----

GABBRO_SCALAR_SUITE(BlasErrors);

template <class T>
void expect_blas_refusal(const BlasCase<T>& p, Phrases phrases) {
  const DeviceCase<T> device(p);
  EXPECT_TRUE(throws([&] { device.call(); }, phrases)) << device.name();
  EXPECT_TRUE(throws([&] { device.call(); }, {qualified_name(p) + ": "})) << device.name();
  EXPECT_TRUE(same_bits(device.a.read().values, p.a.values)) << device.name();
  EXPECT_TRUE(same_bits(device.c.read().values, p.c.values)) << device.name();
}

// Whether no other operand has to match this extent.
bool is_free_extent(const BlasProblem& p, int operand, bool rows) {
  if (p.is(Scal, Iamax, Nrm2)) return true;
  if (p.is(Syrk)) return operand == 0 && rows != (p.op == Op::NoTrans);
  return p.is(Trmm, Trsm) && operand == 2 && rows != (p.side == Side::Left);
}

// Each extent of each operand in turn is one too large. It counts even with nothing to do.
TYPED_TEST(BlasErrors, WrongShapes) {
  using T = TypeParam;
  constexpr std::array operands{&BlasCase<T>::a, &BlasCase<T>::b, &BlasCase<T>::c};
  for (const BlasProblem& variant : variants_of<T>(routines())) {
    if (variant.diag == Diag::Unit || variant.uplo == Uplo::Upper) continue;
    for (int operand = 0; operand < 3; ++operand) {
      const char name = signature_of(variant).operands[operand];
      const bool is_matrix = std::isupper(name) != 0;
      for (const bool rows : {true, false}) {
        if (name == ' ' || !(rows || is_matrix) || is_free_extent(variant, operand, rows)) continue;
        BlasCase<T> p(variant, {6, 4, 2}, Real<T>(rows ? 2 : 0), 1);
        HostMatrix<T>& wrong = p.*operands.at(operand);
        wrong = HostMatrix<T>(wrong.rows + (rows ? 1 : 0), wrong.cols + (rows ? 0 : 1), 1);
        expect_blas_refusal<T>(p, {is_matrix ? text(name, " is ", wrong.rows, " x ", wrong.cols)
                                             : text(name, " is of length ", wrong.rows)});
      }
    }
  }
}

TYPED_TEST(BlasErrors, NameBothShapes) {
  using T = TypeParam;
  BlasCase<T> p({Gemm}, {5, 2, 3});
  p.b = HostMatrix<T>(4, 2);
  expect_blas_refusal<T>(p, {"gabbro::gemm: B is 4 x 2, but A is 5 x 3: "});
}

TYPED_TEST(BlasErrors, WrongFlags) {
  using T = TypeParam;
  for (const BlasProblem& variant : variants_of<T>(routines(Gemv))) {
    if (variant.uplo == Uplo::Upper || variant.op != Op::NoTrans) continue;
    const auto spoil = [&]<class Flag>(char letter, Flag BlasProblem::* flag, const char* name) {
      BlasCase<T> p(variant, {3});
      p.*flag = static_cast<Flag>(7);
      if (signature_of(p).takes(letter)) expect_blas_refusal<T>(p, {name});
    };
    spoil('s', &BlasProblem::side, "side must be");
    spoil('u', &BlasProblem::uplo, "uplo must be");
    spoil('o', &BlasProblem::op, " must be NoTrans");
    spoil('b', &BlasProblem::op_b, " must be NoTrans");
    spoil('d', &BlasProblem::diag, "diag must be");
  }
}

TYPED_TEST(BlasErrors, OpsThatWouldBreakTheSymmetry) {
  if constexpr (is_complex<TypeParam>) {
    for (const Blas routine : {Syrk, Syr2k}) {
      const BlasProblem symmetric{.routine = routine, .op = Op::ConjTrans};
      const BlasProblem hermitian{.routine = routine, .hermitian = true, .op = Op::Trans};
      expect_blas_refusal<TypeParam>({symmetric, {3}}, {"Trans"});
      expect_blas_refusal<TypeParam>({hermitian, {3}}, {"Trans"});
    }
  } else {
    GTEST_SKIP() << "real scalars take all three";
  }
}

TYPED_TEST(BlasErrors, AnOutputThatIsAnInput) {
  using T = TypeParam;
  const auto square = oracle::random_matrix<Host<T>>(3, 3, 1);
  const DeviceMatrix<T> input(square);
  const DeviceMatrix<T> output(square);
  const auto in = operand_of<T>(input.view());
  // The middle column has an entry of each triangle, even without the diagonal.
  const StridedOperand<T> out{output.view(), Kokkos::subview(output.view(), Kokkos::ALL, 1)};
  for (const BlasProblem& variant : variants_of<T>(routines(Gemv))) {
    const BlasCase<T> p(variant, {3});
    const std::string names = signature_of(p).operands;
    for (const int operand : {0, 1}) {
      if (names[operand] == ' ') continue;
      EXPECT_TRUE(throws(
          [&] { call_blas<T>(Exec(), p, operand == 0 ? out : in, operand == 1 ? out : in, out); },
          {qualified_name(p), text("output ", names[2]), text("input ", names[operand])}));
    }
  }
  EXPECT_TRUE(same_bits(output.read().values, square.values));
}

// ---- Huge strides ----

// An operand of three columns in FarColumns, or a vector of three entries along one of its rows.
template <class T>
class FarOperand {
 public:
  FarOperand(const FarColumns<T>& memory, Index first, const HostMatrix<T>& a)
      : memory_(memory), first_(first), rows_(a.rows), cols_(a.cols) {
    HostMatrix<T> stored(height(), 3);
    std::copy(a.values.begin(), a.values.end(), stored.values.begin());
    memory.write(first, stored);
  }

  static bool fits(const HostMatrix<T>& a) { return a.cols == 3 || a.values.size() <= 3; }

  [[nodiscard]] StridedOperand<T> operand() const {
    const StridedView<T**> far = memory_.matrix(first_, height());
    const Kokkos::LayoutStride along_row(rows_, FarColumns<T>::stride, cols_, 1);
    return operand_of<T>(cols_ == 3 ? far : StridedView<T**>(far.data(), along_row));
  }
  [[nodiscard]] HostMatrix<T> read() const {
    HostMatrix<T> a(rows_, cols_);
    std::copy_n(memory_.read(first_, height()).values.begin(), a.values.size(), a.values.begin());
    return a;
  }

 private:
  [[nodiscard]] Index height() const { return cols_ == 3 ? rows_ : 1; }

  const FarColumns<T>& memory_;
  Index first_;
  Index rows_;
  Index cols_;
};

GABBRO_SCALAR_SUITE(BlasLimits);

TYPED_TEST(BlasLimits, StridesOverTwoToTheThirty) {
  using T = TypeParam;
  using Far = FarOperand<T>;
  constexpr Index slot = 72;  // the operands lie above one another
  const FarColumns<T> memory(3 * slot);
  if (!memory.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";

  for (const Dimensions dimensions : {Dimensions{3}, {70, 3}, {3, 70}}) {
    for (const BlasProblem& variant : variants_of<T>(routines())) {
      const BlasCase<T> p(variant, dimensions);
      if (!Far::fits(p.a) || !Far::fits(p.b) || !Far::fits(p.c)) continue;
      on_every_path([&] {
        const Far a(memory, 0, p.a);
        const Far b(memory, slot, p.b);
        const Far c(memory, 2 * slot, p.c);
        call_blas<T>(Exec(), p, a.operand(), b.operand(), c.operand());
        EXPECT_EQ(oracle::fault_of(p, c.read()), "") << variant << ", m " << p.m;
      });
    }
  }
}

// ---- Paths and workspace ----

// Room for operands whose values do not matter.
template <class T>
class Blanks {
 public:
  explicit Blanks(Index entries) : entries_(entries), memory_("operands", 3 * entries) {}

  /// Any layout but Row stands for column-major.
  void call(const BlasProblem& variant, Dimensions dimensions, Layouts layouts) const {
    const BlasProblem p = sized(variant, dimensions);
    call_blas<T>(Exec(), {variant, {1}}, place(0, p.a_extents(), layouts.a),
                 place(1, p.b_extents(), layouts.b), place(2, p.c_extents(), layouts.c));
  }

  void expect_path(const BlasProblem& variant, Dimensions dimensions, Layouts layouts,
                   const std::string& path) const {
    EXPECT_EQ(regions_of([&] { call(variant, dimensions, layouts); }).at(0),
              qualified_name(variant) + "[" + path + "]")
        << variant << ", " << layouts.a << ", " << layouts.b << ", " << layouts.c;
  }

 private:
  [[nodiscard]] StridedOperand<T> place(Index slot, oracle::Extents extents, Layout layout) const {
    const auto [rows, cols] = extents;
    const int gap = layout == Layout::Padded ? 3 : 0;
    const auto strides = layout == Layout::Row
                             ? Kokkos::LayoutStride(rows, std::max(cols, 1), cols, 1)
                             : Kokkos::LayoutStride(rows, 1, cols, std::max(rows, 1) + gap);
    return operand_of<T>(StridedView<T**>(memory_.data() + slot * entries_, strides));
  }

  Index entries_;
  Kokkos::View<T*, Exec> memory_;
};

TYPED_TEST(BlasLimits, NameTheirPath) {
  const Blanks<TypeParam> blanks(100);
  for (const BlasProblem& variant : variants_of<TypeParam>(routines())) {
    const ScopedPath best(Path::Best);
    if (variant.is(Trsv) && on_gpu) {
      blanks.expect_path(variant, {8}, {}, GABBRO_DEVICE_BACKEND);
    } else if (!has_gpu_blas || variant.routine <= Dot) {
      blanks.expect_path(variant, {8}, {}, "portable");
    }
    const ScopedPath portable(Path::Portable);
    blanks.expect_path(variant, {8}, {}, "portable");
  }
}

// BLAS cannot conjugate without transposing, which these may need.
bool may_need_plain_conjugate(const BlasProblem& p, Layouts layouts) {
  const bool conjugates = p.hermitian || p.op == Op::ConjTrans || p.op_b == Op::ConjTrans;
  const bool mixed = layouts.a != layouts.c || layouts.b != layouts.c;
  if (p.is(Ger)) return conjugates && layouts.c == Layout::Row;
  return conjugates && p.is(Gemv, Symv, Gemm, Symm, Syr2k) && mixed;
}

TYPED_TEST(BlasLimits, ReachCublasInAnyOrder) {
  using T = TypeParam;
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  constexpr int order = 2 * impl::tuning::halved_product;
  const Blanks<T> blanks(Index{order} * (order + 3));
  const ScopedPath best(Path::Best);
  for (const BlasProblem& variant : variants_of<T>(routines(Gemv))) {
    const char* const path =
        variant.is(Trsv) && on_gpu ? GABBRO_DEVICE_BACKEND : impl::device::blas_label;
    blanks.expect_path(variant, {order}, {Layout::Padded}, path);
    for (const Layouts layouts : mixed_orders(variant)) {
      if (is_complex<T> && may_need_plain_conjugate(variant, layouts)) continue;
      blanks.expect_path(variant, {order}, layouts, path);
    }
  }
}

// One operand is larger than all the workspace that a path may keep, and the others are thin.
TEST(BlasWorkspace, HoldsNoWholeOperand) {
  using T = AnyScalar;
  constexpr Index bytes = (on_gpu ? 64 : 16) << 20;
  constexpr int entries = bytes / sizeof(T);
  const auto order = static_cast<int>(std::sqrt(entries));
  const Blanks<T> blanks(entries);
  for (const Blas routine : routines(Gemv)) {
    const BlasProblem variant = variants_of<T>({routine}).back();
    const Dimensions square{order, routine == Ger ? order : 8,
                            variant.c_is_symmetric() ? 8 : order};
    const Dimensions wide{16, entries / 16,
                          variant.c_is_symmetric() || routine == Gemv ? entries / 16 : 16};
    for (const Path path : {Path::Best, Path::Portable}) {
      for (const Dimensions dimensions : {square, wide}) {
        const ScopedPath guard(path);
        const auto call = [&] {
          blanks.call(variant, dimensions, {Layout::Row, Layout::Column, Layout::Column});
        };
        release_workspace();
        EXPECT_LT(allocations_of(call).peak_bytes, bytes * 3 / 4)
            << variant << ", m " << dimensions.m;
      }
    }
  }
}

}  // namespace
}  // namespace gabbro::test
