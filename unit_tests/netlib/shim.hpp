// What a Fortran entry point needs in order to call Gabbro: a scope, flags and Views.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/path.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <map>
#include <string>

namespace gabbro::shim {

using Exec = Kokkos::DefaultExecutionSpace;

// Fortran passes everything by address. The lengths of character arguments come last, unread.
using Flag = const char*;
using Size = const int*;

/// Lives as long as one call of `symbol`. It counts the call, and keeps it from the host BLAS,
/// whose names now lead back here. The counts are printed when the program ends.
class Entry {
 public:
  explicit Entry(const char* symbol) {
    static Program program;
    ++program.calls[symbol];
  }

 private:
  struct Program {
    Kokkos::ScopeGuard kokkos;
    std::map<std::string, long> calls;

    ~Program() {
      for (const auto& [symbol, count] : calls)
        std::cout << "gabbro " << symbol << ' ' << count << '\n';
    }
  };

  ScopedPath path_{Path::Portable};
};

inline bool is(Flag flag, char letter) { return std::toupper(*flag) == letter; }
inline Side as_side(Flag flag) { return is(flag, 'L') ? Side::Left : Side::Right; }
inline Uplo as_uplo(Flag flag) { return is(flag, 'L') ? Uplo::Lower : Uplo::Upper; }
inline Diag as_diag(Flag flag) { return is(flag, 'U') ? Diag::Unit : Diag::NonUnit; }
inline Op as_op(Flag flag) {
  return is(flag, 'N') ? Op::NoTrans : is(flag, 'T') ? Op::Trans : Op::ConjTrans;
}

template <class DataType>
using View = Kokkos::View<DataType, Kokkos::LayoutStride, Exec, Kokkos::MemoryUnmanaged>;

template <class T>
View<T*> contiguous(T* data, int size) {
  return View<T*>(data, Kokkos::LayoutStride(size, 1));
}

/// A matrix that is rows x cols once `op` is applied to it.
template <class T>
View<T**> matrix(T* data, Size rows, Size cols, Size leading, Flag op = "N") {
  if (!is(op, 'N')) std::swap(rows, cols);
  return View<T**>(data, Kokkos::LayoutStride(*rows, 1, *cols, *leading));
}

/// A View's stride cannot be negative, so such a vector is reversed for as long as this lives.
template <class T>
class Vector {
 public:
  Vector(T* data, Size size, Size increment)
      : view_(data, Kokkos::LayoutStride(std::max(*size, 0), std::abs(*increment))),
        backwards_(*increment < 0) {
    reverse_if_backwards();
  }
  ~Vector() { reverse_if_backwards(); }
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;

  [[nodiscard]] const View<T*>& view() const { return view_; }

 private:
  void reverse_if_backwards() const {
    const std::size_t size = backwards_ ? view_.size() : 0;
    for (std::size_t i = 0; i < size / 2; ++i) std::swap(view_(i), view_(size - 1 - i));
  }

  View<T*> view_;
  bool backwards_;
};

}  // namespace gabbro::shim
