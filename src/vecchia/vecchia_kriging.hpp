#pragma once

#include <memory>
#include <unordered_map>

#include "vecchia/conditioning_sets.hpp"
#include "vecchia/local_kriging.hpp"
#include "vecchia/point_index.hpp"

namespace tailgp {

/// Distances, random scores and draws come from the likelihood's conditioning sets. A target, or a cell that is left
/// out, is conditioned on its nearest observed cells.
class VecchiaKriging final : public KrigingSolver {
 public:
  VecchiaKriging(Device& device, const Structure& structure, std::size_t kept_bytes);

  void condition(const Kriging& kriging, std::span<const KrigingCase> cases) override;
  void draw(const Kriging& kriging, std::span<const KrigingCase> cases) override;

 private:
  /// What is known of a subject's observed cells at one theta.
  struct Field {
    Theta theta;
    Frame frame;
    std::unique_ptr<PointIndex> index;  ///< null until it is needed
    std::vector<double> totals;         ///< the distance and then Z' alpha; empty until they are needed
  };

  std::span<const KrigingCase> exact_among(std::span<const KrigingCase> cases);
  Field& field_of(const Kriging& kriging, const KrigingCase& one);
  void each_conditional(const Kriging& kriging, const KrigingCase& one, const Frame& frame,
                        ConditioningSets::Listing listing, const LocalKriging::Consumer& consume);
  void record_subject(const Kriging& kriging, const KrigingCase& one, Field& field);
  void record_cells(const Kriging& kriging, const KrigingCase& one, Field& field);
  void record_targets(const Kriging& kriging, const KrigingCase& one, Field& field);

  Device& device_;
  const Model& model_;
  /// Twice the likelihood's: there is only one pass to pay for, and no far cells come early to tell the wider level.
  int nearest_;
  std::size_t room_;  ///< for more kept fields
  DenseKriging exact_{device_, 0};
  LocalKriging local_;
  std::vector<KrigingCase> exact_cases_;
  std::unordered_map<std::int64_t, Field> fields_;
  std::int64_t unkept_key_ = -1;  ///< of the one field beyond that room
};

}  // namespace tailgp
