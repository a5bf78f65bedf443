// Kokkos has no public way to ask whether a thread is in a kernel, so each backend has its own.
#include <gabbro/impl/core/host_call.hpp>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <thread>

namespace gabbro::impl {
namespace {

/// The level also counts a region of one thread, which omp_in_parallel does not.
bool in_openmp_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_level() > 0;
#else
  return false;
#endif
}

#if defined(KOKKOS_ENABLE_SERIAL) && defined(__GLIBC__)
/// Another thread may hold the lock for a kernel of its own. Only glibc's record tells them apart.
bool is_locked_by_this_thread(std::mutex& mutex) {
  const int owner = __atomic_load_n(&mutex.native_handle()->__data.__owner, __ATOMIC_RELAXED);
  return owner != 0 && owner == syscall(SYS_gettid);
}

bool in_serial_kernel(std::mutex* instance) {
  using Kokkos::Impl::SerialInternal;
  const auto runs_here = [](SerialInternal* internal) {
    return is_locked_by_this_thread(internal->m_instance_mutex);
  };
  if (instance != nullptr && is_locked_by_this_thread(*instance)) return true;
  // A global fence holds the list while it waits for kernels, perhaps for this thread's.
  constexpr int attempts = 100;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (const std::unique_lock list(SerialInternal::all_instances_mutex, std::try_to_lock); list) {
      return std::any_of(SerialInternal::all_instances.begin(), SerialInternal::all_instances.end(),
                         runs_here);
    }
    std::this_thread::yield();
  }
  return runs_here(Kokkos::Serial().impl_internal_space_instance());
}
#else
bool in_serial_kernel(std::mutex* /*instance*/) { return false; }
#endif

#if defined(KOKKOS_ENABLE_THREADS) && defined(__GLIBC__)
/// Each worker of the pool keeps its record on its own stack.
bool is_threads_worker() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  void* stack = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &stack, &bytes);
  pthread_attr_destroy(&attributes);
  for (int rank = 0; rank < Kokkos::Threads().concurrency(); ++rank) {
    const auto record =
        reinterpret_cast<std::uintptr_t>(Kokkos::Impl::ThreadsInternal::get_thread(rank));
    if (record - reinterpret_cast<std::uintptr_t>(stack) < bytes) return true;
  }
  return false;
}

/// Only the thread that initialized Kokkos launches, and it works as the pool's last rank.
bool in_threads_kernel() {
  using Kokkos::Impl::ThreadsInternal;
  if (!Kokkos::is_initialized()) return false;
  if (ThreadsInternal::is_process()) {
    return ThreadsInternal::get_thread(Kokkos::Threads().concurrency() - 1)->state() !=
           Kokkos::Impl::ThreadState::Inactive;
  }
  thread_local const bool is_worker = is_threads_worker();
  return is_worker;
}
#else
bool in_threads_kernel() { return false; }
#endif

}  // namespace

void require_outside_kernels(const char* routine, std::mutex* instance) {
  if (!in_openmp_region() && !in_serial_kernel(instance) && !in_threads_kernel()) return;
  throw std::logic_error(std::string("gabbro::") + routine +
                         ": this is a host call, but was made inside a Kokkos kernel or an OpenMP "
                         "region. What a kernel may call is in <gabbro/team.hpp>");
}

}  // namespace gabbro::impl
