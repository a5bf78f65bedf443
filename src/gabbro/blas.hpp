// BLAS on Views of any layout. A wrong shape or flag throws std::invalid_argument before anything
// is written, as does an output that is also an input. Only calls that return a value wait.
//
// alpha and beta are real numbers or, for complex Views, also std::complex, Kokkos::complex or
// {re, im}. Where alpha is 0, what it multiplies is not read; where beta is 0, neither is the
// output.
#pragma once

#include <gabbro/blas1.hpp>
#include <gabbro/blas2.hpp>
#include <gabbro/blas3.hpp>
