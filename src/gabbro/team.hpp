// Routines to call inside a kernel of your own. <gabbro/gabbro.hpp> does not include them.
//
// team::           Every thread and vector lane of the team makes the call, with the same
//                  arguments, after a barrier of the caller's if others wrote the data. It ends
//                  with a barrier.
// thread_vector::  The same for the vector lanes of one thread. The team's other threads may do
//                  anything else.
// serial::         The calling thread alone. No argument tells where that runs, so the Views'
//                  memory is not checked.
//
// Any team size and vector length will do, and any Views that the caller can reach, those in
// scratch memory too. A call takes no scratch itself. A wrong shape or flag, or an output that
// plainly overlaps an argument, is a Kokkos::abort.
#pragma once

#include <gabbro/team_banded.hpp>
#include <gabbro/team_blas.hpp>
#include <gabbro/team_cholesky.hpp>
#include <gabbro/team_lu.hpp>
#include <gabbro/team_orthogonal.hpp>
#include <gabbro/team_spectral.hpp>
