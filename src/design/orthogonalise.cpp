#include "design/orthogonalise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "backend/thread_pool.hpp"
#include "design/strip.hpp"

namespace tailgp {
namespace {

constexpr int kLanes = Strip::kLanes;
constexpr std::int64_t kLeastPart = 64 * Strip::kCells;
constexpr std::int64_t kMostParts = 128;

/// The sums have a fixed order, whatever vector instructions the compiler picks.
double dot(const double* a, const double* b, int height) {
  double sums[kLanes] = {};
  for (const double* end = a + height; a < end; a += kLanes, b += kLanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += a[lane] * b[lane];
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

void subtract(double factor, const double* __restrict from, double* __restrict to, int height) {
  if (factor == 0) return;
  for (int i = 0; i < height; i += kLanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) to[i + lane] -= factor * from[i + lane];
  }
}

/// Makes r the triangle of itself stacked on the dense columns, which are used up.
void absorb(Matrix& r, double* columns, int height) {
  const int count = r.rows();
  for (int j = 0; j < count; ++j) {
    const double* pivot = columns + j * height;
    const double squares = dot(pivot, pivot, height);
    if (squares == 0) continue;
    const double before = r(j, j);
    const double after = r(j, j) = std::sqrt(before * before + squares);
    for (int k = j + 1; k < count; ++k) {
      double* column = columns + k * height;
      const double entry = (before * r(j, k) + dot(pivot, column, height)) / after;
      subtract((r(j, k) + entry) / (before + after), pivot, column, height);
      r(j, k) = entry;
    }
  }
}

void absorb(Matrix& r, const Matrix& other) {
  const int height = Strip::padded(other.rows());
  std::vector<double> columns(other.columns() * height);
  for (std::size_t i = 0; i < other.rows(); ++i) {
    for (std::size_t j = i; j < other.columns(); ++j) columns[j * height + i] = other(i, j);
  }
  absorb(r, columns.data(), height);
}

/// The triangle of all ranks' rows, from that of each.
Matrix stacked(Matrix own, Ranks ranks) {
  return ranks.agree(std::move(own), [](Matrix& r, const Matrix& other) { absorb(r, other); });
}

bool explains_response_within(const Design& design, int output, std::int64_t cells, Ranks ranks) {
  constexpr double kRounding = 1e-14;  // of a value that was written with 15 digits
  const Layout& layout = design.layout();
  Matrix r(layout.fixed + 1, layout.fixed + 1);
  Array<double> dense(Strip::room(design, layout.fixed + 2));
  for (std::int64_t cell = 0; cell < cells; cell += Strip::kCells) {
    const Strip strip(design, cell, cells);
    double* const response = dense.data() + layout.fixed * strip.height();
    strip.load(design, layout.fixed_column(), layout.fixed, dense.data());
    strip.load(design, Layout::kResponseColumn, 1, response);
    if (layout.outputs > 1) {
      double* const indicator = response + strip.height();
      strip.load(design, layout.indicator_column() + output, 1, indicator);
      std::transform(response, indicator, indicator, response, std::multiplies());
    }
    absorb(r, dense.data(), strip.height());
  }
  r = stacked(std::move(r), ranks);
  return r(layout.fixed, layout.fixed) <= kRounding * column_scales(r).back();
}

}  // namespace

Matrix triangle_of(const Design& design, int first, int count, ThreadPool& threads, Ranks ranks) {
  if (count == 0) return {};
  const std::int64_t cells = design.cells();
  const std::int64_t part_size = std::max(kLeastPart, cells / kMostParts + 1);
  std::vector<Matrix> parts((cells + part_size - 1) / part_size);
  threads.for_ranges(parts.size(), 1, [&](std::int64_t part, std::int64_t, int) {
    Matrix r(count, count);
    Array<double> dense(Strip::room(design, count));
    const std::int64_t end = std::min(cells, (part + 1) * part_size);
    for (std::int64_t cell = part * part_size; cell < end; cell += Strip::kCells) {
      const Strip strip(design, cell, end);
      strip.load(design, first, count, dense.data());
      absorb(r, dense.data(), strip.height());
    }
    parts[part] = std::move(r);
  });
  Matrix r = parts.empty() ? Matrix(count, count) : std::move(parts[0]);
  for (std::size_t part = 1; part < parts.size(); ++part) absorb(r, parts[part]);
  r = stacked(std::move(r), ranks);
  const double root = std::sqrt(static_cast<double>(ranks.sum(cells)));
  for (double& entry : r.values()) entry /= root;
  return r;
}

bool explains_response(const Design& design, int output, Ranks ranks) {
  // Any noise shows in the first few cells.
  const std::int64_t few = 2 * design.layout().fixed + Strip::kCells;
  return explains_response_within(design, output, std::min(few, design.cells()), ranks) &&
         explains_response_within(design, output, design.cells(), ranks);
}

std::vector<double> column_scales(const Matrix& triangle) {
  std::vector<double> scales(triangle.columns());
  for (std::size_t j = 0; j < scales.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i) scales[j] += triangle(i, j) * triangle(i, j);
    scales[j] = std::sqrt(scales[j]);
  }
  return scales;
}

std::optional<Dependence> first_dependence(const Matrix& triangle) {
  // What is left of a column after its regression on the earlier ones is compared with the terms that cancelled.
  constexpr double kRounding = 1e-12;
  constexpr double kInvolved = 100 * kRounding;
  const std::vector<double> scales = column_scales(triangle);
  std::vector<double> slopes(scales.size());
  for (int j = 0; j < std::ssize(scales); ++j) {
    double cancelled = scales[j];
    for (int i = j - 1; i >= 0; --i) {
      double rest = triangle(i, j);
      for (int k = i + 1; k < j; ++k) rest -= triangle(i, k) * slopes[k];
      slopes[i] = rest / triangle(i, i);
      cancelled += std::abs(slopes[i]) * scales[i];
    }
    if (triangle(j, j) > kRounding * cancelled) continue;
    Dependence dependence{j, {}};
    for (int i = 0; i < j; ++i) {
      if (std::abs(slopes[i]) * scales[i] > kInvolved * cancelled) dependence.earlier.push_back(i);
    }
    return dependence;
  }
  return {};
}

void divide_by_triangle(Design& design, int first, const Matrix& triangle, ThreadPool& threads) {
  const int count = triangle.rows();
  if (count == 0) return;
  threads.for_ranges(design.cells(), kLeastPart, [&](std::int64_t begin, std::int64_t end, int) {
    Array<double> dense(Strip::room(design, count));
    for (std::int64_t cell = begin; cell < end; cell += Strip::kCells) {
      const Strip strip(design, cell, end);
      const int height = strip.height();
      strip.load(design, first, count, dense.data());
      // Substitution takes a column's offset away first, and exactly, where a product with the inverse would not.
      for (int j = 0; j < count; ++j) {
        double* column = dense.data() + j * height;
        for (int i = 0; i < j; ++i) subtract(triangle(i, j), dense.data() + i * height, column, height);
        const double reciprocal = 1 / triangle(j, j);
        strip.store(design, first + j, [&](int i) { return column[i] *= reciprocal; });
      }
    }
  });
}

}  // namespace tailgp
