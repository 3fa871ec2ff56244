// A subject's whole pass in linear time, by the state-space form.
#include "jobs/series_pass.hpp"

#include "state_space/bundle.hpp"
#include "state_space/derivatives.hpp"
#include "state_space/side_by_side.hpp"

namespace tailgp::TAILGP_TARGET {
namespace series {
namespace {

template <class R>
struct Workspace {
  Chain<R> chain;
  Tracks<R> residual;  ///< e, then its innovations, then alpha
  Tracks<R> spare;
  Tracks<R> vectors;   ///< X, and at Depth::curvature each Sigma_j alpha; whitened in place
  Tracks<R> scores;    ///< at Depth::curvature
  Tracks<R> tangents;  ///< at Depth::information
  Tracks<R> sums;      ///< two tracks, over psi or its pairs

  TAILGP_INLINE Workspace(const SeriesPassJob& job, const TrackSource<R>& take)
      : Workspace(job.form, job.pass.batch.model.layout, job.pass.record.depth, take) {}

  TAILGP_INLINE Workspace(const StateForm& form, const Layout& layout, Depth depth, const TrackSource<R>& take)
      : chain(form, take),
        residual(take(1)),
        spare(take(1)),
        vectors(take(layout.fixed + (depth == Depth::curvature ? layout.covariance_parameters() : 0))),
        scores(take(depth == Depth::curvature ? form.states() : 0)),
        tangents(take(depth == Depth::information ? layout.covariance_parameters() * (form.states() + 1) : 0)),
        sums(take(2, Layout::triangle(layout.covariance_parameters()))) {}
};

/// The steps that are the same for every Form.
template <class R>
struct Subjects : Workspace<R> {
  const ModelCode& model;
  const Record& format;
  const Bundle<R>& bundle;

  TAILGP_PART R psi(int j) const { return bundle.parameter(model.layout.fixed + j); }
  TAILGP_PART R unit(int j) const { return bundle.parameter(model.unit_start() + j); }

  /// Leaves the inputs in `spare`.
  TAILGP_SWEEP void load() const {
    const Layout& layout = model.layout;
    const Chain<R>& chain = this->chain;
    if (layout.inputs > 0) bundle.read(Layout::kInputColumn, this->spare);
    each(layout.random, [&](int a) { bundle.read(layout.random_column() + a, chain.random.from(a)); });
    if (layout.known_errors) bundle.read(layout.error_column(), chain.precisions);
    const R noise = psi(layout.noise_start());
    const R sizes = bundle.sizes();
    each(chain.cells, [&](int i) {
      const R whole = layout.known_errors ? chain.precisions[i] + noise : noise;
      chain.precisions[i] = sizes > static_cast<double>(i) ? whole : math::splat<R>(math::kInfinity);
    });
    bundle.read(Layout::kResponseColumn, this->residual);
    each(layout.fixed, [&](int f) {
      bundle.read(layout.fixed_column() + f, this->vectors.from(f));
      add_multiple(this->residual, -bundle.parameter(f), this->vectors.from(f));
    });
  }

  TAILGP_PART void add_multiple(Tracks<R> sum, R factor, Tracks<R> track) const {
    each(this->chain.cells, [&](int i) { sum[i] = math::fma(factor, track[i], sum[i]); });
  }

  /// Writes the products of a track with the first `count` vectors, from a position of the record on.
  TAILGP_SWEEP void write_products(int position, Tracks<R> track, int count) const {
    constexpr int kAtOnce = 4;
    for (int first = 0; first < count; first += kAtOnce) {
      Vector<R, kAtOnce> sums;
      each(this->chain.cells, [&](int i) {
        each(Fixed<kAtOnce>{}, [&](int k) {
          sums[k] = math::fma(track[i], this->vectors(first + k < count ? first + k : first, i), sums[k]);
        });
      });
      each(Fixed<kAtOnce>{}, [&](int k) {
        if (first + k < count) bundle.write(position + first + k, sums[k]);
      });
    }
  }

  /// The same under S^-1, for a whitened track and whitened vectors.
  TAILGP_SWEEP void write_whitened_products(int position, Tracks<R> track, int count) const {
    each(this->chain.cells, [&](int i) { this->spare[i] = track[i] * this->chain.precisions[i]; });
    write_products(position, this->spare, count);
  }

  TAILGP_PART void write_gram_matrix(int count) const {
    each(count,
         [&](int a) { write_whitened_products(format.matrix() + Layout::triangle(a), this->vectors.from(a), a + 1); });
  }

  /// spare = the whitened X times row `a` of REML's root.
  TAILGP_SWEEP void restrict(int a) const {
    each(this->chain.cells, [&](int i) { this->spare[i] = R{}; });
    each(a + 1, [&](int b) {
      add_multiple(this->spare, bundle.parameter(model.root_start() + Layout::triangle(a) + b), this->vectors.from(b));
    });
  }

  TAILGP_PART void write_by_psi(int position, Tracks<R> sums) const {
    each(format.trace_count, [&](int j) { bundle.write(position + j, sums[j] * unit(j)); });
  }
};

template <class R, class Form>
TAILGP_SWEEP void write_log_determinant(Form form, const Subjects<R>& subjects) {
  const auto psi = [&](int j) { return subjects.psi(j); };
  measure_gaps(form, subjects.chain, subjects.spare, psi);
  const R sizes = subjects.bundle.sizes();
  R mantissa = math::splat<R>(1);
  R exponent{};
  factor(form, subjects.chain, psi, [&](const Cell<R, Form>& cell, const auto& /*shared*/, R variance) {
    const R product = sizes > static_cast<double>(cell.index) ? mantissa * variance : mantissa;
    mantissa = math::mantissa_of(product);
    exponent += math::fma(product, R{}, math::exponent_of(product));  // NaN unless the variance is finite
  });
  subjects.bundle.write(Record::kLogDeterminant, math::fma(exponent, math::splat<R>(math::kLog2), math::log(mantissa)));
}

/// Under REML, X must be whitened.
template <class R, class Form>
TAILGP_PART void write_traces(Form form, const Subjects<R>& subjects) {
  const Tracks<R> parts = subjects.sums.from(1);
  traces(form, subjects.chain, subjects.sums);
  each(subjects.model.restricted ? subjects.model.layout.fixed : 0, [&](int a) {
    subjects.restrict(a);
    quadratic_forms<R>(form, subjects.chain, subjects.spare, nullptr, parts);
    each(subjects.format.trace_count, [&](int j) { subjects.sums[j] -= parts[j]; });
  });
  subjects.write_by_psi(subjects.format.traces(), subjects.sums);
}

template <class R, class Form>
TAILGP_PART void write_curvature(Form form, const Subjects<R>& subjects) {
  const int fixed = subjects.model.layout.fixed;
  each(subjects.format.trace_count, [&](int j) {
    whiten_product(form, subjects.chain, Variation<R>(form, j, subjects.unit(j)), subjects.residual, subjects.scores,
                   subjects.vectors.from(fixed + j));
  });
  subjects.write_gram_matrix(fixed + subjects.format.trace_count);
}

template <class R, class Form>
TAILGP_PART void write_information(Form form, const Subjects<R>& subjects) {
  const int fixed = subjects.model.layout.fixed;
  const int count = subjects.format.trace_count;
  subjects.write_gram_matrix(fixed);
  each(count, [&](int j) {
    differentiate_filter(form, subjects.chain, Variation<R>(form, j, subjects.unit(j)),
                         subjects.tangents.from(j * (form.states() + 1)));
  });
  trace_products(form, subjects.chain, subjects.tangents, count, subjects.sums);
  each_lower(count, [&](int j, int k) {
    subjects.bundle.write(subjects.format.matrix() + Layout::triangle(fixed + j) + fixed + k,
                          subjects.sums[Layout::triangle(j) + k]);
  });
}

template <class R, class Form>
TAILGP_PART void evaluate(Form form, typename Form::Extended extended, const Subjects<R>& subjects) {
  const Chain<R>& chain = subjects.chain;
  const Depth depth = subjects.format.depth;
  const int fixed = subjects.model.layout.fixed;
  subjects.load();
  write_log_determinant(form, subjects);
  whiten(form, chain, subjects.residual);
  subjects.bundle.write(Record::kDistance, distance_of(chain, subjects.residual));
  if (depth == Depth::value) return;

  if (subjects.format.has_gradient()) {
    const Tracks<R>* const scores = depth == Depth::curvature ? &subjects.scores : nullptr;
    quadratic_forms(extended, chain, subjects.residual, scores, subjects.sums);
    subjects.write_by_psi(Record::kScores + fixed, subjects.sums);
    subjects.write_products(Record::kScores, subjects.residual, fixed);
  }
  if (depth != Depth::gradient || subjects.model.restricted) {
    each(fixed, [&](int f) { whiten(form, chain, subjects.vectors.from(f)); });
  }
  if (depth == Depth::least_squares) {
    subjects.write_whitened_products(Record::kScores, subjects.residual, fixed);
    return subjects.write_gram_matrix(fixed);
  }
  write_traces(extended, subjects);
  if (depth == Depth::curvature) write_curvature(extended, subjects);
  if (depth == Depth::information) write_information(extended, subjects);
}

template <class R, class Form>
struct SeriesPass {
  using Number = R;
  using Workspace = series::Workspace<R>;

  TAILGP_PART static void run(const SeriesPassJob& job, std::int64_t first, std::int64_t end,
                              const TrackSource<R>& take) {
    const Bundle<R> bundle(job.pass, first, end);
    Subjects<R> subjects{{job, take}, job.pass.batch.model, job.pass.record, bundle};
    subjects.chain.cells = bundle.cells();
    evaluate(Form(job.form), typename Form::Extended(job.form), subjects);
  }
};

template <class R>
void launch_form(Queue& queue, const SeriesPassJob& job, std::int64_t count) {
  const StateForm& form = job.form;
  const int largest = job.pass.batch.largest;
  if (!form.is_one_term()) return launch_side_by_side<SeriesPass<R, AnyTerms<>>>(queue, job, count, largest);
  if (form.orders[0] == 0) return launch_side_by_side<SeriesPass<R, OneTerm<0>>>(queue, job, count, largest);
  if (form.orders[0] == 1) return launch_side_by_side<SeriesPass<R, OneTerm<1>>>(queue, job, count, largest);
  launch_side_by_side<SeriesPass<R, OneTerm<2>>>(queue, job, count, largest);
}

}  // namespace
}  // namespace series

template <>
void launch(Queue& queue, const SeriesPassJob& job, std::int64_t count) {
#if defined(__AVX2__) && !defined(__CUDACC__)  // narrower vectors are not worth their code
  if (count > queue.workers && series::has_room<series::Workspace<Real>>(job, job.pass.batch.largest, 1)) {
    return series::launch_form<Real>(queue, job, count);
  }
#endif
  series::launch_form<double>(queue, job, count);
}

}  // namespace tailgp::TAILGP_TARGET
