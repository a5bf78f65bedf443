#include <oracles/sparse_cases.hpp>

#include <map>
#include <utility>

namespace gabbro::test {

Pattern band(int n, int below, int above) {
  Pattern pattern{"band of " + std::to_string(n) + " rows, -" + std::to_string(below) + " to +" +
                      std::to_string(above),
                  std::vector<std::set<int>>(n)};
  for (int i = 0; i < n; ++i) {
    for (int j = std::max(i - below, 0); j <= std::min(i + above, n - 1); ++j) {
      pattern.rows[i].insert(j);
    }
  }
  return pattern;
}

Pattern stencil(int nx, int ny, int nz) {
  const int n = nx * ny * nz;
  Pattern pattern{"stencil of " + std::to_string(n) + " points", band(n, 0, 0).rows};
  for (const auto& [step, period] : {std::pair{1, nx}, {nx, nx * ny}, {nx * ny, n}}) {
    for (int i = 0; i < n; ++i) {
      if (i % period + step >= period) continue;
      pattern.rows[i].insert(i + step);
      pattern.rows[i + step].insert(i);
    }
  }
  return pattern;
}

Pattern odd_band(int n, int below, int above) {
  Pattern pattern = band(n, below, above);
  pattern.name = "odd " + pattern.name;
  for (int i = 0; i < n; ++i) {
    std::erase_if(pattern.rows[i], [i](int j) { return j != i && (i + j) % 2 == 0; });
  }
  return pattern;
}

Pattern arrow(int n, int hub) {
  Pattern pattern{"arrow at " + std::to_string(hub), band(n, 1, 1).rows};
  for (int i = 0; i < n; ++i) {
    pattern.rows[i].insert(hub);
    pattern.rows[hub].insert(i);
  }
  return pattern;
}

Pattern scattered(const char* name, int n, int reach, const std::function<int(int)>& count) {
  Pattern pattern{name, band(n, 0, 0).rows};
  oracle::Random random(n);
  for (int i = 0; i < n; ++i) {
    for (int drawn = 0; drawn < count(i); ++drawn) {
      const int j = i - reach + static_cast<int>(random.below(2 * reach + 1));
      if (0 <= j && j < n) pattern.rows[i].insert(j);
    }
  }
  return pattern;
}

Pattern power_law(int n, int links) {
  Pattern pattern{"power law", band(n, 0, 0).rows};
  oracle::Random random(n);
  std::vector<int> ends{0};  // of all links
  for (int i = 1; i < n; ++i) {
    for (int link = 0; link < links; ++link) {
      const int j = ends[random.below(std::ssize(ends))];
      pattern.rows[i].insert(j);
      pattern.rows[j].insert(i);
      ends.insert(ends.end(), {i, j});
    }
  }
  return pattern;
}

Pattern short_rows(int n) {
  return scattered("short rows", n, 9, [](int i) { return 2 + i % 3; });
}

Pattern mixed_rows(int n) {
  return scattered("mixed rows", n, 45, [](int i) { return 3 + i / 64 % 3 * (i / 64 % 3) * 14; });
}

Pattern lone_rows(int n) {
  return scattered("lone rows", n, 40, [](int i) { return i % 32 == 5 ? 24 : i % 2; });
}

Pattern one_sided_rows(int n) {
  Pattern pattern{"one-sided rows", band(n, 20, 0).rows};
  const Pattern upper = band(n, 0, 20);
  for (int i = 0; i < n; i += 2) pattern.rows[i] = upper.rows[i];
  return pattern;
}

template <class H>
oracle::Csr<H> dominant(const Pattern& pattern, std::uint64_t seed) {
  oracle::Random random(seed);
  oracle::Csr<H> a;
  for (const std::set<int>& row : pattern.rows) {
    const int i = a.rows();
    const auto values = oracle::random_vector<H>(std::ssize(row), random.below(1 << 30));
    double size = 1;
    for (const H& value : values) size += 2 * std::abs(value);
    const H diagonal = oracle::scalar<H>(i % 3 == 0 ? -size : size, size / 2);
    auto value = values.begin();
    for (const int j : row) a.add(j, j == i ? diagonal : *value++);
    a.end_row();
  }
  return a;
}

template <class H>
oracle::Csr<H> positive_definite(const Pattern& pattern, std::uint64_t seed) {
  oracle::Random random(seed);
  std::vector<std::map<int, H>> rows(pattern.rows.size());
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (const int j : pattern.rows[i]) {
      rows[i][j] = random.next<H>();
      rows[j][i] = oracle::scalar<H>(std::real(rows[i][j]), -std::imag(rows[i][j]));
    }
  }
  oracle::Csr<H> a;
  for (std::map<int, H>& row : rows) {
    double size = 1;
    for (const auto& [j, value] : row) size += 2 * std::abs(value);
    row[a.rows()] = oracle::scalar<H>(size);
    for (const auto& [j, value] : row) a.add(j, value);
    a.end_row();
  }
  return a;
}

template <class H>
oracle::Csr<H> random_rows(int rows, int cols, int longest, std::uint64_t seed) {
  oracle::Random random(seed);
  oracle::Csr<H> a;
  for (int i = 0; i < rows; ++i) {
    for (oracle::Index k = random.below(longest + 1); k > 0; --k) {
      const auto column = static_cast<int>(random.below(cols));
      a.add(column, random.next<H>());
    }
    a.end_row();
  }
  return a;
}

template <class H>
oracle::Csr<H> disordered(const oracle::Csr<H>& a, Disorder disorder) {
  const bool duplicate = disorder >= Disorder::Duplicated;
  const bool shuffle = disorder == Disorder::Shuffled || disorder > Disorder::Duplicated;
  oracle::Random random(7);
  oracle::Csr<H> result;
  for (int i = 0; i < a.rows(); ++i) {
    std::vector<std::pair<int, H>> row;
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      const int copies = duplicate && p % 3 == 0 ? 2 : 1;
      row.insert(row.end(), copies, {a.entries[p], a.values[p] / oracle::Real<H>(copies)});
    }
    if (disorder == Disorder::Reversed) std::reverse(row.begin(), row.end());
    for (auto p = std::ssize(row); shuffle && p > 1; --p)
      std::swap(row[p - 1], row[random.below(p)]);
    for (const auto& [column, value] : row) result.add(column, value);
    result.end_row();
  }
  return result;
}

#define GABBRO_INSTANTIATE(H)                                               \
  template oracle::Csr<H> dominant(const Pattern&, std::uint64_t);          \
  template oracle::Csr<H> positive_definite(const Pattern&, std::uint64_t); \
  template oracle::Csr<H> random_rows(int, int, int, std::uint64_t);        \
  template oracle::Csr<H> disordered(const oracle::Csr<H>&, Disorder);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::test
