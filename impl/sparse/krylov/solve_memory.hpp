#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

namespace gabbro::impl::krylov {

/// One solve's use of a slot of the workspace. A preconditioner or a callback may start another
/// solve, which then allocates its own memory.
template <class Exec, Slot Which>
class SolveMemory {
 public:
  explicit SolveMemory(const Exec& exec) : exec_(exec), workspace_(exec) { ++depth(); }
  ~SolveMemory() { --depth(); }
  SolveMemory(const SolveMemory&) = delete;
  SolveMemory& operator=(const SolveMemory&) = delete;

  template <class T>
  T* get(Index count) {
    if (depth() == 1) return workspace_.template get<T>(Which, count);
    own_ = allocate_vector<char>(exec_, "gabbro::krylov", count * sizeof(T));
    return reinterpret_cast<T*>(own_.data());
  }

 private:
  static int& depth() {
    thread_local int count = 0;
    return count;
  }

  const Exec& exec_;
  Workspace<Exec> workspace_;
  VectorOn<char, Exec> own_;
};

}  // namespace gabbro::impl::krylov
