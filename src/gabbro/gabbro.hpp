// All of Gabbro.
#pragma once

#include <gabbro/batched.hpp>
#include <gabbro/blas.hpp>
#include <gabbro/cholesky.hpp>
#include <gabbro/flags.hpp>
#include <gabbro/ilu.hpp>
#include <gabbro/inverse.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/lu.hpp>
#include <gabbro/matrix_market.hpp>
#include <gabbro/orthogonal.hpp>
#include <gabbro/path.hpp>
#include <gabbro/solver.hpp>
#include <gabbro/sparse.hpp>
#include <gabbro/workspace.hpp>
