#include <gabbro/impl/sparse/ordering/choice.hpp>

#include <gabbro/config.hpp>
#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/sparse/ordering/matching.hpp>

#if GABBRO_HAS_AMD
#include <amd.h>
#endif

#include <algorithm>
#include <array>
#include <new>
#include <numeric>

namespace gabbro::impl::ordering {
namespace {

std::vector<int> given_order(int n) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The approximate minimum degree ordering of B + B^T, where B has these rows of A.
std::vector<int> minimum_degree([[maybe_unused]] const Magnitudes& a,
                                [[maybe_unused]] const std::vector<int>& rows,
                                [[maybe_unused]] Findings& findings) {
#if GABBRO_HAS_AMD
  if (a.columns.empty()) return given_order(a.rows());
  std::vector<Index> row_map{0};
  std::vector<Index> columns;
  columns.reserve(a.columns.size());
  for (const int i : rows) {
    columns.insert(columns.end(), a.columns.begin() + a.row_map[i],
                   a.columns.begin() + a.row_map[i + 1]);
    row_map.push_back(static_cast<Index>(columns.size()));
  }
  std::vector<Index> order(rows.size());
  std::array<double, AMD_INFO> info{};
  if (amd_l_order(a.rows(), row_map.data(), columns.data(), order.data(), nullptr, info.data()) <
      0) {
    throw std::bad_alloc();  // the pattern is valid
  }
  findings.complete_entries = 2 * info[AMD_LNZ] + a.rows();
  findings.complete_updates = info[AMD_NMULTSUBS_LU];
  return {order.begin(), order.end()};
#else
  reject("ParIlu",
         "reorder needs SuiteSparse's AMD, which CMake did not find when Gabbro was built");
#endif
}

/// Along a chain of rows, a matching's scales can grow exponentially.
bool stays_near(const Scaling& scaling, const Scaling& equilibrating, double bits) {
  const auto near = [&](double x, double y) { return std::abs(x - y) <= bits; };
  return std::ranges::equal(scaling.rows, equilibrating.rows, near) &&
         std::ranges::equal(scaling.columns, equilibrating.columns, near);
}

}  // namespace

Choice choose(const Magnitudes& a, const IluOptions& options, int max_exponent) {
  const int n = a.rows();
  Scaling scaling = options.matching || judges_sizes(options)
                        ? equilibrate(a)
                        : Scaling{std::vector<double>(n), std::vector<double>(n)};
  Matching matching{given_order(n), 0, {}};
  if (options.hermitian) {
    scaling.columns = scaling.rows;
  } else if (options.matching) {
    matching = match(a);
    if (matching.unmatched == 0 && stays_near(matching.scaling, scaling, max_exponent / 4.0)) {
      scaling = std::move(matching.scaling);
    }
  }

  Choice choice;
  choice.columns =
      options.reorder ? minimum_degree(a, matching.rows, choice.findings) : given_order(n);
  choice.findings.unmatched_rows = matching.unmatched;
  const auto exponent = [&](double logarithm) {
    return std::clamp(static_cast<int>(std::lround(logarithm)), 2 - max_exponent, max_exponent - 2);
  };
  for (const int j : choice.columns) {
    choice.findings.moved_rows += matching.rows[j] != j ? 1 : 0;
    choice.rows.push_back(matching.rows[j]);
    choice.row_exponents.push_back(exponent(scaling.rows[matching.rows[j]]));
    choice.column_exponents.push_back(exponent(scaling.columns[j]));
  }
  return choice;
}

}  // namespace gabbro::impl::ordering
