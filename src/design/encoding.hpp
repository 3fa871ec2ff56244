#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/structure.hpp"
#include "tailgp/matrix.hpp"

namespace tailgp {

/// All that was learnt from the data and is needed to turn other rows into the engine's columns. It is plain data.
struct Encoding {
  struct Part {
    std::vector<Basis> bases;  ///< one for each variable of the formula
    Matrix triangle;           ///< upper triangular: the user's columns are the engine's times this

    bool operator==(const Part&) const = default;
  };

  Part fixed, random;
  std::vector<std::string> dates;  ///< the columns that held dates, which count in days

  bool operator==(const Encoding&) const = default;
};

/// For an encoding that was stored. Throws InputError if it does not belong to the model, in any size or value.
std::shared_ptr<const Structure> restore_structure(const Specification& specification, const Encoding& encoding);

/// The same checks, for a further encoding with the same levels as the one that `structure` was made from.
void check_encoding(const Structure& structure, const Encoding& encoding);

}  // namespace tailgp
