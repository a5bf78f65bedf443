// The body of a Matrix Market file, and its way into compressed rows.
#include <gabbro/impl/sparse/io/header.hpp>
#include <gabbro/impl/sparse/io/host_files.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace gabbro::impl::io {
namespace {

using Symmetry = Header::Symmetry;

struct Position {
  int row;
  int col;
};

template <class T>
struct Entry : Position {
  T value;
};

/// The positions of an array: down each column, in the lower triangle if there is a symmetry.
class ArrayOrder {
 public:
  explicit ArrayOrder(const Header& header)
      : rows_(header.rows), symmetry_(header.symmetry), next_{first_row(0), 0} {}

  Position next() {
    if (next_.row == rows_) next_ = {first_row(next_.col + 1), next_.col + 1};
    return {next_.row++, next_.col};
  }

 private:
  [[nodiscard]] int first_row(int col) const {
    if (symmetry_ == Symmetry::General) return 0;
    return symmetry_ == Symmetry::SkewSymmetric ? col + 1 : col;
  }

  int rows_;
  Symmetry symmetry_;
  Position next_;
};

/// Refuses a file with a symmetry that lists both (i, j) and (j, i), as mirroring would double
/// them. Positions are only remembered once both triangles have appeared.
class MirrorCheck {
 public:
  template <class Entries>
  void check_last(const WordReader& file, const Entries& entries) {
    const Position last = entries.back();
    lower_ = lower_ || last.row > last.col;
    upper_ = upper_ || last.row < last.col;
    if (!lower_ || !upper_ || last.row == last.col) return;
    for (; remembered_ < entries.size(); ++remembered_) listed_.insert(key(entries[remembered_]));
    if (!listed_.contains(key({last.col, last.row}))) return;
    const std::string i = std::to_string(last.row + 1);
    const std::string j = std::to_string(last.col + 1);
    file.fail("both (" + i + ", " + j + ") and (" + j + ", " + i +
              ") are listed, but the banner says that one implies the other; list one triangle, "
              "or make the banner say general");
  }

 private:
  static std::int64_t key(Position position) { return position.row * size_limit + position.col; }

  bool lower_ = false;
  bool upper_ = false;
  std::size_t remembered_ = 0;
  std::unordered_set<std::int64_t> listed_;
};

template <class T>
WordReader& body_for(MatrixMarketReader& reader) {
  MatrixMarketInput& input = MatrixMarketInput::of(reader);
  if (input.header.is_complex() && !has_two_parts<T>) {
    input.file.fail_at(
        input.banner_line,
        "the values are complex, and cannot be read as real; read them as Kokkos::complex");
  }
  return input.file;
}

void check_word_count(const WordReader& file, const Header& header) {
  if (file.words().size() == words_per_entry(header)) return;
  std::string form = header.format == Header::Format::Coordinate ? " row column" : "";
  if (header.field != Header::Field::Pattern) {
    form += header.is_complex() ? " real imaginary" : " value";
  }
  file.fail("the banner calls for '" + form.substr(1) + "', but the line is " + quote(file.line()));
}

Position read_position(const WordReader& file, const Header& header) {
  return {static_cast<int>(file.integer(0, "the row index", 1, header.rows) - 1),
          static_cast<int>(file.integer(1, "the column index", 1, header.cols) - 1)};
}

template <class T>
T read_value(const WordReader& file, const Header& header) {
  using R = decltype(std::real(T()));
  if (header.field == Header::Field::Pattern) return T(1);
  const std::size_t last = file.words().size() - 1;
  if constexpr (has_two_parts<T>) {
    if (header.is_complex()) return {file.real<R>(last - 1), file.real<R>(last)};
  }
  return T(file.real<R>(last));
}

/// The entries as the file lists them.
template <class T>
std::vector<Entry<T>> read_body(WordReader& file, const Header& header) {
  const bool array = header.format == Header::Format::Array;
  const std::string promised = std::to_string(header.entries) + " entries that the header promises";
  ArrayOrder array_order(header);
  MirrorCheck mirror_check;
  std::vector<Entry<T>> entries;
  // Only a known length has vouched for the header's count.
  if (file.bytes_left()) entries.reserve(header.entries);
  for (std::int64_t k = 0; k < header.entries; ++k) {
    if (!file.next_data_line()) {
      file.fail("the file ends after " + std::to_string(k) + " of the " + promised);
    }
    check_word_count(file, header);
    entries.push_back(
        {array ? array_order.next() : read_position(file, header), read_value<T>(file, header)});
    if (header.symmetry != Symmetry::General) mirror_check.check_last(file, entries);
  }
  if (file.next_data_line()) file.fail(quote(file.line()) + " comes after all the " + promised);
  return entries;
}

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (has_two_parts<T>) {
    if (symmetry == Symmetry::Hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::SkewSymmetric ? -value : value;
}

template <class T>
void add_mirror_images(const WordReader& file, Symmetry symmetry, std::vector<Entry<T>>& entries) {
  const auto off_diagonal = [](const Position& at) { return at.row != at.col; };
  const std::int64_t listed = std::ssize(entries);
  const std::int64_t total = listed + std::count_if(entries.begin(), entries.end(), off_diagonal);
  if (total > size_limit) {
    file.fail("mirroring gives " + std::to_string(total) + " entries, past the limit of " +
              std::to_string(size_limit));
  }
  entries.reserve(total);
  for (std::int64_t k = 0; k < listed; ++k) {
    const Entry<T> entry = entries[k];
    if (off_diagonal(entry)) {
      entries.push_back({{entry.col, entry.row}, mirrored(entry.value, symmetry)});
    }
  }
}

/// Sorts by row and column, and adds up duplicates in the order of the file.
template <class T>
HostCsr<T, int> compress(const Header& header, std::vector<Entry<T>> entries) {
  const auto before = [](const Position& a, const Position& b) {
    return a.row != b.row ? a.row < b.row : a.col < b.col;
  };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) {
    std::stable_sort(entries.begin(), entries.end(), before);
  }

  HostCsr<T, int> a{header.rows, header.cols, {}, {}, {}};
  a.row_map.resize(static_cast<std::size_t>(header.rows) + 1);
  a.columns.reserve(entries.size());
  a.values.reserve(entries.size());
  for (const Entry<T>& entry : entries) {
    int& row_length = a.row_map[entry.row + 1];
    if (row_length > 0 && a.columns.back() == entry.col) {
      a.values.back() += entry.value;
    } else {
      ++row_length;
      a.columns.push_back(entry.col);
      a.values.push_back(entry.value);
    }
  }
  std::partial_sum(a.row_map.begin(), a.row_map.end(), a.row_map.begin());
  return a;
}

}  // namespace

template <class T>
HostCsr<T, int> read_matrix(MatrixMarketReader& reader) {
  WordReader& file = body_for<T>(reader);
  const Header& header = reader.header();
  auto entries = read_body<T>(file, header);
  if (header.symmetry != Symmetry::General) add_mirror_images(file, header.symmetry, entries);
  return compress(header, std::move(entries));
}

template <class T>
std::vector<T> read_vector(MatrixMarketReader& reader) {
  WordReader& file = body_for<T>(reader);
  const Header& header = reader.header();
  if (header.rows != 1 && header.cols != 1) {
    file.fail("a vector has one column or one row, but this is " + std::to_string(header.rows) +
              " x " + std::to_string(header.cols));
  }
  const int size = header.rows * header.cols;
  if (size - header.entries > empty_row_limit) {
    file.fail("the vector is past the limit of " + std::to_string(empty_row_limit) +
              " entries that the file does not list");
  }
  const auto entries = read_body<T>(file, header);
  std::vector<T> x(size);
  for (const Entry<T>& entry : entries) {
    T& sum = x[entry.row + entry.col];
    sum = sum == T(0) ? entry.value : sum + entry.value;  // 0 + -0 would lose the sign
  }
  return x;
}

#define GABBRO_INSTANTIATE(T)                                   \
  template HostCsr<T, int> read_matrix<T>(MatrixMarketReader&); \
  template std::vector<T> read_vector<T>(MatrixMarketReader&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::impl::io
