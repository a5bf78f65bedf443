#include "routines.hpp"

#include "cuda/peers.hpp"

#include <algorithm>

namespace gabbro::bench {
namespace {

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

void require_peer(const Routine& routine, const std::string& name) {
  if (name == "none" || (name == "openblas" && !routine.sparse())) return;
  if (!contains(routine.cuda_peers, name)) {
    throw Unavailable(routine.name + " has no peer called " + name);
  }
  if (!peer::available) throw Unavailable("the peer " + name + " needs a CUDA build");
}

}  // namespace

const std::vector<Routine>& routines() {
  static const std::vector<Layout> single{Layout::Column, Layout::Row};
  static const std::vector<Layout> batched{Layout::Column, Layout::Row, Layout::BatchFastest};
  static const std::vector<std::string> ilu_peers{"classic-sweep", "csrilu02-numeric",
                                                  "csrilu02-total"};
  static const std::vector<Routine> table{
      {"getf2", run_getf2, "MxN", "1024:16384x32,128", 1, single, {"cusolver"}},
      {"batched_syr2k", run_batched_syr2k, "NxK", "8:64", 2000, batched, {"gemm+fold"}, true},
      {"batched_her2k", run_batched_her2k, "NxK", "8:64", 2000, batched, {"gemm+fold"}, true},
      {"parilu", run_parilu, "INPUT", "laplace3d:64", 1, {Layout::Csr}, ilu_peers},
  };
  return table;
}

const Routine* find_routine(const std::string& name) {
  for (const Routine& routine : routines()) {
    if (routine.name == name) return &routine;
  }
  return nullptr;
}

std::string default_peer(const Routine& routine) {
  return peer::available ? routine.cuda_peers.front() : "none";
}

Result run(const Case& request) {
  const Routine* routine = find_routine(request.routine);
  if (routine == nullptr) throw Unavailable("there is no routine " + request.routine);
  if (!contains(routine->layouts, request.layout)) {
    throw Unavailable(routine->name + " has no layout " + name_of(request.layout, layout_names));
  }
  if (routine->default_batch == 1 && request.batch != 1) {
    throw Unavailable(routine->name + " takes no batch");
  }
  require_peer(*routine, request.peer);

  const ScopedPath path(request.path);
  Result result = routine->run(request);
  if (request.peer == "openblas") result.peer_ms = result.lapack_ms;
  return result;
}

}  // namespace gabbro::bench
