#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/cholesky/tuning.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl::device {

/// What the teams of one launch tell each other. It starts blank.
template <class T>
struct CholeskyMailbox {
  static constexpr int blocks = tuning::cholesky_panel / warp_size;

  int tickets;
  int infos[blocks];
  T tiles[blocks * (blocks + 1) / 2][warp_size * warp_size];  // the factor's top, row after row
};

/// At most tuning::cholesky_panel columns of a matrix, from the diagonal down. Unless they are its
/// last, they are whole blocks of 32.
template <class T>
struct CholeskyPanel {
  Matrix<T> a;
  int first;  // column, of that matrix. After its first panel, an info that is not zero stays
  int* info;
  CholeskyMailbox<T>* mailbox;
};

template <class Exec, class T>
void factor_cholesky_panel(const Exec& exec, const CholeskyPanel<T>& panel);

}  // namespace gabbro::impl::device
