// Smoothing and simulation in linear time. Targets join the observed cells in one chain, as cells of infinite noise.
#include "jobs/series_kriging.hpp"

#include "state_space/chain.hpp"
#include "state_space/side_by_side.hpp"

namespace tailgp::TAILGP_TARGET {
namespace series {
namespace {

using Form = AnyTerms<>;
using State = Cell<double, Form>::State;

struct Workspace {
  Chain<double> chain;
  Tracks<double> places;  ///< a cell's index among the observed, or -1 less its index among the targets
  Tracks<double> shared;  ///< P h
  Tracks<double> values;

  TAILGP_INLINE Workspace(const SeriesKrigingJob& job, const TrackSource<double>& take)
      : chain(job.form, take), places(take(1)), shared(take(job.form.filtered)), values(take(1)) {}
};

class Series : Workspace {
 public:
  TAILGP_PART Series(const SeriesKrigingJob& job, const KrigingItem& item, const TrackSource<double>& take)
      : Workspace(job, take), form_(job.form), kriging_(job.kriging), layout_(job.kriging.model.layout), item_(item) {
    chain.cells = item.size + item.target_count;
    merge();
    load_and_factor();
  }

  /// The Cholesky factor of Sigma times the normals.
  TAILGP_SWEEP void draw() const {
    State miss;
    each(chain.cells, [&](int i) {
      const Cell<double, Form> cell{form_, chain, i};
      const double innovation = kriging_.normals[item_.first_cell + i] / math::sqrt(cell.precision());
      cell.advance(miss);
      kriging_.draws[item_.first_cell + i] = innovation - cell.observe(miss);
      cell.correct(miss, innovation);
    });
  }

  TAILGP_PART void condition() const {
    solve_residuals();
    if (kriging_.precisions != nullptr || item_.target_count > 0) write_variances();
    each(kriging_.leverage && item_.target_count > 0 ? layout_.fixed : 0, [&](int f) {
      each(chain.cells, [&](int i) { values[i] = is_observed(i) ? read(layout_.fixed_column() + f, i) : 0; });
      whiten(form_, chain, values);
      smooth(Kriging::kLeverage + f);
    });
  }

 private:
  TAILGP_PART bool is_observed(int cell) const { return places[cell] >= 0; }
  TAILGP_PART int place(int cell) const {
    return static_cast<int>(is_observed(cell) ? places[cell] : -1 - places[cell]);
  }

  TAILGP_PART double read(std::int64_t column, int cell) const {
    return is_observed(cell) ? item_.data[column * item_.size + place(cell)]
                             : item_.targets[column * item_.target_count + place(cell)];
  }

  TAILGP_PART double& prediction(int cell, int position) const {
    return kriging_.predictions[(item_.first_target + place(cell)) * kriging_.width() + position];
  }

  TAILGP_PART void merge() const {
    int observed = 0;
    int targets = 0;
    const auto observed_is_next = [&] {
      if (observed == item_.size || targets == item_.target_count || layout_.inputs == 0) return observed < item_.size;
      return item_.data[std::int64_t{Layout::kInputColumn} * item_.size + observed] <=
             item_.targets[std::int64_t{Layout::kInputColumn} * item_.target_count + targets];
    };
    each(chain.cells, [&](int i) { places[i] = observed_is_next() ? observed++ : -1 - targets++; });
  }

  TAILGP_SWEEP void load_and_factor() const {
    const auto psi = [&](int j) { return kriging_.set_of(item_)[layout_.fixed + j]; };
    each(chain.cells, [&](int i) {
      if (layout_.inputs > 0) values[i] = read(Layout::kInputColumn, i);
      each(layout_.random, [&](int a) { chain.random(a, i) = read(layout_.random_column() + a, i); });
      const double known = layout_.known_errors ? read(layout_.error_column(), i) : 0;
      chain.precisions[i] = is_observed(i) ? known + psi(layout_.noise_start()) : math::kInfinity;
    });
    measure_gaps(form_, chain, values, psi);
    factor(form_, chain, psi, [&](const Cell<double, Form>& cell, const State& covariances, double /*variance*/) {
      if (!is_observed(cell.index)) each(form_.states(), [&](int a) { shared(a, cell.index) = covariances[a]; });
    });
  }

  TAILGP_PART void solve_residuals() const {
    const double* const beta = kriging_.set_of(item_);
    each(chain.cells, [&](int i) {
      double residual = is_observed(i) ? read(Layout::kResponseColumn, i) : 0;
      each(is_observed(i) ? layout_.fixed : 0,
           [&](int f) { residual = math::fma(read(layout_.fixed_column() + f, i), -beta[f], residual); });
      values[i] = residual;
    });
    whiten(form_, chain, values);
    kriging_.distances[item_.subject] = distance_of(chain, values);
    const State score = smooth(Kriging::kShift);
    each(kriging_.random_scores != nullptr ? layout_.random : 0, [&](int a) {
      kriging_.random_scores[std::int64_t{item_.subject} * layout_.random + a] = score[form_.first_random() + a];
    });
    each(kriging_.alpha != nullptr ? chain.cells : 0, [&](int i) {
      if (is_observed(i)) kriging_.alpha[item_.first_cell + place(i)] = values[i];
    });
  }

  /// `values` holds the innovations of some y that is 0 at the targets. Replaces them with Sigma^-1 y, writes
  /// k' Sigma^-1 y at a position of the predictions, and returns the first cell's score.
  TAILGP_SWEEP State smooth(int position) const {
    State score;
    for (int i = chain.cells - 1; i >= 0; --i) {
      const Cell<double, Form> cell{form_, chain, i};
      if (is_observed(i)) {
        values[i] = cell.absorb(score, values[i]);
      } else {
        prediction(i, position) = inner<double>(form_.states(), Across<double>{shared, i}, score) - values[i];
      }
      cell.retreat(score);
    }
    return score;
  }

  TAILGP_SWEEP void write_variances() const {
    Cell<double, Form>::Matrix information;
    for (int i = chain.cells - 1; i >= 0; --i) {
      const Cell<double, Form> cell{form_, chain, i};
      if (is_observed(i)) {
        const double diagonal = cell.absorb(information);
        if (kriging_.precisions != nullptr) kriging_.precisions[item_.first_cell + place(i)] = diagonal;
      } else {
        const Across<double> covariances{shared, i};
        double variance = cell.observe(covariances);
        each(form_.states(), [&](int a) {
          variance -= covariances[a] * inner<double>(form_.states(), information.row(a), covariances);
        });
        prediction(i, Kriging::kVariance) = variance;
      }
      cell.retreat(information);
    }
  }

  Form form_;
  const Kriging& kriging_;
  const Layout& layout_;
  const KrigingItem& item_;
};

struct KrigeSeries {
  using Number = double;
  using Workspace = series::Workspace;

  TAILGP_PART static void run(const SeriesKrigingJob& job, std::int64_t first, std::int64_t /*end*/,
                              const TrackSource<double>& take) {
    const Series series(job, job.items[first], take);
    if (job.kriging.draws != nullptr) {
      series.draw();
    } else {
      series.condition();
    }
  }
};

}  // namespace
}  // namespace series

template <>
void launch(Queue& queue, const SeriesKrigingJob& job, std::int64_t count) {
  series::launch_side_by_side<series::KrigeSeries>(queue, job, count, job.largest);
}

}  // namespace tailgp::TAILGP_TARGET
