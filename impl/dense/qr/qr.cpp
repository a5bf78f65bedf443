#include <gabbro/impl/dense/qr/qr.hpp>

#include <gabbro/impl/dense/qr/factorization.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>

namespace gabbro::impl {
namespace {

/// Calls use(block, first column) for stored reflectors, a block at a time. The next block is made
/// meanwhile. `cols` is how many columns they will be applied to.
template <class Exec, class T, class Use>
void for_each_block(const Exec& exec, Matrix<const T> v, Vector<const T> tau, Index cols,
                    bool backwards, Use use) {
  if (tau.size == 0) return;
  // A GPU's time for a block's launches is that of V^H V for this width.
  const auto against_launches =
      static_cast<Index>(std::sqrt(1e6 * tuning::qr_block_launches / static_cast<double>(v.rows)));
  const Index useful =
      round_up(uses_device<Exec>() ? larger(cols, against_launches) : cols, tuning::qr_least_block);
  const Index width = smaller(smaller(useful, qr_block_width<Exec>()), tau.size);
  const Index blocks = divide_up(tau.size, width);
  const auto room = BlockMemory<T>::template for_blocks<Exec>(v, width);
  Workspace workspace(exec);
  T* const memory = workspace.template get<T>(Slot::Reflectors, 2 * room.size());

  const auto first_of = [&](Index turn) { return (backwards ? blocks - 1 - turn : turn) * width; };
  const auto make = [&](const Exec& instance, Index turn) {
    const Index first = first_of(turn);
    const Index k = smaller(tau.size - first, width);
    const BlockMemory<T> own = room.at(memory, turn % 2);
    const Matrix<T> gram = own.gram(Orientation::of(v), k);
    const BlockReflector<Exec, T> block(instance, v.block(first, first, v.rows - first, k), own);
    block.form_gram(instance, gram);
    block.form_m(instance, gram.as_const(), tau.segment(first, k));
    return block;
  };

  auto next = make(exec, 0);
  for (Index turn = 0; turn < blocks; ++turn) {
    const auto block = next;
    const bool more = turn + 1 < blocks;
    const Index first = first_of(turn);
    look_ahead(
        exec, more && v.rows * larger(cols, width) >= tuning::qr_look_ahead_entries,
        [&](const Exec& instance) {
          if (more) next = make(instance, turn + 1);
        },
        [&] { use(block, first, smaller(tau.size - first, width)); });
  }
}

}  // namespace

template <class Exec, class T>
void factor_qr(const Exec& exec, Matrix<T> a, Vector<T> tau) {
  if (!a.empty()) QrFactorization<Exec, T>(exec, a, tau).run();
}

template <class Exec, class T>
void apply_q(const Exec& exec, FormOfQ form, Matrix<const T> v, Vector<const T> tau, Matrix<T> c) {
  if (c.empty()) return;
  const Op op = form.transposed ? Op::ConjTrans : Op::NoTrans;
  const bool conjugates_c = form.conjugates_v();  // conj(Q) C = conj(Q conj(C))
  if (conjugates_c) conjugate_entries(exec, Entries<T>{c});
  for_each_block(exec, v, tau, c.cols, op == Op::NoTrans,
                 [&](const BlockReflector<Exec, T>& block, Index first, Index /*width*/) {
                   block.apply(exec, op, c.from(first, 0));
                 });
  if (conjugates_c) conjugate_entries(exec, Entries<T>{c});
}

template <class Exec, class T>
void form_q(const Exec& exec, Matrix<T> a, Vector<const T> tau) {
  set_to_identity(exec, a.from(0, tau.size), tau.size);
  for_each_block(exec, a.block(0, 0, a.rows, tau.size).as_const(), tau, a.cols, true,
                 [&](const BlockReflector<Exec, T>& block, Index first, Index width) {
                   block.apply(exec, Op::NoTrans, a.from(first, first + width));
                   block.expand(exec, a.block(first, first, a.rows - first, width));
                   set_to_zero(exec, a.block(0, first, first, width));
                 });
}

#define GABBRO_INSTANTIATE(Exec, T)                                                         \
  template void factor_qr(const Exec&, Matrix<T>, Vector<T>);                               \
  template void apply_q(const Exec&, FormOfQ, Matrix<const T>, Vector<const T>, Matrix<T>); \
  template void form_q(const Exec&, Matrix<T>, Vector<const T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
