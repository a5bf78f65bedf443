// Batches of linear systems: making them, running batched LU on them, and judging the outcome.
#pragma once

#include <gabbro/batched.hpp>
#include <gabbro/path.hpp>
#include <support/lu_checks.hpp>

namespace gabbro::test {

/// The inputs in turn, for ever.
inline LuInput nth_lu_input(Index i) { return static_cast<LuInput>(i % oracle::lu_input_count); }

/// What a batched call leaves of one member.
template <class T>
struct LuOutcome : Lu<T> {
  HostMatrix<T> b;

  [[nodiscard]] bool has_factors_of(const Lu<T>& other) const {
    return this->info == other.info && this->pivots == other.pivots &&
           same_bits(this->factors.values, other.factors.values);
  }
  [[nodiscard]] bool is(const LuOutcome& other) const {
    return has_factors_of(other) && same_bits(b.values, other.b.values);
  }
};

/// An m x n matrix and m x k right-hand sides.
template <class T>
class LuSystem {
 public:
  LuSystem(LuInput kind, Index m, Index n, Index k, std::uint64_t seed)
      : input(kind),
        a(oracle::lu_input<Host<T>>(kind, m, n, 1000 * (1000 * m + n) + seed)),
        b(oracle::random_matrix<Host<T>>(m, k, seed)) {}

  /// Many calls give the same bits, and those need judging once.
  [[nodiscard]] std::string fault_of_factors(const LuOutcome<T>& outcome) const {
    if (outcome.has_factors_of(accepted_)) return "";
    std::string fault = oracle::lu_fault(input, a, outcome.factors, outcome.pivots, outcome.info);
    if (fault.empty()) accepted_ = outcome;
    return fault;
  }

  [[nodiscard]] std::string fault_of_solution(Op op, const LuOutcome<T>& outcome) const {
    if (outcome.info != 0 || !oracle::is_solvable(input)) return "";
    const double error = oracle::solve_error(op, a, outcome.b, b);
    if (error < oracle::lu_limit<T>) return "";
    return text("the residual with op ", static_cast<int>(op), " is ", error / eps<T>, " eps");
  }

  [[nodiscard]] std::string fault_of_gesv(const LuOutcome<T>& outcome) const {
    if (outcome.info != 0 && !same_bits(outcome.b.values, b.values)) return "B was changed";
    const std::string fault = fault_of_factors(outcome);
    return fault.empty() ? fault_of_solution(Op::NoTrans, outcome) : fault;
  }

  LuInput input;
  HostMatrix<T> a;
  HostMatrix<T> b;

 private:
  mutable Lu<T> accepted_{{}, {}, -2};
};

template <class T>
using LuSystems = std::vector<LuSystem<T>>;

struct LuSizes {
  Index count;
  Index m;
  Index n = m;
  Index k = 1;
};

/// Member i has the input `first` + i.
template <class T>
LuSystems<T> mixed_systems(LuSizes sizes, Index first = 0) {
  LuSystems<T> systems;
  for (Index i = 0; i < sizes.count; ++i) {
    systems.emplace_back(nth_lu_input(first + i), sizes.m, sizes.n, sizes.k, i);
  }
  return systems;
}

template <class T>
HostBatch<int> unset_pivots(const LuSystems<T>& systems, Index spare = 0) {
  Index steps = 0;
  for (const LuSystem<T>& system : systems) {
    steps = std::max(steps, std::min(system.a.rows, system.a.cols));
  }
  return HostBatch<int>::filled(std::ssize(systems), steps + spare, 1, -1);
}

/// Systems of one shape on the device. `layouts` are those of A, the pivots and B. Pivots and info
/// start as -1, and a single right-hand side is passed with rank 2 unless B is padded.
template <class T>
class UniformSystems {
 public:
  UniformSystems(const LuSystems<T>& systems, Layouts layouts)
      : a(pack(systems, &LuSystem<T>::a), layouts.a),
        pivots(unset_pivots(systems), layouts.b),
        b(pack(systems, &LuSystem<T>::b), layouts.c),
        info(std::vector<int>(systems.size(), -1), layouts.b),
        as_vectors_(systems[0].b.cols == 1 && layouts.c != Layout::Padded) {}

  void reset(const LuSystems<T>& systems) const {
    a.write(pack(systems, &LuSystem<T>::a));
    pivots.write(unset_pivots(systems));
    info.write(std::vector<int>(systems.size(), -1));
    reset_b(systems);
  }
  void reset_b(const LuSystems<T>& systems) const { b.write(pack(systems, &LuSystem<T>::b)); }

  void getrf(const Exec& exec = Exec()) const {
    batched::getrf(exec, a.view(), pivots.vectors(), info.view());
  }
  void getrs(Op op, const Exec& exec = Exec()) const {
    const StridedView<const T***> factors = a.view();
    const StridedView<const int**> rows = pivots.vectors();
    if (as_vectors_) return batched::getrs(exec, op, factors, rows, b.vectors());
    batched::getrs(exec, op, factors, rows, b.view());
  }
  void gesv(const Exec& exec = Exec()) const {
    if (as_vectors_)
      return batched::gesv(exec, a.view(), pivots.vectors(), b.vectors(), info.view());
    batched::gesv(exec, a.view(), pivots.vectors(), b.view(), info.view());
  }

  [[nodiscard]] std::vector<LuOutcome<T>> read() const {
    const HostBatch<T> factors = a.read();
    const HostBatch<int> rows = pivots.read();
    const HostBatch<T> sides = b.read();
    std::vector<LuOutcome<T>> outcomes;
    for (const int value : info.read()) {
      const Index i = std::ssize(outcomes);
      outcomes.push_back({{factors[i], rows[i].values, value}, sides[i]});
    }
    return outcomes;
  }

  DeviceBatch<T> a;
  DeviceBatch<int> pivots;
  DeviceBatch<T> b;
  DeviceVector<int> info;

 private:
  static HostBatch<T> pack(const LuSystems<T>& systems, HostMatrix<T> LuSystem<T>::* part) {
    return HostBatch<T>::joined(parts(systems, part));
  }

  bool as_vectors_;
};

/// Fails the test on the first member for which `fault(i)` says something.
template <class T>
void expect_no_lu_fault(const char* routine, const LuSystems<T>& systems,
                        const std::function<std::string(std::size_t)>& fault) {
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const std::string found = fault(i);
    const LuSystem<T>& system = systems[i];
    ASSERT_TRUE(found.empty()) << text(routine, ", member ", i, " of ", systems.size(), " (",
                                       system.input, ", ", system.a.rows, " x ", system.a.cols,
                                       ", k = ", system.b.cols, "): ", found);
  }
}

/// Judges getrf and, on square members, getrs with each of `ops` and gesv. `device` holds
/// `systems`.
template <class T, class Device>
void expect_right_lu_on(const Device& device, const LuSystems<T>& systems,
                        const std::vector<Op>& ops) {
  device.getrf();
  const auto factored = device.read();
  expect_no_lu_fault<T>("getrf", systems,
                        [&](std::size_t i) { return systems[i].fault_of_factors(factored[i]); });
  const auto is_square = [](const LuSystem<T>& s) { return s.a.rows == s.a.cols; };
  if (!std::all_of(systems.begin(), systems.end(), is_square)) return;

  for (const Op op : ops) {
    device.reset_b(systems);
    device.getrs(op);
    const auto solved = device.read();
    expect_no_lu_fault<T>("getrs", systems, [&](std::size_t i) {
      return solved[i].has_factors_of(factored[i]) ? systems[i].fault_of_solution(op, solved[i])
                                                   : "an input was changed";
    });
  }
  device.reset(systems);
  device.gesv();
  const auto solved = device.read();
  expect_no_lu_fault<T>("gesv", systems,
                        [&](std::size_t i) { return systems[i].fault_of_gesv(solved[i]); });
}

template <class T>
void expect_right_lu(const LuSystems<T>& systems, Layouts layouts,
                     const std::vector<Op>& ops = every_lu_op) {
  SCOPED_TRACE(text("A ", layouts.a, ", pivots ", layouts.b, ", B ", layouts.c));
  expect_right_lu_on<T>(UniformSystems<T>(systems, layouts), systems, ops);
}

}  // namespace gabbro::test
