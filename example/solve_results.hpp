// Writes the results of gabbro-solve. Those of a step that failed never replace a file.
#pragma once

#include "solve_files.hpp"

#include <gabbro/ilu.hpp>
#include <gabbro/impl/sparse/io/destination.hpp>
#include <gabbro/matrix_market.hpp>

#include <iostream>

namespace gabbro::example {

/// Writes both factors or neither, as a new L is of no use beside an old U.
template <class T, class Exec>
void write_factors(const Exec& exec, const ParIlu<T, Exec>& ilu, bool succeeded,
                   const SolveArguments& arguments) {
  if (arguments.lower.empty()) return;
  for (const std::string& path : {arguments.lower, arguments.upper}) {
    if (succeeded || !impl::io::would_replace(path)) continue;
    std::cout << "factors: not written, as failed ones would replace " << path << '\n';
    return;
  }
  const auto prepare = [&](const std::string& path, const auto& factor) {
    return impl::MatrixMarket<Exec, T>::prepare_matrix(
        exec, path, impl::describe_sparse("write_matrix_market", factor));
  };
  impl::io::PendingFile lower = prepare(arguments.lower, ilu.lower(exec));
  impl::io::PendingFile upper = prepare(arguments.upper, ilu.upper(exec));
  lower.commit();
  upper.commit();
  std::cout << "factors: " << arguments.lower << ", " << arguments.upper << '\n';
}

template <class Exec, class Vector>
void write_solution(const Exec& exec, const Vector& x, bool converged,
                    const SolveArguments& arguments) {
  if (arguments.output.empty()) return;
  if (!converged && impl::io::would_replace(arguments.output)) {
    std::cout << "best iterate: not written, as it would replace " << arguments.output << '\n';
    return;
  }
  // Where letter case is ignored, two names only prove to be one file once that exists.
  check_distinct(arguments);
  write_matrix_market(exec, arguments.output, x);
  std::cout << (converged ? "solution: " : "best iterate: ") << arguments.output << '\n';
}

}  // namespace gabbro::example
