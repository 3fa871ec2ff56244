#pragma once

#include <span>
#include <vector>

#include "design/design.hpp"

namespace tailgp {

/// Places between which plain distance says how near two cells are.
struct Points {
  int dimensions = 0;
  std::vector<double> coordinates;  ///< point by point

  int size() const { return static_cast<int>(coordinates.size() / dimensions); }
  const double* operator[](int point) const { return coordinates.data() + std::int64_t{point} * dimensions; }
};

/// Turns cells' inputs into Points, whatever their units.
class Frame {
 public:
  /// Measures each input by its range in the subject; the inputs of an isotropic factor share the widest. If `theta`
  /// is not empty, inputs along which its kernel changes more slowly then shrink, by powers of 4.
  Frame(const Design& design, std::int64_t subject, std::span<const double> theta);

  Points points_of(const Design& design, std::int64_t subject) const;

  bool operator==(const Frame&) const = default;

 private:
  void follow_lengthscales(const Structure& structure, std::span<const double> theta);

  std::vector<double> origins_, units_;
};

/// Moves each point by a pseudo-random amount that is too small to matter elsewhere. Cells at one place are sorted by
/// their response, so picking neighbours among them by index would pick like responses, and hide the noise.
void scatter_ties(Points& points);

}  // namespace tailgp
