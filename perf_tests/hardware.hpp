// The machine, and the least time in which it could do a piece of work.
#pragma once

#include "case.hpp"

namespace gabbro::bench {

std::string hardware_name();

/// The larger of bytes / copy bandwidth and flops / gemm rate. Each rate is measured once.
double floor_ms(Scalar scalar, double bytes, double flops);

/// The rates that have been measured so far, as a sentence, or nothing.
std::string measured_rates();

}  // namespace gabbro::bench
