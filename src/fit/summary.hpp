// What the summary and the report both say of a fit.
#pragma once

#include <cstdint>

#include "fit/page.hpp"
#include "tailgp/fit.hpp"

namespace tailgp {

/// The first states the model and how the fit ended.
std::vector<Section> summary_of(const Fit& fit, const InferenceOptions& options);

/// Adds the model's strings as facts.
void state_model(Section& section, const Model& model);

/// Two digits, and nothing for NaN.
std::string probability(double p);

/// "1 subject", "2 subjects"
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace tailgp
