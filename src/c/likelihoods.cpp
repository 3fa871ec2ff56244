#include <algorithm>

#include "c/boundary.hpp"

using namespace tailgp;
using namespace tailgp::c;

namespace {

template <class Handle>
auto& likelihood_of(Handle* likelihood) {
  return required(likelihood, "the likelihood")->likelihood;
}

}  // namespace

tailgp_status tailgp_likelihood_create(const tailgp_model* model, const tailgp_table* table,
                                       const tailgp_context* context, tailgp_likelihood** likelihood) {
  return create(likelihood,
                [&] { return tailgp_likelihood{Likelihood(model_of(model), table_of(table), context_of(context))}; });
}

void tailgp_likelihood_destroy(tailgp_likelihood* likelihood) { delete likelihood; }

tailgp_status tailgp_likelihood_sizes(const tailgp_likelihood* likelihood, size_t* parameters, size_t* subjects) {
  return guarded([&] {
    const Likelihood& function = likelihood_of(likelihood);
    if (parameters != nullptr) *parameters = function.names().size();
    if (subjects != nullptr) *subjects = function.subjects().size();
  });
}

tailgp_status tailgp_likelihood_name(const tailgp_likelihood* likelihood, size_t index, const char** name) {
  return answer(name, [&] {
    const std::vector<std::string>& names = likelihood_of(likelihood).names();
    require_index(index, names.size());
    return names[index].c_str();
  });
}

tailgp_status tailgp_likelihood_parameters(const tailgp_likelihood* likelihood, const tailgp_fit* fit,
                                           double* parameters, size_t count) {
  return guarded([&] {
    const std::vector<double> values = likelihood_of(likelihood).flatten(fit_of(fit).parameters());
    require_length("parameters", count, values.size());
    std::copy(values.begin(), values.end(), required(parameters, "the parameters"));
  });
}

tailgp_status tailgp_likelihood_evaluate(const tailgp_likelihood* likelihood, const double* parameters, size_t count,
                                         double* loglik, double* gradient, double* weights, size_t subjects) {
  return answer(loglik, [&] {
    const Likelihood& function = likelihood_of(likelihood);
    const auto values = array(parameters, count, "the parameters");
    if (gradient == nullptr && weights == nullptr) return function.value(values);
    if (weights != nullptr) require_length("weights", subjects, function.subjects().size());
    const Evaluation result = function.evaluate(values, {.subjects = weights != nullptr});
    if (gradient != nullptr) std::copy(result.gradient.begin(), result.gradient.end(), gradient);
    if (weights != nullptr) std::copy(result.weight.begin(), result.weight.end(), weights);
    return result.loglik;
  });
}

tailgp_status tailgp_likelihood_set_response(tailgp_likelihood* likelihood, const double* values, size_t count) {
  return guarded([&] { likelihood_of(likelihood).set_response(array(values, count, "the values")); });
}

tailgp_status tailgp_likelihood_fit(tailgp_likelihood* likelihood, const tailgp_fit* start, tailgp_fit** fit) {
  return create(fit, [&] { return tailgp_fit{likelihood_of(likelihood).fit(start_of(start))}; });
}
