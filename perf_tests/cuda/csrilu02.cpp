// cuSPARSE's exact ILU(0). NVIDIA has deprecated it and offers nothing in its place.
#define DISABLE_CUSPARSE_DEPRECATED

#include "support.hpp"

#include <cusparse.h>

namespace gabbro::bench::peer {

template <class T>
Csrilu02 csrilu02(Stream stream, const Csr<T>& a, bool use_levels, T* factors) {
  const auto handle = make_handle(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), stream), "cusparseSetStream");
  const auto general = make_handle(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const auto new_analysis = [] {
    return make_handle(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  };
  const auto analysis = std::make_shared<std::shared_ptr<csrilu02Info>>(new_analysis());

  const auto call = [=](auto function, auto... more) {
    check(function(handle.get(), a.rows, a.nonzeros, general.get(), as_vendor(factors), a.row_map,
                   a.columns, analysis->get(), more...),
          "cuSPARSE's csrilu02");
  };
  const auto workspace_bytes = [=] {
    int bytes = 0;
    call(for_scalar<T>(cusparseScsrilu02_bufferSize, cusparseDcsrilu02_bufferSize,
                       cusparseCcsrilu02_bufferSize, cusparseZcsrilu02_bufferSize),
         &bytes);
    return bytes;
  };
  const auto work = allocate<char>(workspace_bytes());
  const auto policy = use_levels ? CUSPARSE_SOLVE_POLICY_USE_LEVEL : CUSPARSE_SOLVE_POLICY_NO_LEVEL;
  const auto phase = [=](auto function) -> Action {
    return [=] { call(function, policy, work.get()); };
  };

  const Action forget_analysis = [=] {
    *analysis = new_analysis();
    workspace_bytes();  // cuSPARSE expects this query before each object's analysis
  };
  const Action load = [=] {
    check(cudaMemcpyAsync(factors, a.values, a.nonzeros * sizeof(T), cudaMemcpyDefault, stream),
          "cudaMemcpyAsync");
  };
  return {.forget_analysis = forget_analysis,
          .analyse = phase(for_scalar<T>(cusparseScsrilu02_analysis, cusparseDcsrilu02_analysis,
                                         cusparseCcsrilu02_analysis, cusparseZcsrilu02_analysis)),
          .load = load,
          .factor = phase(for_scalar<T>(cusparseScsrilu02, cusparseDcsrilu02, cusparseCcsrilu02,
                                        cusparseZcsrilu02))};
}

#define GABBRO_INSTANTIATE(T) template Csrilu02 csrilu02(Stream, const Csr<T>&, bool, T*);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
