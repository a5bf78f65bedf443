// Routines to call inside a kernel of your own. <gabbro/gabbro.hpp> does not include them.
//
// Every thread and vector lane of the team makes the call, with the same arguments, after a barrier
// of the caller's if others wrote the data. Any team size and vector length will do, and any Views
// that the team can reach, those in scratch memory too. A call takes no scratch itself, and ends
// with a barrier. A wrong shape or flag, or an output that plainly overlaps an argument, is a
// Kokkos::abort.
#pragma once

#include <gabbro/team_blas.hpp>
#include <gabbro/team_lu.hpp>
#include <gabbro/team_orthogonal.hpp>
