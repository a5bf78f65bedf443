// The ties of a matrix-free operator, from products alone.
#pragma once

#include <gabbro/impl/sparse/krylov/probes.hpp>
#include <gabbro/impl/sparse/krylov/ties.hpp>

namespace gabbro::impl::krylov {

template <class T>
struct ProbedRow {
  T first_quotient;
  Real<T> beside;    // the size of its entries beside the diagonal
  Real<T> ordinary;  // about the norm of an ordinary neighbour, if it is tied
};

/// A row of a product, divided by its entry of the probe, varies by what is beside the diagonal.
template <class T>
struct CompareQuotients {
  bool is_first;
  const T* probe;
  const T* product;
  const T* row_norms;
  ProbedRow<T>* rows;

  KOKKOS_FUNCTION void operator()(Index i, NormRange& range) const {
    const T quotient = divide(product[i], probe[i]);
    ProbedRow<T>& row = rows[i];
    if (is_first) row = {quotient, 0, 0};
    const Real<T> noise = Real<T>(tuning::probed_noise) * real_part(row_norms[i]);
    row.beside = larger(row.beside, largest_part(quotient - row.first_quotient) - noise);
    if (is_finite(row.beside)) range.greatest = larger<double>(range.greatest, row.beside);
  }
};

template <class T>
struct SelectRowsBelow {
  const T* row_norms;
  double limit;
  T* selection;

  KOKKOS_FUNCTION void operator()(Index i) const {
    selection[i] = real_part(row_norms[i]) > limit ? 0 : 1;
  }
};

template <class T>
struct TakeOrdinary {
  const T* couplings;  // to the selected unknowns
  const T* selection;
  ProbedRow<T>* rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Real<T> size = real_part(couplings[i]);
    if (selection[i] == T(0) && tie_ratio<T> / 4 * size < rows[i].beside)
      rows[i].ordinary = larger(rows[i].ordinary, 4 * size);
  }
};

/// Tied rows cannot be added up here, so each must hold by itself.
template <class T>
struct MeasureProbedTies {
  const ProbedRow<T>* rows;
  const T* terms;
  const T* x;
  const T* r;

  KOKKOS_FUNCTION void operator()(Index i, TiedResidual& found) const {
    found.join({0, largest_part(x[i])});
    const ProbedRow<T> row = rows[i];
    if (row.ordinary > 0) found.add_row<T>(largest_part(r[i]), real_part(terms[i]), row.ordinary);
  }
};

/// Both of its calls wait.
template <class Exec, class T>
class ProbedTies {
 public:
  void find(const Probes<Exec, T>& probes, const T* row_norms, double least_norm) {
    const Problem<Exec, T>& problem = probes.problem;
    const Index n = problem.a.rows;
    rows_ = allocate_vector<ProbedRow<T>>(problem.exec, "gabbro::krylov::ties", n);
    NormRange beside;
    for (int number = 0; number <= tuning::row_probes; ++number) {
      probes.multiply(number, nullptr);
      beside = problem.template reduce_rows<NormRange>(
          "gabbro::krylov::compare_quotients",
          CompareQuotients<T>{number == 0, probes.probe.data, probes.product.data, row_norms,
                              rows_.data()});
    }
    if (beside.greatest < tie_ratio<T> / 4 * least_norm) return;

    sums_ = allocate_vector<T>(problem.exec, "gabbro::krylov::ties", n);
    const auto selection = allocate_vector<T>(problem.exec, "gabbro::krylov::ties", n);
    // What is ordinary differs from row to row, so each scale has its turn.
    double scale = least_norm;
    while (scale < beside.greatest) {
      problem.for_rows(
          "gabbro::krylov::select_rows",
          SelectRowsBelow<T>{row_norms, scale * std::sqrt(tie_ratio<T>), selection.data()});
      probes.add_up_rows(tuning::row_probes, selection.data(), nullptr, sums_.data());
      problem.for_rows("gabbro::krylov::take_ordinary",
                       TakeOrdinary<T>{sums_.data(), selection.data(), rows_.data()});
      scale *= tie_ratio<T>;
    }
    problem.exec.fence("gabbro: the ties are found");
  }

  [[nodiscard]] TiedResidual measure(const Probes<Exec, T>& probes, const T* x, const T* r) const {
    if (sums_.size() == 0) return {};
    probes.add_up_rows(tuning::uneven_row_probes, x, nullptr, sums_.data());
    return probes.problem.template reduce_rows<TiedResidual>(
        "gabbro::krylov::measure_ties", MeasureProbedTies<T>{rows_.data(), sums_.data(), x, r});
  }

 private:
  VectorOn<ProbedRow<T>, Exec> rows_;
  VectorOn<T, Exec> sums_;  // empty unless some row has a penalty beside its diagonal
};

}  // namespace gabbro::impl::krylov
