// Routines on many matrices at once. The first index of every View is the batch's. No call waits.
// A wrong shape or flag throws std::invalid_argument before anything is written, as does an output
// that is also an input.
#pragma once

#include <gabbro/batched_lu.hpp>
#include <gabbro/batched_orthogonal.hpp>
#include <gabbro/batched_rank_k.hpp>
