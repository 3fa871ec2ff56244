#include "search/climb.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/real.hpp"

namespace tailgp {
namespace {

using Kind = Space::Kind;

/// A gain in log-likelihood that no longer counts: it puts each estimate within 0.002 standard errors of the optimum.
constexpr double kTolerance = 1e-6;
/// Where rounding in the likelihood hides all further gains, a climb that expected less than this has converged.
constexpr double kRoundingTolerance = 0.02;
constexpr int kMostPasses = 200;
constexpr int kMostRetreats = 10;

constexpr double kFirstRadius = 1.5;
constexpr double kLargestRadius = 4;
/// From this far out, the chart is laid anew and its secants are forgotten.
constexpr double kChartRadius = 1;

}  // namespace

Climb::Station::Station(const Space& space)
    : point(space), x(space.axes.size()), slope(x), curvature(point.curvature) {}

Climb::Climb(const Space& space, const Theta& start)
    : space_(&space),
      chart_(space),
      region_(space.axes.size()),
      here_(space),
      trial_(here_),
      correction_(here_.curvature),
      centre_(here_.x),
      low_(here_.x),
      high_(here_.x),
      reach_(here_.x),
      step_(here_.x),
      work_(here_.x),
      image_(here_.x),
      radius_(kFirstRadius) {
  here_.point.loglik = -math::kInfinity;
  trial_.point.theta = start;
  space.confine(trial_.point.theta);
  for (std::size_t i = 0; i < space.axes.size(); ++i) {
    const Space::Axis& axis = space.axes[i];
    std::tie(low_[i], high_[i]) = std::minmax({Chart::coordinate(axis, axis.low), Chart::coordinate(axis, axis.high)});
  }
}

void Climb::stop(Status status) {
  running_ = false;
  status_ = points_ > 0 ? status : Status::failed;
}

void Climb::tell(const Totals& totals) {
  ++passes_;
  if (points_ == 0) {
    const Theta asked = trial_.point.theta;
    const bool finite = trial_.point.read(totals);
    if (!finite) trial_.point.theta = asked;
    begin(finite);
    if (!finite) return;
  } else {
    refusals_ = judge(trial_.point.read(totals)) ? 0 : refusals_ + 1;
  }
  propose();

  if (promise_ < kTolerance || (refusals_ > 1 && promise_ < 1e3 * kTolerance)) {
    stop(Status::converged);
  } else if (refusals_ > 0 && predicted_ < kTolerance) {
    stop(promise_ < kRoundingTolerance ? Status::converged : Status::stalled);
  } else if (passes_ == kMostPasses) {
    stop(Status::step_limit);
  }
}

/// A start at which Sigma is not positive definite retreats toward independent cells.
void Climb::begin(bool finite) {
  if (finite) {
    std::swap(here_, trial_);
    points_ = 1;
    recentre();
    return;
  }
  for (const Space::Axis& axis : space_->axes) {
    double& value = trial_.point.theta[axis.slot];
    if (axis.noise) value = std::max(100 * value, 1e-6 * axis.typical);
    if (axis.kind == Kind::positive) value /= 3;
  }
  space_->confine(trial_.point.theta);
  if (passes_ > kMostRetreats) stop(Status::failed);
}

void Climb::recentre() {
  chart_.centre(here_.point, here_.x);
  centre_ = here_.x;
  here_.multiple = 1;
  chart_.place(here_.x, 1, trial_.point.theta);
  chart_.pull_back(here_.point, here_.x, here_.slope, here_.curvature);
  std::fill(correction_.values().begin(), correction_.values().end(), 0);
  measure_reach();
}

/// Adapts the radius to how well the model foretold the trial, and moves there if it is better.
bool Climb::judge(bool finite) {
  const double length = region_.length();
  const double ratio = finite ? (trial_.point.loglik - here_.point.loglik) / predicted_ : -math::kInfinity;
  if (ratio < 0.2) {
    // The top of the parabola through both values, if the model's step was its own maximum.
    const double shrinkage = std::clamp(1 / (2 - ratio), 0.25, 0.5);
    radius_ = shrinkage * std::min(radius_, std::max(length, 1e-3 * radius_));
    beta_share_ *= here_.point.beta_gain > predicted_ / 10 ? shrinkage : 1;
  } else {
    if (ratio > 0.6) radius_ = std::min(kLargestRadius, std::max(radius_, 2 * length));
    beta_share_ = std::min(1.0, 2 * beta_share_);
  }
  if (!finite) return false;

  trial_.multiple = here_.multiple * trial_.point.multiple;
  double distance = 0;
  for (std::size_t i = 0; i < centre_.size(); ++i)
    distance = std::max(distance, std::abs(trial_.x[i] - centre_[i]) / reach_[i]);
  const bool in_chart = distance < kChartRadius;
  if (in_chart) {
    chart_.place(trial_.x, trial_.multiple, trial_.point.theta);
    chart_.pull_back(trial_.point, trial_.x, trial_.slope, trial_.curvature);
    learn_from_secant();
  }
  if (ratio <= 0) return false;

  std::swap(here_, trial_);
  ++points_;
  const bool frame_matters = std::any_of(space_->blocks.begin(), space_->blocks.end(),
                                         [&](const Space::Block& block) { return Chart::nullity(block, here_.x) > 1; });
  if (!in_chart || (frame_matters && predicted_ < 1e3 * kTolerance)) {
    recentre();
  } else {
    measure_reach();
  }
  return true;
}

/// The least change of the correction, in the curvature's own metric, that explains how the slope changed on the step.
void Climb::learn_from_secant() {
  std::vector<double>& miss = work_;
  for (std::size_t i = 0; i < step_.size(); ++i) {
    const double known = (dot(row_of(here_.curvature, i), step_) + dot(row_of(trial_.curvature, i), step_)) / 2;
    miss[i] = here_.slope[i] - trial_.slope[i] - known - dot(row_of(correction_, i), step_);
    image_[i] = known + 0.1 * step_[i] / (reach_[i] * reach_[i]);
  }
  const double square = dot(image_, step_);
  // A step that beta dominated says little about the other entries.
  if (!(square > here_.point.beta_gain + trial_.point.beta_gain)) return;
  const double along = dot(miss, step_) / square;
  for (std::size_t i = 0; i < step_.size(); ++i) {
    for (std::size_t j = 0; j < step_.size(); ++j) {
      correction_(i, j) += (miss[i] * image_[j] + image_[i] * miss[j] - along * image_[i] * image_[j]) / square;
    }
  }
}

void Climb::measure_reach() {
  for (std::size_t i = 0; i < reach_.size(); ++i) {
    const Space::Axis& axis = space_->axes[i];
    const Scales::Entry& entry = space_->scales.entries[axis.slot];
    reach_[i] = 1;
    if (axis.kind == Kind::amount) {
      const double error = 1 / std::sqrt(std::max(here_.curvature(i, i), 0.0));
      reach_[i] = here_.x[i] + std::min(2 * error, 1.0);
    } else if (!entry.periods.empty()) {
      reach_[i] = std::min(here_.point.theta[axis.slot] / entry.typical, 1.0) / 4;  // a quarter turn over the span
    }
  }
}

void Climb::set_model() {
  for (std::size_t i = 0; i < reach_.size(); ++i) {
    const double x = here_.x[i];
    // A variance that clearly matters falls at most tenfold in a step, lest its term vanish before it has found its
    // role.
    const bool matters = space_->axes[i].kind == Kind::amount && x * x * here_.curvature(i, i) > 1;
    region_.low[i] = std::min(0.0, ((matters ? x * 0.1 : low_[i]) - x) / reach_[i]);
    region_.high[i] = std::max(0.0, (high_[i] - x) / reach_[i]);
    region_.slope[i] = here_.slope[i] * reach_[i];
    for (std::size_t j = 0; j < reach_.size(); ++j) {
      region_.curvature(i, j) = (here_.curvature(i, j) + correction_(i, j)) * reach_[i] * reach_[j];
    }
  }
}

void Climb::propose() {
  set_model();
  const double beta_gain = here_.point.beta_gain;
  double gain = region_.solve(std::max(radius_, 1.0));
  promise_ = gain + beta_gain;
  if (region_.length() > 1.1 * radius_) gain = region_.solve(radius_);
  predicted_ = gain + beta_gain * beta_share_ * (2 - beta_share_);

  for (std::size_t i = 0; i < step_.size(); ++i) {
    const bool to_bound = region_.step()[i] <= (low_[i] - here_.x[i]) / reach_[i];
    trial_.x[i] = to_bound ? low_[i] : std::min(here_.x[i] + region_.step()[i] * reach_[i], high_[i]);
    step_[i] = trial_.x[i] - here_.x[i];
  }
  Theta& theta = trial_.point.theta;
  theta = here_.point.theta;
  chart_.place(here_.x, here_.multiple, theta);
  chart_.push_forward(step_, work_);
  here_.point.move_beta(beta_share_, work_, theta);
  chart_.place(trial_.x, here_.multiple, theta);
}

bool Climb::on_boundary(std::size_t axis) const {
  const double x = here_.x[axis];
  const bool idle = space_->axes[axis].kind == Kind::positive && here_.curvature(axis, axis) < 1e2 * kTolerance;
  return idle || x <= low_[axis] || x >= high_[axis];
}

}  // namespace tailgp
