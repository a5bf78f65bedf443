// Running a batched rank-2k update on host data, and holding it to BLAS.
#pragma once

#include <gabbro/batched.hpp>
#include <support/dense_oracle.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {

/// The routine and its flags.
struct Form {
  bool hermitian = false;
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;

  [[nodiscard]] bool updates(Index i, Index j) const {
    return uplo == Uplo::Lower ? i >= j : i <= j;
  }
};

inline std::ostream& operator<<(std::ostream& out, Form form) {
  constexpr std::array ops{"NoTrans", "Trans", "ConjTrans"};
  return out << (form.hermitian ? "her2k " : "syr2k ")
             << (form.uplo == Uplo::Lower ? "Lower " : "Upper ")
             << ops.at(static_cast<std::size_t>(form.op));
}

/// Both routines on both triangles, plain and transposed. Real scalars need just one routine.
template <class T>
std::vector<Form> distinct_forms() {
  std::vector<Form> forms;
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    forms.insert(forms.end(), {{false, uplo, Op::NoTrans}, {false, uplo, Op::Trans}});
    if (is_complex<T>) {
      forms.insert(forms.end(), {{true, uplo, Op::NoTrans}, {true, uplo, Op::ConjTrans}});
    }
  }
  return forms;
}

struct Sizes {
  Index count;
  Index n;
  Index k;
};

/// The arguments of one call. They start random, with NaN in the triangle of C that is not used.
template <class T>
struct Update {
  Form form;
  HostBatch<T> a;
  HostBatch<T> b;
  HostBatch<T> c;
  Host<T> alpha = oracle::rank_2k_alpha<Host<T>>();
  Host<T> beta = scalar<Host<T>>(oracle::rank_2k_beta);

  Update(Form flags, Sizes sizes)
      : form(flags),
        a(operand(sizes, 1)),
        b(operand(sizes, 2)),
        c(HostBatch<T>::random(sizes.count, sizes.n, sizes.n, 3)) {
    for_each_entry([&](Index member, Index i, Index j) {
      if (!form.updates(i, j)) c(member, i, j) = not_a_number<Host<T>>();
    });
  }

  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (Index member = 0; member < c.count; ++member) {
      for (Index j = 0; j < c.cols; ++j) {
        for (Index i = 0; i < c.rows; ++i) visit(member, i, j);
      }
    }
  }

  /// Calls Gabbro with these flags and factors, on any Views.
  template <class AView, class BView, class CView>
  void call(const Exec& exec, const AView& A, const BView& B, const CView& C) const {
    if (form.hermitian) {
      batched::her2k(exec, form.uplo, form.op, T(alpha), A, B, std::real(beta), C);
    } else {
      batched::syr2k(exec, form.uplo, form.op, T(alpha), A, B, T(beta), C);
    }
  }

  [[nodiscard]] HostBatch<T> run(Layouts layouts = {}) const {
    const DeviceBatch<T> A(a, layouts.a);
    const DeviceBatch<T> B(b, layouts.b);
    const DeviceBatch<T> C(c, layouts.c);
    call(Exec(), A.view(), B.view(), C.view());
    EXPECT_TRUE(same_bits(A.read().values, a.values)) << "A was written";
    EXPECT_TRUE(same_bits(B.read().values, b.values)) << "B was written";
    return C.read();
  }

  [[nodiscard]] HostMatrix<T> blas(Index member) const {
    HostMatrix<T> result = c[member];
    if (form.hermitian) {
      oracle::her2k(form.uplo, form.op, alpha, a[member], b[member], std::real(beta), result);
    } else {
      oracle::syr2k(form.uplo, form.op, alpha, a[member], b[member], beta, result);
    }
    return result;
  }

 private:
  [[nodiscard]] HostBatch<T> operand(Sizes sizes, std::uint64_t seed) const {
    const auto [count, n, k] = sizes;
    return form.op == Op::NoTrans ? HostBatch<T>::random(count, n, k, seed)
                                  : HostBatch<T>::random(count, k, n, seed);
  }
};

/// What BLAS makes of an Update, to hold any number of results to.
template <class T>
class Expected {
 public:
  explicit Expected(const Update<T>& update) : update_(update) {
    for (Index member = 0; member < update.c.count; ++member) {
      references_.push_back(update.blas(member));
    }
  }

  void check(const HostBatch<T>& result) const {
    const Update<T>& in = update_;
    double error = 0;
    for (Index i = 0; i < result.count; ++i) {
      error = oracle::worse(error, oracle::rank_2k_error(in.form.uplo, in.a[i], in.b[i], in.c[i],
                                                         result[i], references_[i]));
    }
    EXPECT_LT(error, oracle::rank_2k_limit<T>);

    Index overwritten = 0;
    Index complex_on_diagonal = 0;
    in.for_each_entry([&](Index member, Index i, Index j) {
      const Host<T>& value = result(member, i, j);
      if (!in.form.updates(i, j) && !same_bits(value, in.c(member, i, j))) ++overwritten;
      if (in.form.hermitian && i == j && std::imag(value) != 0) ++complex_on_diagonal;
    });
    EXPECT_EQ(overwritten, 0) << "in the other triangle";
    EXPECT_EQ(complex_on_diagonal, 0);
  }

 private:
  Update<T> update_;
  std::vector<HostMatrix<T>> references_;
};

/// `update` must give what BLAS gives for `equivalent`, on every path.
template <class T>
void expect_like_blas(const Update<T>& update, const Update<T>& equivalent, Layouts layouts = {}) {
  SCOPED_TRACE(text(update.form, ", A is ", update.a.count, " x ", update.a.rows, " x ",
                    update.a.cols, ", layouts ", layouts.a, ", ", layouts.b, ", ", layouts.c));
  const Expected<T> expected(equivalent);
  on_every_path([&] { expected.check(update.run(layouts)); });
}

template <class T>
void expect_like_blas(Form form, Sizes sizes, Layouts layouts = {}) {
  const Update<T> update(form, sizes);
  expect_like_blas(update, update, layouts);
}

template <class T>
void expect_every_form_like_blas(Sizes sizes, Layouts layouts = {}) {
  for (const Form form : distinct_forms<T>()) expect_like_blas<T>(form, sizes, layouts);
}

}  // namespace gabbro::test
