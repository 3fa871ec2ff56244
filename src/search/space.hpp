#pragma once

#include <span>
#include <vector>

#include "search/scales.hpp"

namespace tailgp {

/// The estimated entries of theta other than beta, each with its range. They are called axes.
struct Space {
  Space(const Structure& model, Scales data);

  /// Turns to the design on which passes run, which may be larger than the one that gave the scales.
  void serve(std::int64_t cells, std::int64_t largest_subject, bool restricted);

  /// How a step moves along an axis.
  enum class Kind {
    amount,      ///< a variance, or the diagonal of A or D, which can reach 0 and leave it
    rotation,    ///< off that diagonal
    positive,    ///< by its logarithm
    reciprocal,  ///< degrees of freedom: by their inverse when large, so that the normal law is a near boundary
    fraction,    ///< by its log odds, in a range that reaches beyond an end at which the tails are normal
  };

  struct Axis {
    Kind kind;
    int slot;
    double typical;
    double low, high;
    double below = 0, above = 0;  ///< how far a fraction's range reaches beyond 0 and 1
    bool noise = false;
    bool scaled = false;  ///< it doubles when Sigma does
  };

  /// The axes of a full A or D, as a lower triangle.
  struct Block {
    int first, size;
    int axis(int row, int column) const { return first + Layout::triangle(row) + column; }
  };

  /// A kernel's parameter, and the axes that multiply its term.
  struct Coupling {
    int parameter, begin, end;
  };

  /// The noise of each output is at least `floor` times the signal, both as multiples of what is typical. That keeps
  /// Sigma's condition within what double precision can factor.
  double signal(std::span<const double> theta) const;
  bool is_signal(const Axis& axis) const { return axis.kind == Kind::amount && axis.scaled && !axis.noise; }

  bool is_period(int slot) const { return !scales.entries[slot].periods.empty(); }

  /// Multiplies Sigma, as far as its entries are estimated.
  void multiply(Theta& theta, double multiple) const;

  /// Sets the held entries, and brings the others within their ranges.
  void confine(Theta& theta) const;

  const Structure* structure;
  Scales scales;
  std::vector<Axis> axes;
  std::vector<Block> blocks;
  std::vector<Coupling> couplings;
  double floor = 0;
  double freedom = 0;  ///< the cells, less the coefficients under REML
  double held_signal = 0;
  bool free_scale = false;  ///< the best multiple of Sigma has a closed form
};

}  // namespace tailgp
