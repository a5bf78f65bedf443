// An assignment problem, solved by shortest augmenting paths (Duff and Koster, SIAM J. Matrix Anal.
// Appl. 22, 2001). Its dual variables are the scaling: with them, each entry's logarithm is minus
// its reduced cost.
#include <gabbro/impl/sparse/ordering/matching.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace gabbro::impl::ordering {
namespace {

class Assignment {
 public:
  explicit Assignment(const Magnitudes& a)
      : a_(a),
        scaling_(equilibrate(a)),
        row_of_(a.rows(), none),
        column_of_(a.rows(), none),
        distance_(a.rows(), HUGE_VAL),
        reached_from_(a.rows()) {}

  Matching solve() && {
    for (int i = 0; i < a_.rows(); ++i) lower_row(i);
    // The diagonal comes first, so that a matrix that needs no permutation gets none.
    for (int i = 0; i < a_.rows(); ++i) take_free_entry(i, true);
    for (int i = 0; i < a_.rows(); ++i) take_free_entry(i, false);
    std::vector<int> left_over;
    for (int i = 0; i < a_.rows(); ++i) {
      if (column_of_[i] == none && !augment(i)) left_over.push_back(i);
    }
    auto next = left_over.begin();
    for (int& row : row_of_) {
      if (row == none) row = *next++;
    }
    return {std::move(row_of_), static_cast<int>(left_over.size()), std::move(scaling_)};
  }

 private:
  static constexpr int none = -1;
  static constexpr double tie = 1e-12;

  [[nodiscard]] double cost(int i, int j, double size) const {
    const double reduced = -(size + scaling_.rows[i] + scaling_.columns[j]);
    return reduced > tie ? reduced : 0;
  }

  /// Makes its largest entry one.
  void lower_row(int i) {
    double largest = -HUGE_VAL;
    a_.for_each_nonzero(
        i, [&](int j, double size) { largest = std::max(largest, size + scaling_.columns[j]); });
    if (std::isfinite(largest)) scaling_.rows[i] = -largest;
  }

  void take_free_entry(int i, bool only_diagonal) {
    a_.for_each_nonzero(i, [&](int j, double size) {
      const bool free = column_of_[i] == none && row_of_[j] == none;
      if (!free || (only_diagonal && j != i) || cost(i, j, size) > 0) return;
      column_of_[i] = j;
      row_of_[j] = i;
    });
  }

  /// Dijkstra's search for the nearest free column. The columns that a failed search has reached
  /// lead to none later either, so they keep a distance that nothing improves on.
  bool augment(int root) {
    reached_.clear();
    heap_.clear();
    end_ = none;
    shortest_ = HUGE_VAL;
    leave(root, 0);
    while (!heap_.empty() && heap_.front().distance < shortest_) {
      std::ranges::pop_heap(heap_, std::greater());
      const Candidate nearest = heap_.back();
      heap_.pop_back();
      if (nearest.distance == distance_[nearest.column]) {
        leave(row_of_[nearest.column], nearest.distance);
      }
    }
    if (end_ == none) {
      for (const int j : reached_) distance_[j] = -HUGE_VAL;
      return false;
    }

    scaling_.rows[root] += shortest_;
    for (const int j : reached_) {
      const double slack = shortest_ - std::exchange(distance_[j], HUGE_VAL);
      if (slack <= 0) continue;
      scaling_.columns[j] -= slack;
      scaling_.rows[row_of_[j]] += slack;
    }
    for (int j = end_; j != none;) {
      row_of_[j] = reached_from_[j];
      j = std::exchange(column_of_[row_of_[j]], j);
    }
    return true;
  }

  void leave(int i, double so_far) {
    a_.for_each_nonzero(i, [&](int j, double size) {
      const double distance = so_far + cost(i, j, size);
      if (distance >= std::min(distance_[j], shortest_)) return;
      if (distance_[j] == HUGE_VAL) reached_.push_back(j);
      distance_[j] = distance;
      reached_from_[j] = i;
      if (row_of_[j] == none) {
        end_ = j;
        shortest_ = distance;
      } else {
        heap_.push_back({distance, reached_.size(), j});
        std::ranges::push_heap(heap_, std::greater());
      }
    });
  }

  /// Ties go to the column that was reached first, which keeps a search near its root.
  struct Candidate {
    double distance;
    std::size_t age;
    int column;

    bool operator>(const Candidate& other) const {
      return std::pair(distance, age) > std::pair(other.distance, other.age);
    }
  };

  const Magnitudes& a_;
  Scaling scaling_;
  std::vector<int> row_of_;
  std::vector<int> column_of_;
  std::vector<double> distance_;
  std::vector<int> reached_from_;
  std::vector<int> reached_;
  std::vector<Candidate> heap_;
  int end_ = none;
  double shortest_ = 0;
};

}  // namespace

Matching match(const Magnitudes& a) { return Assignment(a).solve(); }

}  // namespace gabbro::impl::ordering
