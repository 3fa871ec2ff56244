// From a subject's Record to its share of the log-likelihood, the gradient and the second-order matrices.
#include "family/generators.hpp"
#include "jobs/pass.hpp"
#include "target/launch.hpp"

namespace tailgp::TAILGP_TARGET {
namespace {

/// Minus the second derivatives of log g(d) - log|Sigma| / 2. In psi's block, the traces of two derivatives of Sigma
/// give way to u times the Gram matrix, which has the same expectation.
TAILGP_TILE void form_curvature(double* record, const Record& format, const Layout& layout,
                                const Posterior& posterior) {
  // The distance falls by 2 X' alpha for beta, and by alpha' Sigma_j alpha for psi.
  const auto half_fall = [&](int a) { return record[Record::kScores + a] * (a < layout.fixed ? 1 : 0.5); };
  const int shapes = layout.shape_start();
  double* entry = record + format.matrix();
  for (int a = 0; a < format.matrix_rows; ++a) {
    for (int b = 0; b <= a; ++b, ++entry) {
      if (a < shapes) {
        const double gram = *entry * (b < layout.fixed ? posterior.weight : 0.5 * posterior.weight);
        *entry = gram - posterior.weight_variance * half_fall(a) * half_fall(b);
      } else if (b < shapes) {
        *entry = -posterior.weight_by_shape[a - shapes] * half_fall(b);
      } else {
        *entry = posterior.curvature[Layout::triangle(a - shapes) + b - shapes];
      }
    }
  }
}

/// The expected information of an elliptical law (Cao, Shi and Lee 2018, appendix B).
TAILGP_TILE void form_information(double* record, const Record& format, const Layout& layout, double size,
                                  const InformationConstants& expected) {
  const auto trace = [&](int a) { return record[format.traces() + a - layout.fixed]; };
  const double fourth = expected.f_g / (size * (size + 2));
  const int shapes = layout.shape_start();
  double* entry = record + format.matrix();
  for (int a = 0; a < format.matrix_rows; ++a) {
    for (int b = 0; b <= a; ++b, ++entry) {
      if (a < layout.fixed) {
        *entry *= 4 * expected.d_g / size;
      } else if (b < layout.fixed) {
        *entry = 0;
      } else if (a < shapes) {
        *entry = 2 * fourth * *entry + (fourth - 0.25) * trace(a) * trace(b);
      } else if (b < shapes) {
        *entry = expected.cross[a - shapes] * trace(b);
      } else {
        *entry = expected.shapes[Layout::triangle(a - shapes) + b - shapes];
      }
    }
  }
}

TAILGP_TILE void form_scores(double* record, const Record& format, const Layout& layout, const Posterior& posterior) {
  double* const scores = record + Record::kScores;
  if (format.depth == Depth::value) return;
  for (int f = 0; f < layout.fixed; ++f) scores[f] *= posterior.weight;
  if (!format.has_gradient()) return;
  for (int j = 0; j < format.trace_count; ++j) {
    scores[layout.fixed + j] = 0.5 * (posterior.weight * scores[layout.fixed + j] - record[format.traces() + j]);
  }
  for (int j = 0; j < layout.shapes; ++j) scores[layout.shape_start() + j] = posterior.score[j];
}

TAILGP_TILE void form_score_products(double* record, const Record& format) {
  double* entry = record + format.products();
  for (int a = 0; a < format.scores; ++a) {
    for (int b = 0; b <= a; ++b) *entry++ = record[Record::kScores + a] * record[Record::kScores + b];
  }
}

struct Weigh {
  TAILGP_TILE static void run(const WeightJob& job, std::int64_t index) {
    const Item item = job.pass.batch.items[index];
    const Layout& layout = job.pass.batch.model.layout;
    const Record& format = job.pass.record;
    const bool curved = format.depth == Depth::least_squares || format.depth == Depth::curvature;
    for (int copy = 0; copy < item.copies; ++copy) {
      double* const record = job.pass.record_of(item, copy);
      const double distance = record[Record::kDistance];
      const FamilyConstants& family = job.constants[item.constants];
      const Posterior subject = curved ? posterior<true>(family, distance) : posterior<false>(family, distance);
      record[Record::kLoglik] = subject.log_generator - 0.5 * record[Record::kLogDeterminant];
      if (job.weights != nullptr) {
        job.distances[item.record + copy] = distance;
        job.weights[item.record + copy] = subject.weight;
      }
      if (curved) form_curvature(record, format, layout, subject);
      if (format.depth == Depth::information) {
        form_information(record, format, layout, item.size, job.expectations[item.constants]);
      }
      form_scores(record, format, layout, subject);
      if (format.depth == Depth::information) form_score_products(record, format);
    }
  }
};

/// An index is a segment and as many of its columns as a Real holds.
struct Sum {
  static constexpr int kWidth = sizeof(Real) / sizeof(double);

  TAILGP_INLINE static int groups(const SumJob& job) { return (job.columns + kWidth - 1) / kWidth; }

  TAILGP_TILE static void run(const SumJob& job, std::int64_t index) {
    const Segment segment = job.segments[index / groups(job)];
    const int first = static_cast<int>(index % groups(job)) * kWidth;
    Real sum{};
    for (int row = 0; row < segment.rows; ++row) {
      sum += load_cells(job.rows + (segment.first + row) * job.stride, first, job.columns);
    }
    double sums[kWidth];
    store(sums, sum);
    for (int c = 0; c < kWidth && first + c < job.columns; ++c)
      job.sums[segment.into * job.columns + first + c] = sums[c];
  }
};

}  // namespace

template <>
void launch(Queue& queue, const WeightJob& job, std::int64_t count) {
  launch_threads<Weigh>(queue, job, count, 1 + 8192 / (job.pass.record.width() + 16));
}

template <>
void launch(Queue& queue, const SumJob& job, std::int64_t count) {
  launch_threads<Sum>(queue, job, count * Sum::groups(job), 256);
}

}  // namespace tailgp::TAILGP_TARGET
