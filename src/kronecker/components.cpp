#include "kronecker/components.hpp"

#include <algorithm>

#include "math/elementary.hpp"
#include "numerics/linear_algebra.hpp"

namespace tailgp {
namespace {

double trace(const Matrix& a) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) sum += a(i, i);
  return sum;
}

}  // namespace

bool is_kronecker(const Design& design, std::int64_t subject) {
  const Layout& layout = design.layout();
  if (layout.outputs == 1 || layout.kernel_parameters == 0 || layout.random > 0 || layout.known_errors) return false;
  const std::int64_t size = design.size(subject);
  if (size % layout.outputs != 0) return false;
  for (std::int64_t cell = 0; cell < size; ++cell) {
    const int output = static_cast<int>(cell % layout.outputs);
    if (design.column(subject, layout.indicator_column() + output)[cell] != 1) return false;
    for (int input = 0; input < layout.inputs; ++input) {
      const std::span<const double> values = design.column(subject, Layout::kInputColumn + input);
      if (values[cell] != values[cell - output]) return false;
    }
  }
  return true;
}

Layout component_layout(const Layout& layout) {
  return {.inputs = layout.inputs,
          .fixed = layout.fixed + 2 * layout.outputs,
          .kernel_parameters = layout.kernel_parameters};
}

std::optional<Components> Components::of(const Structure& structure, std::span<const double> theta) {
  const Layout& layout = structure.layout;
  const std::span<const double> psi = theta.subspan(layout.fixed);
  double variance = 0;
  for (const Kernel::Term& term : structure.kernel.terms) variance += psi[term.variance];
  const int outputs = layout.outputs;
  Matrix a(outputs, outputs), n(outputs, outputs), site(outputs, outputs);
  for (int o = 0; o < outputs; ++o) {
    n(o, o) = psi[layout.noise_start() + o];
    for (int p = 0; p <= o; ++p) {
      a(o, p) = a(p, o) = psi[layout.output_start() + Layout::triangle(o) + p];
      site(o, p) = site(p, o) = variance * a(o, p) + n(o, p);
    }
  }

  // Whitening by N alone would lose digits where one output has far less noise than another, and fail at a noise of 0.
  const std::optional<Matrix> l = cholesky(site);
  if (!l) return std::nullopt;
  const Matrix whitening = inverse_of_lower(*l);
  // Signal and noise now add up to I, so they share eigenvectors. The smaller shows them more sharply.
  const Matrix white_a = congruence(whitening, a), white_n = congruence(whitening, n);
  const Matrix vectors = eigensystem(variance * trace(white_a) < trace(white_n) ? white_a : white_n).vectors;

  Components components{transposed(vectors) * whitening, {}, {}};
  const Matrix signal = congruence(components.rotation, a), noise = congruence(components.rotation, n);
  for (int o = 0; o < outputs; ++o) {
    components.signal.push_back(signal(o, o));
    components.noise.push_back(noise(o, o));
    components.log_determinant += 2 * math::log((*l)(o, o));
  }
  return components;
}

Theta Components::theta_of(int a, const Structure& structure, std::span<const double> theta) const {
  const Layout& layout = structure.layout;
  const Layout own = component_layout(layout);
  Theta result(own.parameters());
  std::copy_n(theta.begin(), layout.fixed, result.begin());
  std::copy_n(theta.begin() + layout.fixed, layout.kernel_parameters, result.begin() + own.fixed);
  for (const Kernel::Term& term : structure.kernel.terms) result[own.fixed + term.variance] *= signal[a];
  result.back() = noise[a];
  return result;
}

Matrix Components::chain_rule(int a, const Structure& structure, std::span<const double> theta) const {
  const Layout& layout = structure.layout;
  const Layout own = component_layout(layout);
  const int fixed = layout.fixed, outputs = layout.outputs;
  Matrix chain(layout.parameters(), own.parameters());
  for (int f = 0; f < fixed; ++f) chain(f, f) = 1;
  for (int j = 0; j < layout.kernel_parameters; ++j) chain(fixed + j, own.fixed + j) = 1;
  for (const Kernel::Term& term : structure.kernel.terms) {
    chain(fixed + term.variance, own.fixed + term.variance) = signal[a];
  }

  // Entry (a, b) of T E T', where E is the derivative of a symmetric matrix by its entry (o, p).
  const auto rotated = [&](int b, int o, int p) {
    return rotation(a, o) * rotation(b, p) + (o == p ? 0 : rotation(a, p) * rotation(b, o));
  };
  for (int o = 0; o < outputs; ++o) {
    for (int b = 0; b < outputs; ++b) {
      chain(fixed + layout.noise_start() + o, b == a ? own.parameters() - 1 : fixed + b) = rotated(b, o, o);
    }
    for (int p = 0; p <= o; ++p) {
      const int row = fixed + layout.output_start() + Layout::triangle(o) + p;
      for (int b = 0; b < outputs; ++b) chain(row, fixed + outputs + b) = b == a ? 0 : rotated(b, o, p);
      for (const Kernel::Term& term : structure.kernel.terms) {
        chain(row, own.fixed + term.variance) = rotated(a, o, p) * theta[fixed + term.variance];
      }
    }
  }
  return chain;
}

}  // namespace tailgp
