// Random shapes, layouts, flags and values for the dense routines, single and batched. Those for
// teams are beside their kernels.
#include <support/batched_qr_checks.hpp>
#include <support/product_checks.hpp>
#include <support/ragged_systems.hpp>
#include <support/random_cases.hpp>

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

// Where the result depends on one entry, BLAS carries a NaN. All others must keep their bits.
TYPED_TEST(Properties, ASpecialValueReachesOnlyWhatDependsOnIt) {
  using T = TypeParam;
  using H = Host<T>;
  for_each_case(40, [](Draw& draw) {
    const BlasProblem variant =
        draw_variant<H>(draw, {Blas::Axpy, Blas::Gemv, Blas::Ger, Blas::Symv, Blas::Gemm,
                               Blas::Symm, Blas::Syrk, Blas::Syr2k});
    const DeviceCase<T> plain(BlasCase<H>(variant, draw_dimensions(draw, variant)), draw.layouts());
    const auto operand = draw.one_of(std::array{&BlasCase<H>::a, &BlasCase<H>::b, &BlasCase<H>::c});
    if ((plain.host.*operand).values.empty()) return;
    const Index at = draw.below(std::ssize((plain.host.*operand).values));
    const H value = scalar<H>(draw.special<Real<H>>());

    BlasCase<H> p = plain.host;
    (p.*operand).values[at] = value;
    const DeviceCase<T> special(p, plain.layouts);
    (p.*operand).values[at] = not_a_number<H>();
    oracle::host_blas<H>(
        {p, p.alpha, p.beta, p.a.values.data(), p.b.values.data(), p.c.values.data()});
    on_every_path([&] {
      const Values<T> before = plain.result().values;
      const Values<T> after = special.result().values;
      for (std::size_t i = 0; i < after.size(); ++i) {
        ASSERT_TRUE(is_nan(p.c.values[i]) ? is_finite(value) || !is_finite(after[i])
                                          : same_bits(after[i], before[i]))
            << special.name() << ": with " << value << " at " << at << ", entry " << i << " is "
            << after[i] << ", and was " << before[i];
      }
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
    const LuInput regular = draw.one_of(std::array{LuInput::Random, LuInput::Tied, LuInput::SteepL,
                                                   LuInput::SteepU, LuInput::Sparse});
    const LuInput singular = draw.one_in(2) ? LuInput::ZeroColumn : LuInput::TiedSingular;
    const Layouts layouts = draw.layouts();
    expect_getrs_solves<TypeParam>(regular, n, sides, layouts);
    expect_gesv_solves<TypeParam>(draw.one_in(3) ? singular : regular, n, sides, layouts);

    const int m = draw.size(600);
    std::vector<int> pivots(draw.between(0, m));
    for (int& pivot : pivots) pivot = draw.between(-1, m);
    expect_laswp_swaps<TypeParam>(m, sides, pivots, draw.layout());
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

template <class H>
oracle::NamedMatrix<H> draw_qr_input(Draw& draw, Factorization kind, Index m, Index n) {
  if (m == 0 || n == 0 || draw.one_in(3)) {
    return {"random", oracle::random_matrix<H>(m, n, draw.seed())};
  }
  return draw.one_of(draw.one_in(2) ? oracle::badly_scaled_matrices<H>(m, n)
                                    : oracle::degenerate_matrices<H>(kind, m, n));
}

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

TYPED_TEST(Properties, BatchedOrthogonal) {
  using T = TypeParam;
  for_each_case(12, [](Draw& draw) {
    const Factorization kind = draw.one_of(factorizations);
    const int m = draw.size(on_gpu ? 400 : 100);
    const int n = draw.size(50);
    const int count = draw_count(draw, 2 * std::max(m, n));
    const MultiplySizes sizes{count, m, n, draw.between(0, std::min(m, n)), draw.size(12)};
    const LayoutPair layouts{draw.layout(), draw.layout()};
    // The last member must spoil no other.
    HostMatrices<T> members(count + 1);
    for (auto& member : members) member = draw_qr_input<Host<T>>(draw, kind, m, n).matrix;
    draw.sprinkle(members.back().values);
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
