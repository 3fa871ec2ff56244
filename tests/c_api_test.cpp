#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "support/studies.hpp"
#include "tailgp/tailgp.h"
#include "tailgp/tailgp.hpp"

namespace tailgp {
namespace {

using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using Numbers = std::vector<double>;

#define EXPECT_OK(call) EXPECT_EQ(call, TAILGP_OK) << tailgp_last_error()

/// The message, if the status is that of bad input.
std::string refused(tailgp_status status) {
  return status == TAILGP_INPUT_ERROR ? tailgp_last_error() : "(no refusal)";
}

class CApi : public testing::Test {
 protected:
  void SetUp() override {
    EXPECT_OK(tailgp_table_create(&table));
    for (const char* name : {"id", "t", "y"}) {
      EXPECT_OK(tailgp_table_view_doubles(table, name, study[name].numbers().data(), study.rows()));
    }
    const Labels& arm = study["arm"].labels();
    const char* const levels[] = {arm.names[0].c_str(), arm.names[1].c_str()};
    EXPECT_OK(tailgp_table_add_labels(table, "arm", arm.codes.data(), study.rows(), levels, 2));
    EXPECT_OK(tailgp_model_create("y ~ t + arm", &model));
    EXPECT_OK(tailgp_model_set_number(model, "nu", 4));
    EXPECT_OK(tailgp_model_set(model, "family", "t"));
    EXPECT_OK(tailgp_model_set(model, "subject", "id"));
    EXPECT_OK(tailgp_model_set(model, "random", "1"));
    EXPECT_OK(tailgp_context_create("cpu", 1, 0, nullptr, 0, &context));
    EXPECT_OK(tailgp_fit_create(model, table, nullptr, context, &fitted));
  }

  void TearDown() override {
    tailgp_context_destroy(context);
    tailgp_table_destroy(table);
    tailgp_table_destroy(result);
    tailgp_model_destroy(model);
    tailgp_fit_destroy(fitted);
    tailgp_fit_destroy(other);
    tailgp_likelihood_destroy(likelihood);
  }

  Numbers column(const char* name) const {
    std::size_t rows = 0;
    EXPECT_OK(tailgp_table_rows(result, &rows));
    Numbers values(rows);
    EXPECT_OK(tailgp_table_numbers(result, name, values.data(), rows));
    return values;
  }

  const Table study = growth_study(12, 1, 4);
  const Model same{.mean = "y ~ t + arm", .subject = "id", .random = "1", .family = StudentT{4}};
  const Fit expected = fit(same, study);
  tailgp_context* context = nullptr;
  tailgp_table *table = nullptr, *result = nullptr;
  tailgp_model* model = nullptr;
  tailgp_fit *fitted = nullptr, *other = nullptr;
  tailgp_likelihood* likelihood = nullptr;
  const char* text = nullptr;
};

TEST_F(CApi, ASavedFitHasTheBitsOfCpp) {
  const std::string path = testing::TempDir() + "tailgp-c-api-" + std::to_string(getpid()) + ".json";
  EXPECT_OK(tailgp_fit_save(fitted, path.c_str()));
  EXPECT_OK(tailgp_fit_load(path.c_str(), &other));
  std::filesystem::remove(path);
  EXPECT_OK(tailgp_fit_json(other, &text));
  EXPECT_EQ(text, expected.to_json());
  EXPECT_OK(tailgp_fit_summary(other, &text));
  EXPECT_EQ(text, expected.summary());
  EXPECT_OK(tailgp_fit_status(other, &text));
  EXPECT_STREQ(text, "converged");

  std::size_t count = 0;
  double estimate = 0, se = 0;
  EXPECT_OK(tailgp_fit_estimate_count(other, &count));
  EXPECT_EQ(count, 3 + expected.covariance_parameters().size());
  EXPECT_OK(tailgp_fit_estimate(other, 1, &text, &estimate, &se));
  EXPECT_STREQ(text, "t");
  EXPECT_EQ(estimate, expected.fixed()[1].estimate);
  EXPECT_EQ(se, expected.fixed()[1].se);
}

TEST_F(CApi, PredictionsAndDiagnosesHaveTheBitsOfCpp) {
  EXPECT_OK(tailgp_predict(fitted, table, table, "curve", "none", 0.8, context, &result));
  const PredictOptions options{
      .given = study, .target = PredictionTarget::curve, .uncertainty = PredictionUncertainty::none, .level = 0.8};
  EXPECT_EQ(column("upper"), predict(expected, study, options).upper);
  tailgp_table_destroy(result);
  EXPECT_OK(tailgp_predict(fitted, table, nullptr, nullptr, nullptr, 0.95, nullptr, &result));
  EXPECT_EQ(column("sd"), predict(expected, study, {.population = true}).sd);
  tailgp_table_destroy(result);

  EXPECT_OK(tailgp_diagnose(fitted, table, nullptr, context, &result));
  const Table subjects = diagnose(expected, study);
  const auto weights = subjects["weight"].numbers();
  EXPECT_THAT(column("weight"), ElementsAreArray(weights.data(), weights.size()));
  EXPECT_OK(tailgp_table_text(result, "id", 2, &text));
  EXPECT_EQ(text, subjects["id"].text(2));
}

TEST_F(CApi, TheLikelihoodFollowsANewResponse) {
  EXPECT_OK(tailgp_likelihood_create(model, table, context, &likelihood));
  std::size_t count = 0, subjects = 0;
  EXPECT_OK(tailgp_likelihood_sizes(likelihood, &count, &subjects));
  EXPECT_OK(tailgp_likelihood_name(likelihood, count - 1, &text));
  EXPECT_STREQ(text, "nu");
  Numbers at(count), gradient(count), weights(subjects);
  double loglik = 0;
  EXPECT_OK(tailgp_likelihood_parameters(likelihood, fitted, at.data(), count));
  EXPECT_OK(
      tailgp_likelihood_evaluate(likelihood, at.data(), count, &loglik, gradient.data(), weights.data(), subjects));
  const Evaluation evaluation = Likelihood(same, study).evaluate(expected.parameters(), {.subjects = true});
  EXPECT_EQ(std::tie(loglik, gradient, weights), std::tie(evaluation.loglik, evaluation.gradient, evaluation.weight));
  EXPECT_THAT(refused(tailgp_likelihood_evaluate(likelihood, at.data(), count, &loglik, nullptr, weights.data(), 3)),
              HasSubstr("room for 3 weights, but there are 12"));

  // Doubling the response lowers the maximum by log 2 for each observation.
  Numbers doubled;
  for (const double y : study["y"].numbers()) doubled.push_back(2 * y);
  EXPECT_OK(tailgp_likelihood_set_response(likelihood, doubled.data(), doubled.size()));
  EXPECT_OK(tailgp_likelihood_fit(likelihood, fitted, &other));
  EXPECT_OK(tailgp_fit_loglik(other, &loglik));
  EXPECT_NEAR(loglik, expected.loglik() - 72 * std::log(2), 1e-6);
}

TEST_F(CApi, MisuseGivesAStatusAndAMessage) {
  double value = 7;
  other = fitted;
  EXPECT_THAT(refused(tailgp_fit_create(model, nullptr, nullptr, nullptr, &other)),
              HasSubstr("NULL was given as the table"));
  EXPECT_EQ(other, nullptr);
  EXPECT_THAT(refused(tailgp_fit_loglik(nullptr, &value)), HasSubstr("the fit"));
  EXPECT_THAT(refused(tailgp_table_numbers(table, "y", &value, 1)), HasSubstr("room for 1 values, but there are 72"));
  EXPECT_EQ(value, 7);
  EXPECT_THAT(refused(tailgp_fit_loglik(fitted, nullptr)), HasSubstr("the place for the result"));
  EXPECT_THAT(refused(tailgp_fit_estimate(fitted, 99, &text, nullptr, nullptr)), HasSubstr("index is 99"));
  EXPECT_THAT(refused(tailgp_table_view_doubles(table, "y", &value, 1)), HasSubstr("already"));
  EXPECT_THAT(refused(tailgp_table_view_doubles(table, "z", &value, 1)), HasSubstr("72"));
  EXPECT_THAT(refused(tailgp_model_set(model, "kernal", "se(t)")), HasSubstr("no setting \"kernal\""));
  EXPECT_THAT(refused(tailgp_model_set(model, "solver", "fast")), HasSubstr("auto, dense, state-space, vecchia"));
  EXPECT_THAT(refused(tailgp_model_set_number(model, "neighbours", 2.5)), HasSubstr("must be a count"));
  EXPECT_THAT(refused(tailgp_fit_load("no such file", &other)), HasSubstr("no such file"));
  tailgp_context* absent = nullptr;
  EXPECT_EQ(tailgp_context_create("cuda", 0, 1000, nullptr, 0, &absent), TAILGP_DEVICE_ERROR);
  std::thread([] { EXPECT_STREQ(tailgp_last_error(), ""); }).join();
}

}  // namespace
}  // namespace tailgp
