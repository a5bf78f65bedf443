// Makes a batched call on host matrices, placed in a layout or as a Ragged.
#pragma once

#include <oracles/solves_oracle.hpp>
#include <support/device_ragged.hpp>

#include <variant>

namespace gabbro::test {

using Storage = std::variant<Layout, Placing>;

/// Members' extents, and how they are stored.
struct BatchCase {
  std::vector<std::pair<int, int>> shapes;
  Storage storage;

  [[nodiscard]] Index count() const { return std::ssize(shapes); }
  [[nodiscard]] int most_cols() const {
    return std::ranges::max(shapes, {}, [](const auto& shape) { return shape.second; }).second;
  }

  /// make(rows, cols, a seed) for each member.
  template <class Make>
  [[nodiscard]] auto members(Make make) const {
    std::vector<decltype(make(0, 0, 0))> all;
    all.reserve(shapes.size());
    for (const auto& [m, n] : shapes) all.push_back(make(m, n, static_cast<int>(all.size()) + 1));
    return all;
  }
};

/// Calls `body` on every path: for a uniform batch of each shape, in layouts that take turns, and
/// for a ragged one of all shapes. Small members come in counts that fill more than one team.
inline void for_each_batch(const std::vector<std::pair<int, int>>& shapes,
                           const std::function<void(const BatchCase&)>& body) {
  std::size_t turn = 0;
  on_every_path([&] {
    for (const auto& shape : shapes) {
      const int side = std::max(shape.first, shape.second);
      const int count = side <= 4 ? 131 : (side <= 16 ? 35 : (side <= 40 ? 9 : 3));
      for (const Layout layout :
           {Layout::BatchFastest, matrix_layouts.at(turn++ % matrix_layouts.size())}) {
        SCOPED_TRACE(text(count, " of ", shape.first, " x ", shape.second, ", ", layout));
        body({std::vector(count, shape), layout});
      }
    }
    const Placing placing = placings.at(turn++ % placings.size());
    SCOPED_TRACE(text("ragged, ", placing));
    body({shapes, placing});
  });
}

inline std::vector<std::pair<int, int>> squares(std::initializer_list<int> orders) {
  std::vector<std::pair<int, int>> shapes;
  for (const int n : orders) shapes.emplace_back(n, n);
  return shapes;
}

/// call(a rank-3 View or a Ragged for each batch), and reads all back.
template <class T, class Call, class... Batches>
void call_on(const Storage& storage, Call call, Batches&... batches) {
  if (const Layout* const layout = std::get_if<Layout>(&storage)) {
    [&](const auto&... placed) {
      call(placed.view()...);
      ((batches = placed.read().split()), ...);
    }(DeviceBatch<T>(HostBatch<T>::joined(batches), *layout)...);
  } else {
    [&](const auto&... placed) {
      call(placed.batch()...);
      ((batches = placed.read()), ...);
    }(DeviceRagged<T>(batches, std::get<Placing>(storage))...);
  }
}

/// What a call takes for a batch of columns.
template <class Batch>
auto as_vectors(const Batch& batch) {
  if constexpr (Kokkos::is_view_v<Batch>) {
    return Kokkos::subview(batch, Kokkos::ALL, Kokkos::ALL, 0);
  } else {
    return batch;
  }
}

/// An int for each member, or a row of them, that no call would write.
inline DeviceVector<int> ints_for(Index count) { return DeviceVector<int>(std::vector(count, -7)); }
inline DeviceMatrix<int> ints_for(Index count, Index each) {
  return DeviceMatrix<int>(oracle::Matrix<int>(count, each, -7), Layout::Row);
}

/// Of a Hermitian matrix, with NaN in all that must not be read.
template <class H>
oracle::Matrix<H> stored_triangle(const oracle::Matrix<H>& a, Uplo uplo) {
  auto stored = oracle::triangle_of(a, uplo, not_a_number<H>());
  for (Index i = 0; i < a.rows; ++i) stored(i, i) = scalar<H>(std::real(a(i, i)), std::nan(""));
  return stored;
}

template <class H>
oracle::Matrix<H> scaled_by(oracle::Matrix<H> a, int exponent) {
  for (H& entry : a.values) {
    entry =
        scalar<H>(std::ldexp(std::real(entry), exponent), std::ldexp(std::imag(entry), exponent));
  }
  return a;
}

}  // namespace gabbro::test
