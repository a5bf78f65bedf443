#include <oracles/sparse_oracle.hpp>

#include <map>
#include <utility>

namespace gabbro::oracle {
namespace {

template <class T>
Factors<T> split(const Csr<T>& lu) {
  Factors<T> factors;
  for (int i = 0; i < lu.rows(); ++i) {
    for (int p = lu.row_map[i]; p < lu.row_map[i + 1]; ++p) {
      (lu.entries[p] < i ? factors.lower : factors.upper).add(lu.entries[p], lu.values[p]);
    }
    factors.lower.add(i, T(1));
    factors.lower.end_row();
    factors.upper.end_row();
  }
  return factors;
}

// One row of a matrix, held densely, that knows which columns it has touched.
template <class T>
class DenseRow {
 public:
  explicit DenseRow(int size) : values_(size), touched_(size) {}

  void add(int column, T value) {
    if (!touched_[column]) columns_.push_back(column);
    touched_[column] = true;
    values_[column] += value;
  }
  T operator[](int column) const { return values_[column]; }

  void drain_into(Norm& sum) {
    for (const int column : columns_) {
      sum.add(std::exchange(values_[column], T(0)));
      touched_[column] = false;
    }
    columns_.clear();
  }

 private:
  std::vector<T> values_;
  std::vector<bool> touched_;
  std::vector<int> columns_;
};

template <class T>
double distance(const Csr<T>& a, const Csr<T>& reference) {
  const bool same_pattern = a.row_map == reference.row_map && a.entries == reference.entries;
  return same_pattern ? oracle::distance(a.values, reference.values)
                      : std::numeric_limits<double>::infinity();
}

}  // namespace

template <class T>
RowProduct row_product(const Csr<T>& a, int row, const std::vector<T>& x) {
  RowProduct product;
  for (int p = a.row_map[row]; p < a.row_map[row + 1]; ++p) {
    const Exact term = Exact(a.values[p]) * Exact(x[a.entries[p]]);
    product.value += term;
    product.magnitude += std::abs(term);
  }
  return product;
}

template <class T>
double relative_residual(const Csr<T>& a, const std::vector<T>& b, const std::vector<T>& x) {
  long double residual = 0;  // these have the range that the norms may lack in double
  long double of_b = 0;
  for (int i = 0; i < a.rows(); ++i) {
    residual += std::norm(Exact(b[i]) - row_product(a, i, x).value);
    of_b += std::norm(Exact(b[i]));
  }
  return residual == 0 ? 0 : static_cast<double>(std::sqrt(residual / of_b));
}

template <class T>
Csr<T> canonical(const Csr<T>& a) {
  Csr<T> result;
  std::vector<std::pair<int, T>> row;
  for (int i = 0; i < a.rows(); ++i) {
    row.assign(1, {i, T(0)});
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      row.emplace_back(a.entries[p], a.values[p]);
    }
    std::stable_sort(row.begin(), row.end(), [](auto& x, auto& y) { return x.first < y.first; });
    int previous = -1;
    for (const auto& [column, value] : row) {
      if (std::exchange(previous, column) == column) {
        result.values.back() += value;
      } else {
        result.add(column, value);
      }
    }
    result.end_row();
  }
  return result;
}

template <class T>
Csr<T> with_fill(const Csr<T>& a, int fill) {
  Csr<T> result;
  std::vector<int> levels;  // of the result's entries
  std::vector<int> diagonal;
  for (int i = 0; i < a.rows(); ++i) {
    std::map<int, std::pair<int, T>> row{{i, {}}};  // from the column to the level and the value
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) row[a.entries[p]].second += a.values[p];
    for (const auto& [k, entry] : row) {  // which meets the fill that it adds
      if (k == i) diagonal.push_back(static_cast<int>(levels.size()));
      result.add(k, entry.second);
      levels.push_back(entry.first);
      if (k >= i) continue;
      for (int q = diagonal[k] + 1; q < result.row_map[k + 1]; ++q) {
        const int level = entry.first + levels[q] + 1;
        if (level > fill) continue;
        int& least = row.try_emplace(result.entries[q], level, T(0)).first->second.first;
        least = std::min(least, level);
      }
    }
    result.end_row();
  }
  return result;
}

template <class T>
Factors<T> ilu0(const Csr<T>& a) {
  Csr<T> lu = canonical(a);
  auto& [row_map, entries, values] = lu;
  std::vector<int> diagonal(lu.rows());
  std::vector<int> position(lu.rows(), -1);  // of each column in the current row
  for (int i = 0; i < lu.rows(); ++i) {
    for (int p = row_map[i]; p < row_map[i + 1]; ++p) position[entries[p]] = p;
    diagonal[i] = position[i];
    for (int p = row_map[i]; p < diagonal[i]; ++p) {
      const int k = entries[p];
      values[p] /= values[diagonal[k]];
      for (int q = diagonal[k] + 1; q < row_map[k + 1]; ++q) {
        const int target = position[entries[q]];
        if (target >= 0) values[target] -= values[p] * values[q];
      }
    }
    for (int p = row_map[i]; p < row_map[i + 1]; ++p) position[entries[p]] = -1;
  }
  return split(lu);
}

template <class T>
Residuals residuals(const Csr<T>& a, const Factors<T>& factors) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  const Csr<T> sorted = canonical(a);
  const auto& [lower, upper] = factors;
  DenseRow<Wide> row(a.rows());
  Norm on_pattern;
  Norm full;
  for (int i = 0; i < a.rows(); ++i) {
    for (int p = lower.row_map[i]; p < lower.row_map[i + 1]; ++p) {
      const int k = lower.entries[p];
      for (int q = upper.row_map[k]; q < upper.row_map[k + 1]; ++q) {
        row.add(upper.entries[q], -Wide(lower.values[p]) * Wide(upper.values[q]));
      }
    }
    for (int p = sorted.row_map[i]; p < sorted.row_map[i + 1]; ++p) {
      row.add(sorted.entries[p], Wide(sorted.values[p]));
      on_pattern.add(row[sorted.entries[p]]);
    }
    row.drain_into(full);
  }
  const double scale = norm(sorted.values);
  return {relative(on_pattern.value(), scale), relative(full.value(), scale)};
}

template <class T>
double distance(const Factors<T>& factors, const Factors<T>& reference) {
  return worse(distance(factors.lower, reference.lower), distance(factors.upper, reference.upper));
}

template <class T>
std::vector<T> solve(const Factors<T>& factors, std::vector<T> b) {
  const auto& [lower, upper] = factors;
  for (int i = 0; i < lower.rows(); ++i) {
    for (int p = lower.row_map[i]; p < lower.row_map[i + 1] - 1; ++p) {
      b[i] -= lower.values[p] * b[lower.entries[p]];
    }
  }
  for (int i = upper.rows() - 1; i >= 0; --i) {
    for (int p = upper.row_map[i] + 1; p < upper.row_map[i + 1]; ++p) {
      b[i] -= upper.values[p] * b[upper.entries[p]];
    }
    b[i] /= upper.values[upper.row_map[i]];
  }
  return b;
}

#define GABBRO_INSTANTIATE(T)                                                                     \
  template RowProduct row_product(const Csr<T>&, int, const std::vector<T>&);                     \
  template double relative_residual(const Csr<T>&, const std::vector<T>&, const std::vector<T>&); \
  template Csr<T> canonical(const Csr<T>&);                                                       \
  template Csr<T> with_fill(const Csr<T>&, int);                                                  \
  template Factors<T> ilu0(const Csr<T>&);                                                        \
  template Residuals residuals(const Csr<T>&, const Factors<T>&);                                 \
  template double distance(const Factors<T>&, const Factors<T>&);                                 \
  template std::vector<T> solve(const Factors<T>&, std::vector<T>);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle
