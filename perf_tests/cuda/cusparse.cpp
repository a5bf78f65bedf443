// cuSPARSE's product, triangular solves and exact ILU(0). NVIDIA has deprecated the last, and
// offers nothing in its place.
#define DISABLE_CUSPARSE_DEPRECATED

#include "support.hpp"

#include <cusparse.h>

namespace gabbro::bench::peer {
namespace {

auto make_cusparse(Stream stream) {
  auto handle = make_handle(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), stream), "cusparseSetStream");
  return handle;
}

template <class T>
cudaDataType data_type() {
  return for_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
}

// The descriptors take pointers to change, though these calls only read a matrix and an input.
template <class T>
std::shared_ptr<cusparseSpMatDescr> describe_matrix(const Csr<T>& a) {
  cusparseSpMatDescr_t matrix = nullptr;
  check(cusparseCreateCsr(&matrix, a.rows, a.rows, a.nonzeros, const_cast<int*>(a.row_map),
                          const_cast<int*>(a.columns), const_cast<T*>(a.values), CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, data_type<T>()),
        "cusparseCreateCsr");
  return {matrix, cusparseDestroySpMat};
}

template <class T>
std::shared_ptr<cusparseDnVecDescr> describe_vector(int size, const T* values) {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, size, const_cast<T*>(values), data_type<T>()),
        "cusparseCreateDnVec");
  return {vector, cusparseDestroyDnVec};
}

/// Solves with one triangle of the factors.
template <class T>
class Triangle {
 public:
  /// `any` is some vector of the right length, as the analysis asks for one.
  Triangle(Stream stream, const Csr<T>& factors, bool lower, T* any)
      : handle_(make_cusparse(stream)),
        matrix_(describe_matrix(factors)),
        b_(describe_vector(factors.rows, any)),
        x_(describe_vector(factors.rows, any)) {
    auto fill = lower ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER;
    auto diagonal = lower ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)),
          "cusparseSpMatSetAttribute");
    check(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof(diagonal)),
          "cusparseSpMatSetAttribute");
    forget_analysis();
  }

  void forget_analysis() {
    analysis_ = make_handle(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
    std::size_t bytes = 0;
    call(cusparseSpSV_bufferSize, &bytes);
    if (!work_) work_ = allocate<char>(bytes);
  }

  void analyse() const { call(cusparseSpSV_analysis, work_.get()); }

  void solve(const T* b, T* x) const {
    check(cusparseDnVecSetValues(b_.get(), const_cast<T*>(b)), "cusparseDnVecSetValues");
    check(cusparseDnVecSetValues(x_.get(), x), "cusparseDnVecSetValues");
    call(cusparseSpSV_solve);
  }

 private:
  template <class Function, class... More>
  void call(Function function, More... more) const {
    alignas(Vendor<T>) const T one = 1;
    check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), b_.get(),
                   x_.get(), data_type<T>(), CUSPARSE_SPSV_ALG_DEFAULT, analysis_.get(), more...),
          "cuSPARSE's SpSV");
  }

  std::shared_ptr<cusparseContext> handle_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> b_;
  std::shared_ptr<cusparseDnVecDescr> x_;
  std::shared_ptr<char> work_;
  std::shared_ptr<cusparseSpSVDescr> analysis_;
};

}  // namespace

template <class T>
Action cusparse_spmv(Stream stream, const Csr<T>& a, const T* x, T* y) {
  const auto call = [handle = make_cusparse(stream), matrix = describe_matrix(a),
                     in = describe_vector(a.rows, x),
                     out = describe_vector(a.rows, y)](auto function, auto last) {
    alignas(Vendor<T>) const T factors[] = {1, 0};
    check(
        function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &factors[0], matrix.get(),
                 in.get(), &factors[1], out.get(), data_type<T>(), CUSPARSE_SPMV_ALG_DEFAULT, last),
        "cuSPARSE's SpMV");
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const auto work = allocate<char>(bytes);
#if CUSPARSE_VERSION >= 12300
  call(cusparseSpMV_preprocess, work.get());
#endif
  return [=] { call(cusparseSpMV, work.get()); };
}

template <class T>
Spsv<T> cusparse_spsv(Stream stream, const Csr<T>& factors) {
  const auto between = allocate<T>(factors.rows);
  const auto lower = std::make_shared<Triangle<T>>(stream, factors, true, between.get());
  const auto upper = std::make_shared<Triangle<T>>(stream, factors, false, between.get());
  const Action forget_analysis = [=] {
    lower->forget_analysis();
    upper->forget_analysis();
  };
  const Action analyse = [=] {
    lower->analyse();
    upper->analyse();
  };
  const auto solve = [=](const T* b, T* x) {
    lower->solve(b, between.get());
    upper->solve(between.get(), x);
  };
  return {forget_analysis, analyse, solve};
}

template <class T>
Csrilu02 csrilu02(Stream stream, const Csr<T>& a, bool use_levels, T* factors) {
  const auto handle = make_cusparse(stream);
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

#define GABBRO_INSTANTIATE(T)                                         \
  template Action cusparse_spmv(Stream, const Csr<T>&, const T*, T*); \
  template Spsv<T> cusparse_spsv(Stream, const Csr<T>&);              \
  template Csrilu02 csrilu02(Stream, const Csr<T>&, bool, T*);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
