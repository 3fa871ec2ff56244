#include "search/tails.hpp"

#include "family/family.hpp"
#include "family/generators.hpp"

namespace tailgp {

Tails tails_of(const Structure& structure, const Theta& theta) {
  const auto shapes = std::span(theta).subspan(structure.layout.shape_start());
  const FamilyConstants prior = family_constants(structure.model.family, shapes, 0);
  const double mean = posterior<false>(prior, 0).weight;
  return {mean, mean * inverse_weight(prior, 0) - 1};
}

}  // namespace tailgp
