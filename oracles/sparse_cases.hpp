// Sparse test matrices: patterns first, and then values for them. H is float, double or a
// std::complex of either.
#pragma once

#include <oracles/sparse_oracle.hpp>

#include <functional>
#include <set>
#include <string>

namespace gabbro::test {

struct Pattern {
  std::string name;
  std::vector<std::set<int>> rows;
};

Pattern band(int n, int below, int above);

/// Each point of a grid with its nearest neighbours: 7 entries, or 5 if the grid is flat.
Pattern stencil(int nx, int ny, int nz);

/// A band that joins even rows only to odd ones, so that its graph has no triangles.
Pattern odd_band(int n, int below, int above);

/// Tridiagonal, with one dense row and column.
Pattern arrow(int n, int hub);

/// Row i has its diagonal, and up to `count(i)` columns drawn from those within `reach` of it.
Pattern scattered(const char* name, int n, int reach, const std::function<int(int)>& count);

/// A graph whose degrees follow a power law: each point joins `links` earlier ones, which it draws
/// by their degree (Barabasi and Albert, Science 286, 1999). So the hubs come first.
Pattern power_law(int n, int links);

Pattern short_rows(int n);

/// Runs of short, medium and long rows that refer to each other.
Pattern mixed_rows(int n);

/// Rows that would be mostly padding if each were as long as the longest near it.
Pattern lone_rows(int n);

/// No row is long, but the longest lower part and the longest upper one together are.
Pattern one_sided_rows(int n);

/// Random values, with each diagonal entry over twice the rest of its row, and of either sign.
template <class H>
oracle::Csr<H> dominant(const Pattern& pattern, std::uint64_t seed = 1);

/// A Hermitian matrix on the pattern and its transpose, with a diagonal over twice the rest.
template <class H>
oracle::Csr<H> positive_definite(const Pattern& pattern, std::uint64_t seed = 1);

/// Unsorted rows of 0 to `longest` random entries, some of them duplicates.
template <class H>
oracle::Csr<H> random_rows(int rows, int cols, int longest, std::uint64_t seed);

enum class Disorder { Reversed, Shuffled, Duplicated, DuplicatedAndShuffled };

/// The same matrix, stored another way.
template <class H>
oracle::Csr<H> disordered(const oracle::Csr<H>& a, Disorder disorder);

/// The nonzeros of a matrix that is spelled out by rows.
template <class T>
oracle::Csr<oracle::Host<T>> nonzeros_of(
    std::initializer_list<std::initializer_list<oracle::Host<T>>> rows) {
  oracle::Csr<oracle::Host<T>> a;
  for (const auto& row : rows) {
    for (int j = 0; j < std::ssize(row); ++j) {
      if (row.begin()[j] != oracle::Host<T>(0)) a.add(j, row.begin()[j]);
    }
    a.end_row();
  }
  return a;
}

}  // namespace gabbro::test
