#include "tailgp/batched.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "backend/buffer.hpp"
#include "backend/resources.hpp"
#include "support/agreement.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"
#include "support/oracle_family.hpp"
#include "support/problems.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A problem's subjects as Batched takes them, largest first and with an empty one after each.
struct RaggedCase {
  RaggedCase(const std::string& kernel, const std::vector<int>& rows)
      : problem(make_problem({.kernel = kernel, .sizes = rows, .family = Normal{}, .fixed = 0, .random = 0})) {
    for (std::int64_t subject = problem.design.subjects() - 1; subject >= 0; --subject) {
      sizes.insert(sizes.end(), {problem.design.size(subject), 0});
      const Matrix& sigma = covariances.emplace_back(oracle::covariance({problem.design, subject}, problem.theta));
      matrices.insert(matrices.end(), sigma.values().begin(), sigma.values().end());
    }
    for (int k = 0; k < problem.layout().inputs; ++k) {
      for (std::int64_t subject = problem.design.subjects() - 1; subject >= 0; --subject) {
        const std::span<const double> column = problem.design.column(subject, Layout::kInputColumn + k);
        inputs.insert(inputs.end(), column.begin(), column.end());
      }
    }
  }

  Problem problem;
  std::vector<std::int64_t> sizes;
  std::vector<Matrix> covariances;
  std::vector<double> inputs, matrices;
};

using BuildingBlocks = BackendTest;

TEST_P(BuildingBlocks, CovariancesMatchTheOracleWithTheSameBitsEverywhere) {
  for (const char* kernel : {"", "matern32(t)", "se(u, t) + periodic(t) * linear(v)"}) {
    const RaggedCase data(kernel, {1, 7, 8, 9, 64, 65, 131});
    std::vector<double> actual(data.matrices.size()), reference(actual);
    Batched(data.sizes, context()).covariance(kernel, data.problem.theta, data.inputs, actual);
    Batched(data.sizes, reference_context()).covariance(kernel, data.problem.theta, data.inputs, reference);
    EXPECT_TRUE(agree(actual, data.matrices, 1e-14)) << kernel;
    EXPECT_TRUE(same_bits(actual, reference)) << kernel;
  }
}

TEST_P(BuildingBlocks, CholeskyFactorsMatchTheOracleAndLeaveTheUpperTriangleAlone) {
  static const RaggedCase data("matern12(t)", {1, 2, 8, 9, 17, 31, 64, 65, 129, 192, 193, 512, 513});
  static const std::vector<double> expected = [] {
    std::vector<double> entries;
    for (const Matrix& sigma : data.covariances) {
      const Matrix factor = oracle::cholesky(sigma);
      for (std::size_t j = 0; j < sigma.rows(); ++j) {
        for (std::size_t i = 0; i < sigma.rows(); ++i) entries.push_back(i >= j ? factor(i, j) : sigma(i, j));
      }
    }
    return entries;
  }();

  std::vector<double> actual = data.matrices, reference = data.matrices;
  std::vector<std::uint8_t> failed(data.sizes.size(), 1);
  Batched(data.sizes, context()).cholesky(actual, failed);
  EXPECT_THAT(failed, testing::Each(0));
  EXPECT_TRUE(agree(actual, expected, 1e-12));

  Batched(data.sizes, reference_context()).cholesky(reference, failed);
  EXPECT_TRUE(same_bits(std::span(actual).subspan(513 * 513), std::span(reference).subspan(513 * 513)));
}

TEST_P(BuildingBlocks, CholeskyFlagsEachBadMatrixAlone) {
  struct Flaw {
    int row, column;
    double value;
    bool fails;
  };
  const Flaw flaws[] = {{1, 1, -1, true},       {2, 2, 0, true},    {2, 0, 1.5, true},     {2, 1, NAN, true},
                        {0, 0, INFINITY, true}, {0, 2, NAN, false}, {2, 2, 1e-300, false}, {2, 2, 1e300, false}};
  std::vector<std::int64_t> sizes;
  std::vector<double> matrices;
  std::vector<std::uint8_t> expected;
  for (const int size : {3, 67, 513}) {
    for (const Flaw& flaw : flaws) {
      matrices.resize(matrices.size() + size * size);
      double* const identity = matrices.data() + matrices.size() - size * size;
      for (int i = 0; i < size; ++i) identity[i * (size + 1)] = 1;
      identity[(size - 3 + flaw.row) + (size - 3 + flaw.column) * size] = flaw.value;
      sizes.push_back(size);
      expected.push_back(flaw.fails);
    }
  }
  std::vector<std::uint8_t> failed(sizes.size());
  Batched(sizes, context()).cholesky(matrices, failed);
  EXPECT_THAT(failed, ElementsAreArray(expected));
}

TEST_P(BuildingBlocks, WeightsMatchTheOracleWithTheSameBitsEverywhere) {
  const std::vector<std::int64_t> sizes = {5, 0, 1, 2000, 5, 2000, 31};
  const std::vector<double> distances = {3.5, 0, 0, 2100, 1e4, 1e8, 70};
  for (const Family& family : std::vector<Family>{Normal{}, StudentT{4}, Slash{1.3}, Contaminated{0.1, 0.2}}) {
    std::vector<double> actual(sizes.size()), reference(actual);
    Batched(sizes, context()).weights(family, distances, actual);
    Batched(sizes, reference_context()).weights(family, distances, reference);
    EXPECT_TRUE(same_bits(actual, reference));
    for (std::size_t m = 0; m < sizes.size(); ++m) {
      const double expected = oracle::posterior_moment(family, oracle::shapes_of(family), sizes[m], distances[m], 1);
      EXPECT_NEAR(actual[m], expected, 1e-11 * expected) << name_of(family) << ", subject " << m;
    }
  }
}

TEST_P(BuildingBlocks, AnImpossibleDistanceHasNoWeight) {
  std::vector<double> weights(3);
  Batched(std::vector<std::int64_t>(3, 4), context())
      .weights(Slash{2}, std::vector<double>{-1, NAN, INFINITY}, weights);
  EXPECT_THAT(weights, testing::Each(testing::IsNan()));
}

TEST_P(BuildingBlocks, ArraysInTheDevicesMemoryGiveTheSameBits) {
  const RaggedCase data("se(t)", {3, 20});
  const Context shared = context();
  const std::shared_ptr<Device> memory = device_for(shared, 0, 0);
  Buffer<std::int64_t> sizes(*memory);
  Buffer<double> inputs(*memory), matrices(*memory);
  Buffer<std::uint8_t> flags(*memory);

  const Batched batch({sizes.upload(data.sizes), data.sizes.size()}, shared);
  const std::span<double> resident(matrices.reserve(batch.entries()), batch.entries());
  batch.covariance("se(t)", data.problem.theta, {inputs.upload(data.inputs), batch.rows()}, resident);
  batch.cholesky(resident, {flags.reserve(batch.count()), batch.count()});

  std::vector<double> actual(batch.entries()), expected(actual);
  std::vector<std::uint8_t> failed(batch.count(), 1);
  matrices.download(actual);
  flags.download(failed);
  EXPECT_THAT(failed, testing::Each(0));
  batch.covariance("se(t)", data.problem.theta, data.inputs, expected);
  batch.cholesky(expected, failed);
  EXPECT_TRUE(same_bits(actual, expected));
}

TEST_P(BuildingBlocks, AnEmptyBatchHasNothingToDo) {
  const Batched batch({}, context());
  EXPECT_EQ(batch.entries(), 0);
  EXPECT_NO_THROW(batch.covariance("se(t)", std::vector{1., 1., 0.}, {}, {}));
  EXPECT_NO_THROW(batch.cholesky({}, {}));
  EXPECT_NO_THROW(batch.weights(Normal{}, {}, {}));
}

INSTANTIATE_TEST_SUITE_P(, BuildingBlocks, each_backend(), backend_name);

TEST(Batched, MisuseNamesTheCause) {
  const auto refuses = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  const Batched batch(std::vector<std::int64_t>{2, 1});
  std::vector<double> two(2), three(3), five(5);
  std::vector<std::uint8_t> failed(2);
  const auto covariance = [&](const char* kernel, const std::vector<double>& parameters) {
    return [&, kernel, parameters] { batch.covariance(kernel, parameters, three, five); };
  };

  EXPECT_THAT([] { Batched(std::vector<std::int64_t>{2, -1}); }, refuses("sizes[1] is -1"));
  EXPECT_THAT([] { Batched(std::vector{std::int64_t{1} << 40}); }, refuses("sizes[0]"));
  EXPECT_THAT([&] { batch.cholesky(three, failed); }, refuses("matrices has 3 values, but needs 5"));
  EXPECT_THAT([&] { batch.weights(StudentT{}, two, two); }, refuses("nu"));
  EXPECT_THAT(covariance("se(t, u)", {1, 1, 1, 0}), refuses("inputs has 3 values, but needs 6"));
  EXPECT_THAT(covariance("se(t)", {1, 1}), refuses("parameters has 2 values, but needs 3"));
  EXPECT_THAT(covariance("se(t)", {1, 0, 1}), refuses("lengthscale"));
  EXPECT_THAT(covariance("se(t, variance=2)", {1, 1, 1}), refuses("the kernel string gives 2"));
}

}  // namespace
}  // namespace tailgp
