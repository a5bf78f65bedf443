// The machine, and the least time in which it could do a piece of work.
#pragma once

#include "case.hpp"

#include <functional>

namespace gabbro::bench {

std::string hardware_name();

/// A parallel loop on the CPU. A single iteration keeps all the threads for itself.
void for_each_on_host(int count, const std::function<void(int)>& body);

/// The larger of bytes / copy bandwidth and flops / gemm rate. Each rate is measured once.
double floor_ms(Scalar scalar, double bytes, double flops);

/// The rates that have been measured so far, as a sentence, or nothing.
std::string measured_rates();

}  // namespace gabbro::bench
