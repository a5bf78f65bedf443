// TpetraParIlu, on any number of ranks. Every rank runs every test.
#include <gabbro/tpetra.hpp>

#include <gmock/gmock.h>
#include <Tpetra_Core.hpp>

namespace gabbro::test {
namespace {

using Crs = Tpetra::CrsMatrix<double>;
using Vectors = Tpetra::MultiVector<double>;
using Global = Crs::global_ordinal_type;
using testing::HasSubstr;
using testing::ThrowsMessage;

int own_rank() { return Tpetra::getDefaultComm()->getRank(); }
int last_rank() { return Tpetra::getDefaultComm()->getSize() - 1; }

/// A tridiagonal matrix, whose ILU is its LU, beside the same without the entries between ranks.
/// Rank 1 of four has no rows, and columns are numbered backwards.
struct System {
  System() {
    const std::size_t rows = own_rank() == 1 && last_rank() == 3 ? 0 : 20 + own_rank();
    const auto map =
        Teuchos::rcp(new Tpetra::Map<>(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                       rows, 0, Tpetra::getDefaultComm()));
    const Global last = map->getMaxAllGlobalIndex();
    Teuchos::Array<Global> columns;
    for (Global column = last; column >= 0; --column) columns.push_back(column);
    const auto backwards = Teuchos::rcp(new Tpetra::Map<>(
        Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), columns(), 0, map->getComm()));
    whole = Teuchos::rcp(new Crs(map, backwards, 3));
    blocks = Teuchos::rcp(new Crs(map, 3));
    for (const Global row : map->getLocalElementList()) {
      for (Global column = std::max<Global>(row - 1, 0); column <= std::min(row + 1, last);
           ++column) {
        const double value = column == row ? 4 : (column < row ? -1 : -2);
        whole->insertGlobalValues(row, 1, &value, &column);
        if (map->isNodeGlobalElement(column)) blocks->insertGlobalValues(row, 1, &value, &column);
      }
    }
    whole->fillComplete();
    blocks->fillComplete();
  }

  [[nodiscard]] Vectors random(std::size_t count) const {
    Vectors x(whole->getRowMap(), count);
    x.randomize();
    return x;
  }

  [[nodiscard]] Vectors blocks_times(const Vectors& x) const {
    Vectors b(x.getMap(), x.getNumVectors());
    blocks->apply(x, b);
    return b;
  }

  Teuchos::RCP<Crs> whole;
  Teuchos::RCP<Crs> blocks;
};

Teuchos::ParameterList exactly() { return Teuchos::ParameterList().set("exact", true); }

void expect_multiple(const Vectors& found, double factor, const Vectors& of) {
  for (std::size_t j = 0; j < of.getNumVectors(); ++j) {
    auto difference = Tpetra::createCopy(*found.getVector(j));
    difference.update(-factor, *of.getVector(j), 1);
    EXPECT_LT(difference.norm2(), 1e-13) << "vector " << j;
  }
}

TEST(Tpetra, InvertsEachRanksBlockForSeveralVectors) {
  const System system;
  TpetraParIlu<double> ilu(system.whole, exactly());
  ilu.compute();
  EXPECT_TRUE(ilu.report() && ilu.report()->exact);
  const Vectors x = system.random(4);
  Vectors b = system.blocks_times(x);
  Vectors y(x.getMap(), 4);
  y.putScalar(std::nan(""));
  ilu.apply(b, y, Teuchos::NO_TRANS, 3, 0);
  expect_multiple(y, 3, x);
  ilu.apply(b, y, Teuchos::NO_TRANS, 2, -1);
  expect_multiple(y, -1, x);

  const std::vector<std::size_t> some{3, 0, 2};
  ilu.apply(*b.subView(some), *y.subViewNonConst(some));
  expect_multiple(*y.subView(some), 1, *x.subView(some));
  expect_multiple(*y.getVector(1), -1, *x.getVector(1));
  ilu.apply(b, b);
  expect_multiple(b, 1, x);
}

TEST(Tpetra, ApplyAllocatesAndCopiesNothing) {
  const System system;
  TpetraParIlu<double> ilu(system.whole);
  ilu.compute();
  const Vectors b = system.random(2);
  Vectors x = system.random(2);
  ilu.apply(b, x);
  static int events = 0;
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_allocate_data_callback([](auto... /*allocation*/) { ++events; });
  tools::set_begin_deep_copy_callback([](auto... /*copy*/) { ++events; });
  ilu.apply(b, x);
  tools::set_allocate_data_callback(nullptr);
  tools::set_begin_deep_copy_callback(nullptr);
  EXPECT_EQ(events, 0);
}

TEST(Tpetra, AllRanksReportTheFailureOfOneAndRecover) {
  const System system;
  TpetraParIlu<double> ilu(system.whole, exactly());
  const auto set_pivot = [&](double value) {
    system.whole->resumeFill();
    const Global row = system.whole->getRowMap()->getMinGlobalIndex();
    if (own_rank() == last_rank()) system.whole->replaceGlobalValues(row, 1, &value, &row);
    EXPECT_THAT([&] { ilu.compute(); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("fillComplete")));
    system.whole->fillComplete();
  };
  set_pivot(0);
  EXPECT_THAT([&] { ilu.compute(); },
              ThrowsMessage<std::runtime_error>(testing::AllOf(
                  HasSubstr("on rank " + std::to_string(last_rank())), HasSubstr("pivot"))));
  const Vectors x = system.random(1);
  Vectors b = system.blocks_times(x);
  EXPECT_THROW(ilu.apply(b, b), std::logic_error);
  set_pivot(4);
  ilu.compute();
  ilu.apply(b, b);
  expect_multiple(b, 1, x);
}

TEST(Tpetra, ReadsItsOptionsAndRefusesOthers) {
  const System system;
  TpetraParIlu<double> ilu(system.whole);
  EXPECT_THAT([&] { ilu.setParameters(Teuchos::ParameterList().set("fil", 1)); },
              ThrowsMessage<std::logic_error>(HasSubstr("fil")));
  EXPECT_THROW(ilu.setParameters(Teuchos::ParameterList().set("fill", 1.5)), std::logic_error);
  EXPECT_THROW(ilu.setParameters(Teuchos::ParameterList().set("max_bytes", -1.0)),
               std::invalid_argument);
  ilu.setParameters(Teuchos::ParameterList().set("fill", own_rank() == 0 ? -1 : 1));
  EXPECT_THAT([&] { ilu.initialize(); }, ThrowsMessage<std::runtime_error>(HasSubstr("on rank 0")));
  EXPECT_FALSE(ilu.isInitialized());
  ilu.setParameters(Teuchos::ParameterList().set("fill", 0).set("shift", 0.5));
  ilu.compute();
  EXPECT_TRUE(ilu.isComputed() && ilu.report() && ilu.report()->shift == 0.5);
  Vectors x = system.random(1);
  EXPECT_THROW(ilu.apply(x, x, Teuchos::TRANS), std::invalid_argument);
}

}  // namespace
}  // namespace gabbro::test

int main(int argc, char** argv) try {
  testing::InitGoogleTest(&argc, argv);
  const Tpetra::ScopeGuard guard(&argc, &argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
