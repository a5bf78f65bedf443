// The serial oracle takes seconds on millions of rows, so each core gives it one band of them.
#pragma once

#include "device.hpp"
#include "hardware.hpp"

#include <oracles/sparse_oracle.hpp>

namespace gabbro::bench {

/// The indices from `begin` up to `end`.
struct Span {
  int begin;
  int end;
};

/// Widens `span` to hold every column of these rows.
template <class T>
Span covering(Span span, const oracle::Csr<T>& a, Span rows) {
  for (int p = a.row_map[rows.begin]; p < a.row_map[rows.end]; ++p) {
    span = {std::min(span.begin, a.entries[p]), std::max(span.end, a.entries[p] + 1)};
  }
  return span;
}

/// The square block `window`, in which all but `rows` are left empty.
template <class T>
oracle::Csr<T> cut(const oracle::Csr<T>& a, Span window, Span rows) {
  const int first = a.row_map[rows.begin];
  const int last = a.row_map[rows.end];
  oracle::Csr<T> block{.entries = {a.entries.begin() + first, a.entries.begin() + last},
                       .values = {a.values.begin() + first, a.values.begin() + last}};
  for (int& column : block.entries) column -= window.begin;
  for (int i = window.begin; i < window.end; ++i) {
    block.row_map.push_back(std::clamp(a.row_map[i + 1], first, last) - first);
  }
  return block;
}

/// oracle::residuals, for an A without duplicates.
template <class T>
oracle::Residuals parallel_residuals(const oracle::Csr<T>& a, const oracle::Factors<T>& factors) {
  const int bands = HostExec().concurrency();
  std::vector<double> on_pattern(bands);
  std::vector<double> full(bands);
  std::vector<double> scale(bands);
  for_each_on_host(bands, [&](int band) {
    const Span rows{static_cast<int>(Index{a.rows()} * band / bands),
                    static_cast<int>(Index{a.rows()} * (band + 1) / bands)};
    const Span rows_of_u = covering(rows, factors.lower, rows);
    const Span window = covering(covering(rows_of_u, factors.upper, rows_of_u), a, rows);
    const oracle::Csr<T> block = cut(a, window, rows);
    const oracle::Residuals part = oracle::residuals<T>(
        block, {cut(factors.lower, window, rows), cut(factors.upper, window, rows_of_u)});
    scale[band] = oracle::norm(block.values);
    on_pattern[band] = part.on_pattern * scale[band];
    full[band] = part.full * scale[band];
  });
  return {oracle::relative(oracle::norm(on_pattern), oracle::norm(scale)),
          oracle::relative(oracle::norm(full), oracle::norm(scale))};
}

}  // namespace gabbro::bench
