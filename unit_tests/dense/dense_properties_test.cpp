// Random shapes, layouts, flags and values for the dense routines, single and batched. Those for
// teams are beside their kernels.
#include <support/product_checks.hpp>
#include <support/ragged_systems.hpp>
#include <support/random_qr.hpp>
#include <support/special_value.hpp>

namespace gabbro::test {
namespace {

// ---- BLAS ----

// Small all round, or long in one direction.
Dimensions draw_dimensions(Draw& draw, const BlasProblem& variant) {
  if (variant.routine <= Blas::Dot) return {draw.size(3 * tuning::vector_chunk_cpu)};
  if (draw.one_in(6)) return {draw.size(12), draw.size(12), draw.size(3000)};
  if (draw.one_in(6)) return {draw.size(12), draw.size(1000), draw.size(12)};
  return {draw.size(300), draw.size(70), draw.size(70)};
}

template <class T>
BlasProblem draw_variant(Draw& draw, const Routines& list) {
  return draw.one_of(variants_of<T>({draw.one_of(list)}));
}

template <class H>
void scale_by_power_of_two(std::vector<H>& x, int exponent) {
  for (H& value : x) value = oracle::times_power_of_two(value, exponent);
}

TYPED_TEST(Properties, Blas) {
  using H = Host<TypeParam>;
  for_each_case(100, [](Draw& draw) {
    const BlasProblem variant = draw_variant<H>(draw, routines());
    const BlasCase<H> p{variant, draw_dimensions(draw, variant), draw.factor<H>(), draw.factor<H>(),
                        draw.seed()};
    expect_correct<TypeParam>(p, draw.layouts());
  });
}

// Scaling by powers of two is exact, so huge and tiny operands are judged as ordinary ones.
TYPED_TEST(Properties, BlasAtAnyScale) {
  using H = Host<TypeParam>;
  for_each_case(30, [](Draw& draw) {
    const BlasProblem variant = draw_variant<H>(draw, routines(Blas::Dot));
    const BlasCase<H> p(variant, draw_dimensions(draw, variant));
    const int of_c = draw.exponent<H>() / 2 * 2;
    const int of_a = p.a_is_triangular() ? 0 : p.is(Blas::Syrk) ? of_c / 2 : draw.one_in(2) * of_c;
    BlasCase<H> scaled = p;
    scale_by_power_of_two(scaled.a.values, of_a);
    scale_by_power_of_two(scaled.b.values, of_c - of_a);
    scale_by_power_of_two(scaled.c.values, of_c);
    const DeviceCase<TypeParam> device(scaled, draw.layouts());
    on_every_path([&] {
      auto result = device.result();
      scale_by_power_of_two(result.values, -of_c);
      EXPECT_EQ(oracle::fault_of(p, result), "") << device.name() << ", scale 2^" << of_c;
    });
  });
}

TYPED_TEST(Properties, ASpecialValueReachesOnlyWhatDependsOnIt) {
  using T = TypeParam;
  using H = Host<T>;
  for_each_case(40, [](Draw& draw) {
    const BlasProblem variant =
        draw_variant<H>(draw, {Blas::Axpy, Blas::Gemv, Blas::Ger, Blas::Symv, Blas::Gemm,
                               Blas::Symm, Blas::Syrk, Blas::Syr2k});
    const DeviceCase<T> plain(BlasCase<H>(variant, draw_dimensions(draw, variant)), draw.layouts());
    const SpecialValue<H> value(draw, plain.host);
    const DeviceCase<T> special(value.problem(), plain.layouts);
    SCOPED_TRACE(special.name());
    on_every_path([&] { value.expect_confined(plain.result().values, special.result().values); });
  });
}

/// `solve` maps each column of b on its own. Special values in one must change no bit of another,
/// and a NaN must not vanish.
template <class H>
void expect_columns_apart(Draw& draw, const oracle::Matrix<H>& b,
                          const std::function<oracle::Matrix<H>(const oracle::Matrix<H>&)>& solve) {
  if (b.values.empty()) return;
  const Index chosen = draw.below(b.cols);
  const auto column = [](const oracle::Matrix<H>& x, Index j) {
    return oracle::block_of(x, 0, j, x.rows, 1).values;
  };
  std::vector<H> values = column(b, chosen);
  draw.sprinkle(values);
  oracle::Matrix<H> special = b;
  std::ranges::copy(values, &special(0, chosen));
  on_every_path([&] {
    const auto before = solve(b);
    const auto after = solve(special);
    for (Index j = 0; j < b.cols; ++j) {
      EXPECT_TRUE(j == chosen || same_bits(column(after, j), column(before, j))) << "column " << j;
    }
    if (std::ranges::none_of(values, is_nan<H>)) return;
    EXPECT_TRUE(std::ranges::any_of(column(after, chosen), is_nan<H>));
  });
}

TYPED_TEST(Properties, TrianglesKeepSpecialValuesInTheirColumn) {
  using H = Host<TypeParam>;
  for_each_case(15, [](Draw& draw) {
    BlasProblem variant = draw_variant<H>(draw, {Blas::Trsv, Blas::Trmm, Blas::Trsm});
    variant.side = Side::Left;
    BlasCase<H> p(variant, {draw.size(300), draw.size(40)});
    const Layouts layouts = draw.layouts();
    expect_columns_apart<H>(draw, HostMatrix<TypeParam>(p.c), [&](const auto& b) {
      p.c = b;
      return DeviceCase<TypeParam>(p, layouts).result();
    });
  });
}

TYPED_TEST(Properties, IamaxAndNrm2OfSpecialValues) {
  using H = Host<TypeParam>;
  using R = Real<H>;
  for_each_case(100, [](Draw& draw) {
    std::vector<H> x(draw.size(3 * tuning::vector_chunk_cpu), draw.factor<H>());
    scale_by_power_of_two(x, draw.exponent<H>());
    draw.sprinkle(x);
    const auto magnitude = [](H z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); };
    auto winner = std::find_if(x.begin(), x.end(), is_nan<H>);
    if (winner == x.end()) winner = std::ranges::max_element(x, {}, magnitude);
    const auto norm = static_cast<R>(oracle::norm(x));
    const double allowed =
        oracle::blas_limit<H>(std::ssize(x)) * norm + std::numeric_limits<R>::denorm_min();
    const DeviceVector<TypeParam> device(x, draw.layout());
    on_every_path([&] {
      EXPECT_EQ(iamax(Exec(), device.view()), x.empty() ? -1 : winner - x.begin());
      const R found = nrm2(Exec(), device.view());
      EXPECT_TRUE(is_finite(norm) ? std::abs(found - norm) <= allowed
                                  : !is_finite(found) && is_nan(found) == is_nan(norm))
          << "the norm of " << x.size() << " entries is " << found << ", not " << norm;
    });
  });
}

// Enough members to fill SIMD lanes and warps, as long as they are small.
int draw_count(Draw& draw, int side) { return 1 + draw.size(std::max(2, 400 / (side + 2))); }

Factors draw_factors(Draw& draw) {
  return {draw.factor<std::complex<double>>(), draw.factor<std::complex<double>>()};
}

TYPED_TEST(Properties, BatchedProducts) {
  for_each_case(30, [](Draw& draw) {
    const BlasProblem variant = draw.one_of(product_variants<TypeParam>());
    const int n = draw.size(80);
    const int k = draw.size(n < 16 ? 1200 : 80);
    const Sizes sizes{draw_count(draw, n + k / 8) - 1, n, k, draw.size(40)};
    const Factors factors = draw_factors(draw);
    expect_like_blas<TypeParam>(variant, sizes, draw.layouts(), factors);
  });
}

TYPED_TEST(Properties, RaggedProducts) {
  for_each_case(15, [](Draw& draw) {
    const BlasProblem variant = draw.one_of(product_variants<TypeParam>());
    std::vector<Dimensions> shapes(draw.size(12), Dimensions{0});
    for (Dimensions& shape : shapes) {
      shape = {draw.size(70), draw.size(40), draw.size(draw.one_in(8) ? 900 : 40)};
    }
    const ProductBatch<TypeParam> clean(variant, shapes, draw_factors(draw));
    const std::array places{draw.one_of(placings), draw.one_of(placings), draw.one_of(placings)};
    expect_like_blas(clean, on_device(clean.poisoned(), places[0], places[1], places[2]));
  });
}

TYPED_TEST(Properties, ASpecialValueInABatchOfProducts) {
  using T = TypeParam;
  for_each_case(15, [](Draw& draw) {
    const BlasProblem variant = draw.one_of(product_variants<T>());
    const int n = draw.size(80);
    const int k = draw.size(n < 16 ? 1200 : 80);
    const ProductBatch<T> plain(variant, Sizes{draw_count(draw, n + k / 8), n, k, draw.size(40)});
    const std::size_t chosen = draw.below(std::ssize(plain.members));
    const SpecialValue<Host<T>> value(draw, plain.members[chosen]);
    ProductBatch<T> special = plain;
    special.members[chosen] = value.problem();
    const auto expect_confined = [&](auto... places) {
      SCOPED_TRACE(special.name());
      on_every_path([&] {
        const HostMatrices<T> before = on_device(plain, places...).result();
        HostMatrices<T> after = on_device(special, places...).result();
        value.expect_confined(before[chosen].values, after[chosen].values);
        after[chosen] = before[chosen];
        EXPECT_TRUE(same_members(after, before));
      });
    };
    expect_confined(draw.layouts());
    const Placing placing = draw.one_of(placings);
    expect_confined(placing, placing, placing);
  });
}

// ---- LU ----

// Any, or a tall panel.
oracle::Extents draw_extents(Draw& draw) {
  if (draw.one_in(5)) return {draw.size(on_gpu ? 20'000 : 2500), draw.size(20)};
  return {draw.size(160), draw.size(160)};
}

// Beside a NaN, only the form of the factors is judged, so any other values may join it.
template <class T>
LuSystem<T> draw_system(Draw& draw, Index m, Index n, Index sides) {
  LuSystem<T> system{nth_lu_input(draw.below(oracle::lu_input_count)), m, n, sides, draw.seed()};
  if (system.input == LuInput::OneNaN) draw.sprinkle(system.a.values);
  return system;
}

TYPED_TEST(Properties, Getf2AndGetrf) {
  using T = TypeParam;
  for_each_case(40, [](Draw& draw) {
    const auto [m, n] = draw_extents(draw);
    const LuSystem<T> system = draw_system<T>(draw, m, n, 0);
    const Layout layout = draw.layout();
    const auto run = draw.one_of(std::array{&run_getf2<T>, &run_getrf<T>});
    SCOPED_TRACE(text(system.input, ", ", m, " x ", n, ", ", layout));
    on_every_path([&] { EXPECT_EQ(system.fault_of_factors({run(system.a, layout), {}}), ""); });
  });
}

TYPED_TEST(Properties, GetrsGesvAndLaswp) {
  for_each_case(12, [](Draw& draw) {
    const int n = draw.size(140);
    const int sides = draw.size(40);
    const LuInput regular = draw.one_of(std::array<LuInput, 5>{
        LuInput::Random, LuInput::Tied, LuInput::SteepL, LuInput::SteepU, LuInput::Sparse});
    const LuInput singular = draw.one_in(2) ? LuInput::ZeroColumn : LuInput::TiedSingular;
    const Layouts layouts = draw.layouts();
    expect_getrs_solves<TypeParam>(regular, n, sides, layouts);
    expect_gesv_solves<TypeParam>(draw.one_in(3) ? singular : regular, n, sides, layouts);

    const int m = draw.size(600);
    std::vector<int> pivots(draw.between(0, m));
    for (int& pivot : pivots) pivot = draw.between(0, m - 1);
    expect_laswp_swaps<TypeParam>(m, sides, pivots, draw.layout());
  });
}

TYPED_TEST(Properties, LuSolvesKeepSpecialValuesInTheirColumn) {
  using T = TypeParam;
  for_each_case(12, [](Draw& draw) {
    const int n = draw.size(140);
    const auto a = random_input<T>(n, n);
    const Layouts layouts = draw.layouts();
    const Op op = draw.one_of(every_lu_op);
    expect_columns_apart<Host<T>>(draw, random_input<T>(n, draw.size(40)), [&](const auto& b) {
      const DeviceMatrix<T> lu(a, layouts.a);
      const DeviceMatrix<T> x(b, layouts.b);
      const auto pivots = pivots_for(n, n);
      EXPECT_EQ(gesv(Exec(), lu.view(), pivots.view(), x.view()), 0);
      getrs(Exec(), op, lu.view(), pivots.view(), x.view());
      return x.read();
    });
  });
}

TYPED_TEST(Properties, BatchedLu) {
  for_each_case(15, [](Draw& draw) {
    const int m = draw.size(on_gpu ? 200 : 70);
    const int n = draw.one_in(3) ? draw.size(70) : m;
    const int sides = draw.size(20);
    LuSystems<TypeParam> systems;
    for (int left = draw_count(draw, std::max(m, n)); left > 0; --left) {
      systems.push_back(draw_system<TypeParam>(draw, m, n, sides));
    }
    const Layouts layouts = draw.layouts();
    const Op op = draw.one_of(every_lu_op);
    on_every_path([&] { expect_right_lu(systems, layouts, {op}); });
  });
}

TYPED_TEST(Properties, RaggedLu) {
  for_each_case(10, [](Draw& draw) {
    const bool square = !draw.one_in(3);
    LuSystems<TypeParam> systems;
    for (int left = 1 + draw.size(12); left > 0; --left) {
      const std::array shape{draw.size(70), draw.size(70), draw.size(20)};
      systems.push_back(draw_system<TypeParam>(draw, shape[0], shape[square ? 0 : 1], shape[2]));
    }
    const std::array places{draw.one_of(placings), draw.one_of(placings)};
    const Op op = draw.one_of(every_lu_op);
    on_every_path([&] {
      expect_right_lu_on(RaggedSystems<TypeParam>(systems, places[0], places[1]), systems, {op});
    });
  });
}

// ---- QR and QL ----

TYPED_TEST(Properties, Orthogonal) {
  using T = TypeParam;
  for_each_case(20, [](Draw& draw) {
    const Factorization kind = draw.one_of(factorizations);
    const auto [m, n] = draw_extents(draw);
    const auto [name, a] = draw_qr_input<Host<T>>(draw, kind, m, n);
    SCOPED_TRACE(name);
    expect_to_factor<T>(kind, a, draw.layout());

    const auto q = random_reflectors<T>(kind, m, n, draw.between(0, std::min(m, n)));
    const Side side = draw.one_in(2) ? Side::Left : Side::Right;
    const Op op = draw.one_in(2) ? Op::NoTrans : Op::ConjTrans;
    const int width = draw.size(40);
    expect_to_apply<T>(q, side, op, width, {draw.layout(), draw.layout()});
    if (m >= n) expect_to_form<T>(q, draw.layout());
    expect_to_solve<T>(m, n, width, {draw.layout(), draw.layout()});
  });
}

TYPED_TEST(Properties, ProductsWithQKeepSpecialValuesInTheirColumn) {
  using T = TypeParam;
  for_each_case(12, [](Draw& draw) {
    const Factorization kind = draw.one_of(factorizations);
    const auto [m, n] = draw_extents(draw);
    const auto q = random_reflectors<T>(kind, m, n, std::min(m, n));
    const Layouts layouts = draw.layouts();
    const Op op = draw.one_in(2) ? Op::NoTrans : Op::ConjTrans;
    const DeviceMatrix<T> a(q.factors, layouts.a);
    const DeviceVector<T> tau(q.tau, layouts.a);
    expect_columns_apart<Host<T>>(draw, random_input<T>(m, draw.size(40)), [&](const auto& c) {
      const DeviceMatrix<T> product(c, layouts.c);
      call_apply(Exec(), kind, Side::Left, op, a.view(), tau.view(), product.view());
      return product.read();
    });
  });
}

TYPED_TEST(Properties, ANaNAmongSpecialValuesSurvivesQrAndLeastSquares) {
  using T = TypeParam;
  using H = Host<T>;
  for_each_case(12, [](Draw& draw) {
    const Factorization kind = draw.one_of(factorizations);
    const int n = 1 + draw.size(70);
    const int m = n + 1 + draw.size(300);
    auto a = random_input<T>(m, n);
    a.values[draw.below(std::ssize(a.values))] = not_a_number<H>();
    draw.sprinkle(a.values);
    const Layout layout = draw.layout();
    on_every_path([&] {
      const Reflectors<T> q = run_factor<T>(kind, a, layout);
      EXPECT_TRUE(std::ranges::any_of(q.factors.values, is_nan<H>));
      const DeviceMatrix<T> formed(q.factors, layout);
      call_form(Exec(), kind, formed.view(), DeviceVector<T>(q.tau, layout).view());
      EXPECT_TRUE(std::ranges::none_of(q.tau, is_nan<H>) ||
                  std::ranges::any_of(formed.read().values, is_nan<H>));
      const auto [x, info] = run_gels<T>(a, right_hand_sides<T>(m, n, 2), {layout, layout});
      EXPECT_TRUE(info > 0 || std::ranges::any_of(x.values, is_nan<H>));
    });
  });
}

TYPED_TEST(Properties, BatchedOrthogonal) {
  using T = TypeParam;
  for_each_case(12, [](Draw& draw) {
    const Factorization kind = draw.one_of(factorizations);
    const int m = draw.size(on_gpu ? 400 : 100);
    const int n = draw.size(50);
    const int count = draw_count(draw, 2 * std::max(m, n));
    const MultiplySizes sizes{count, m, n, draw.between(0, std::min(m, n)), draw.size(12)};
    const LayoutPair layouts{draw.layout(), draw.layout()};
    const HostMatrices<T> members = draw_qr_members<T>(draw, kind, count, m, n);
    on_every_path([&] {
      const auto results = factor_members<T>(kind, members, layouts.of_a);
      for (int i = 0; i < count; ++i) expect_factors_of<T>(members[i], results[i]);
      expect_to_multiply_members<T>(kind, sizes, layouts);
      expect_to_solve_members<T>(count, m, n, sizes.width, layouts);
    });
  });
}

}  // namespace
}  // namespace gabbro::test
