// What must hold for any model and any ragged data, through the public API. A failure names its seed.
#include <algorithm>
#include <cmath>

#include "support/agreement.hpp"
#include "support/backends.hpp"
#include "support/differences.hpp"
#include "support/oracle.hpp"
#include "support/problems.hpp"
#include "tailgp/likelihood.hpp"

namespace tailgp {
namespace {

class AnyModel : public BackendTest {
 protected:
  template <class Check>
  static void for_random_problems(int first_seed, int count, Check check) {
    for (int seed = first_seed; seed < first_seed + count; ++seed) {
      const Problem problem = make_problem(random_recipe(seed, seed % 8 == 0 ? 80 : 20));
      SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << problem.model().kernel);
      check(problem, table_of(problem));
    }
  }

  static Evaluation evaluate(const Model& model, const Table& table, const Theta& theta) {
    return Likelihood(model, table, context()).evaluate(theta, {.subjects = true});
  }
};

/// Maps each value of the columns that `chosen` accepts by name.
template <class Chosen, class Map>
Table transformed(const Table& table, Chosen chosen, Map map) {
  std::vector<Column> columns = table.columns();
  for (Column& column : columns) {
    if (!chosen(column.name())) continue;
    std::vector<double> values(column.size());
    std::transform(column.numbers().begin(), column.numbers().end(), values.begin(), map);
    column = Column(column.name(), values);
  }
  return Table(columns);
}

bool is_input(const std::string& name) { return name == "t" || name == "u" || name == "v"; }

bool depends_on_distances_alone(const Problem& problem) {
  return problem.model().kernel.find("linear") == std::string::npos;
}

TEST_P(AnyModel, MatchesTheOracle) {
  for_random_problems(200, 32, [](const Problem& problem, const Table& table) {
    SubjectResults subjects;
    const Totals expected = oracle::pass(problem.design, Depth::gradient, problem.theta, &subjects);
    const Evaluation actual = evaluate(problem.model(), table, problem.theta);
    EXPECT_NEAR(actual.loglik, expected.loglik, 1e-10 * std::abs(expected.loglik));
    EXPECT_TRUE(agree(actual.gradient, expected.gradient, 1e-9));
    EXPECT_TRUE(agree(actual.weight, subjects.weight, 1e-9));
    EXPECT_TRUE(agree(actual.distance, subjects.distance, 1e-9));
  });
}

TEST_P(AnyModel, HasTheGradientOfItsValue) {
  for_random_problems(297, 6, [](const Problem& problem, const Table& table) {
    const Likelihood likelihood(problem.model(), table, context());
    const auto value = [&](const Theta& theta) { return likelihood.value(theta); };
    EXPECT_TRUE(agree(likelihood.evaluate(problem.theta).gradient, differences(value, problem.theta), 1e-6));
  });
}

TEST_P(AnyModel, HasTheSameBitsInAnyOrderOfRows) {
  for_random_problems(400, 12, [](const Problem& problem, const Table& table) {
    const Evaluation expected = evaluate(problem.model(), table, problem.theta);
    const Evaluation actual = evaluate(problem.model(), shuffled(table), problem.theta);
    EXPECT_EQ(actual.loglik, expected.loglik);
    EXPECT_TRUE(same_bits(actual.gradient, expected.gradient));
  });
}

TEST_P(AnyModel, DoesNotDependOnTheUnitOfTheResponse) {
  for_random_problems(500, 12, [](const Problem& problem, const Table& table) {
    const Layout& layout = problem.layout();
    const Evaluation expected = evaluate(problem.model(), table, problem.theta);
    for (const double unit : {1e-12, 1e12}) {
      Theta theta = problem.theta;
      for (std::size_t k = 0; k < theta.size(); ++k) {
        using Kind = Slot::Kind;
        const Kind kind = problem.design.structure->slots[k].kind;
        const Kind process = layout.outputs > 1 ? Kind::output_covariance : Kind::variance;
        if (kind == Kind::fixed) theta[k] *= unit;
        if (kind == process || kind == Kind::random_covariance || kind == Kind::noise) theta[k] *= unit * unit;
      }
      const auto in_that_unit = [](const std::string& name) { return name[0] == 'y' || name == "sd"; };
      const Evaluation actual =
          evaluate(problem.model(), transformed(table, in_that_unit, [&](double y) { return y * unit; }), theta);

      const double jacobian = (problem.design.cells() - (problem.model().reml ? layout.fixed : 0)) * std::log(unit);
      EXPECT_NEAR(actual.loglik + jacobian, expected.loglik, 1e-10 * std::abs(expected.loglik));
      Theta gradient = actual.gradient;
      for (std::size_t k = 0; k < theta.size(); ++k) gradient[k] *= theta[k] / problem.theta[k];
      EXPECT_TRUE(agree(gradient, expected.gradient, 1e-9));
    }
  });
}

TEST_P(AnyModel, DoesNotDependOnTheUnitOrOriginOfTheInputs) {
  for_random_problems(600, 12, [](const Problem& problem, const Table& table) {
    if (!depends_on_distances_alone(problem)) return;
    // Inputs on a binary grid survive the shift exactly.
    const Table rounded = transformed(table, is_input, [](double x) { return std::round(x * 1024) / 1024; });
    const Evaluation expected = evaluate(problem.model(), rounded, problem.theta);
    const Table shifted = transformed(rounded, is_input, [](double x) { return x + 1.7e9; });
    EXPECT_TRUE(agree(evaluate(problem.model(), shifted, problem.theta).gradient, expected.gradient, 1e-12));

    for (const double unit : {1e-12, 1e12}) {
      Theta theta = problem.theta;
      for (std::size_t k = 0; k < theta.size(); ++k) {
        if (problem.design.structure->slots[k].kind == Slot::Kind::scale) theta[k] *= unit;
      }
      const Table scaled = transformed(rounded, is_input, [&](double x) { return x * unit; });
      EXPECT_NEAR(evaluate(problem.model(), scaled, theta).loglik, expected.loglik, 1e-10 * std::abs(expected.loglik));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, AnyModel, each_backend(), backend_name);

}  // namespace
}  // namespace tailgp
