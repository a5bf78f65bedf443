#pragma once

#include <gabbro/impl/core/memory.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

#include <sstream>

namespace gabbro::impl::ilu {

/// What an option's `max_bytes` stands for.
template <class Exec>
std::size_t memory_limit(const Exec& exec, std::size_t max_bytes) {
  return max_bytes > 0 ? max_bytes : memory_capacity(exec) / 100 * tuning::fill_memory_percent;
}

struct FillBudget {
  std::size_t bytes_per_entry;  // that will go on to be allocated
  std::size_t max_bytes;

  [[nodiscard]] std::size_t most_entries() const { return max_bytes / bytes_per_entry; }

  /// Throws OverMemoryLimit, with the size, if the factors of `a` may not have so many entries.
  void require(const Pattern& a, std::size_t entries, const std::string& fill,
               const char* remedy) const {
    if (entries <= most_entries()) return;
    throw OverMemoryLimit("gabbro::ParIlu: with " + fill + " the factors of this " + shape(a) +
                          " matrix have at least " + std::to_string(entries) +
                          " entries and need " + in_gigabytes(entries, bytes_per_entry) +
                          " of memory, but the limit is " + in_gigabytes(max_bytes) + ": " +
                          remedy);
  }

 private:
  static std::string in_gigabytes(std::size_t count, std::size_t bytes_each = 1) {
    const double bytes = static_cast<double>(count) * static_cast<double>(bytes_each);
    std::ostringstream text;
    text.precision(bytes < 1e12 ? 3 : 6);
    text << bytes / 1e9 << " GB";
    return text.str();
  }
};

}  // namespace gabbro::impl::ilu
