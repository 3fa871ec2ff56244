#include <gmock/gmock.h>

#include <cmath>

#include "design/prepare.hpp"
#include "model/shapes.hpp"
#include "support/refusal.hpp"
#include "tailgp/table.hpp"

namespace tailgp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

// In R, with i <- 0:59:
//   data.frame(y = cos(i*i), t = (i*37) %% 61 / 4, x = (i*i) %% 17 + 1, z = sin(i), g = c("b","a","c")[i %% 3 + 1],
//              h = c("u","v")[(i %/% 7) %% 2 + 1], k = c(10,2,1)[(i %/% 4) %% 3 + 1])
Table sample() {
  std::vector<double> y, t, x, z, k;
  Texts g, h;
  for (int i = 0; i < 60; ++i) {
    y.push_back(std::cos(i * i));
    t.push_back(i * 37 % 61 / 4.0);
    x.push_back(i * i % 17 + 1);
    z.push_back(std::sin(i));
    g.emplace_back(1, "bac"[i % 3]);
    h.emplace_back(1, "uv"[i / 7 % 2]);
    k.push_back(std::array{10, 2, 1}[i / 4 % 3]);
  }
  return Table({{"y", y}, {"t", t}, {"x", x}, {"z", z}, {"g", g}, {"h", h}, {"k", k}, {"a name", x}});
}

Prepared prepared(const std::string& mean) { return prepare({.mean = mean}, sample(), Purpose::fit, Context()); }

std::string joined(const Texts& names) {
  std::string all;
  for (const std::string& name : names) all += (all.empty() ? "" : " | ") + name;
  return all;
}

/// sum(colSums(X * sin(1:60))^2) for the user's X.
double signature(const Prepared& data) {
  const Layout& layout = data.design.layout();
  double total = 0;
  for (int j = 0; j < layout.fixed; ++j) {
    double sum = 0;
    for (int k = 0; k <= j; ++k) {
      const auto column = data.design.column(0, layout.fixed_column() + k);
      for (int i = 0; i < 60; ++i)
        sum += column[i] * data.encoding.fixed.triangle(k, j) * std::sin(data.origin.rows[i] + 1);
    }
    total += sum * sum;
  }
  return total;
}

TEST(Formula, ColumnsMatchRsModelMatrix) {
  const struct {
    const char* mean;
    int columns;
    double signature;
  } cases[] = {
      {"y ~ g*h + x", 7, 12.714890253752},
      {"y ~ 0 + x + g + h", 5, 9.8293418065009},
      {"y ~ g:x", 4, 1909.8114909639},
      {"y ~ x + g:x", 4, 1673.7212961484},
      {"y ~ 0 + g:h", 6, 2.648046714261},
      {"y ~ g + g:h", 6, 4.7958477801722},
      {"y ~ h:g + g", 6, 4.7958477801722},
      {"y ~ g*h*x - g:h:x", 10, 2023.5050317981},
      {"y ~ (g+x+z)^2 - 1", 10, 23491.216130061},
      {"y ~ factor(k)*log(x) + I(x^2) + I((x+1)/2*z) + sqrt(t)", 9, 7042.041925653},
      {"y ~ bs(t, 8)", 9, 3.6891378776029},
      {"y ~ bs(t) + bs(x, df=5)", 9, 4.0082231440886},
      {"y ~ g*bs(t,4)", 15, 4.2937577605608},
      {"y ~ x*bs(t,5)", 12, 238.78460467891},
      {"y ~ 0 + bs(t,4) + g", 7, 1.7996382655764},
      {"y ~ g + g:bs(t,4)", 15, 4.3951572301719},
      {"y ~ -1 + x:z + x:g", 4, 23400.46006445},
  };
  for (const auto& [mean, columns, expected] : cases) {
    const Prepared data = prepared(mean);
    EXPECT_EQ(data.design.layout().fixed, columns) << mean;
    EXPECT_NEAR(signature(data) / expected, 1, 1e-11) << mean;
  }
}

TEST(Formula, CoefficientsHaveRsNamesInTheOrderWritten) {
  const std::pair<const char*, const char*> cases[] = {
      {"y ~ 0", ""},
      {"y ~ x*h + z", "(Intercept) | x | hv | x:hv | z"},
      {"y ~ x + 0 + 1", "(Intercept) | x"},
      {"y ~ h*x*z - 1 - h:x:z", "hu | hv | x | z | hv:x | hv:z | x:z"},
      {"y ~ x + z - z + x", "(Intercept) | x"},
      {"y ~ factor(k)", "(Intercept) | factor(k)2 | factor(k)10"},
      {"y ~ factor(k,ref=10)", "(Intercept) | factor(k, ref = 10)1 | factor(k, ref = 10)2"},
      {"y ~ factor(h,ref='v')", "(Intercept) | factor(h, ref = \"v\")u"},
      {"y ~ `a name` + I(t^2) + log(x+1)", "(Intercept) | `a name` | I(t^2) | log(x + 1)"},
      {"y ~ 0 + bs(t,df=3)", "bs(t, df = 3)0 | bs(t, df = 3)1 | bs(t, df = 3)2 | bs(t, df = 3)3"},
      {"y ~ x:bs(t)", "(Intercept) | x:bs(t)0 | x:bs(t)1 | x:bs(t)2 | x:bs(t)3"},
      {"y ~ h:bs(t)",
       "(Intercept) | hv:bs(t)0 | hu:bs(t)1 | hv:bs(t)1 | hu:bs(t)2 | hv:bs(t)2 | hu:bs(t)3 | hv:bs(t)3"},
      {"cbind(y, sqrt(t)) ~ x", "y:(Intercept) | y:x | sqrt(t):(Intercept) | sqrt(t):x"},
  };
  for (const auto& [mean, names] : cases)
    EXPECT_EQ(joined(prepared(mean).design.structure->fixed_columns.names), names);
}

TEST(Formula, TermsKnowTheirCoefficients) {
  const std::vector<Columns::Term> terms = prepared("y ~ g*x").design.structure->fixed_columns.terms;
  ASSERT_EQ(terms.size(), 4U);
  EXPECT_EQ(terms[3].name, "g:x");
  EXPECT_THAT(terms[3].columns, ElementsAre(4, 5));
}

TEST(Formula, RandomEffectsHaveAnInterceptUnlessItIsRemoved) {
  EXPECT_TRUE(parse_random("t").intercept);
  EXPECT_FALSE(parse_random("~ 0 + t").intercept);
  EXPECT_FALSE(parse_random(" ").intercept);
}

TEST(Kernel, ParametersAreLaidOutNamedAndHeldAsWritten) {
  const Model model{.mean = "y ~ 0",
                    .kernel =
                        "se(x, t, lengthscale=c(2, 3)) + matern(t, x, nu=3/2, isotropic=true, variance=4) + "
                        "periodic(t, period=1) * (rq(x, alpha=5) + linear(x))"};
  const Structure structure = structure_of(specify(model), {}, {});
  Texts slots;
  for (const Slot& slot : structure.slots)
    slots.push_back(slot.name + (slot.held ? '=' + std::to_string(int(*slot.held)) : ""));
  EXPECT_EQ(joined(slots),
            "se(x, t).variance | se(x, t).lengthscale[x]=2 | se(x, t).lengthscale[t]=3 | "
            "matern(t, x).variance=4 | matern(t, x).lengthscale | "
            "periodic(t) * rq(x).variance | periodic(t).period=1 | periodic(t).lengthscale | "
            "rq(x).lengthscale | rq(x).alpha=5 | "
            "periodic(t)#2 * linear(x).variance | periodic(t)#2.period=1 | periodic(t)#2.lengthscale | noise");
  const Kernel::Factor& matern = structure.kernel.terms[1].factors[0];
  EXPECT_STREQ(Shapes::kTraits[matern.shape].name, "matern32");
  EXPECT_THAT(matern.inputs, ElementsAre(1, 0));
  EXPECT_EQ(matern.first_parameter, 4);
}

std::string repeated(const std::string& part, int count) {
  std::string all;
  for (int i = 0; i < count; ++i)
    all += part.ends_with('#') ? part.substr(0, part.size() - 1) + std::to_string(i) : part;
  return all;
}

TEST(ModelStrings, MistakesAndExcessAreRefusedWithTheirCause) {
  const auto kernel = [](const std::string& text) { return Model{.mean = "y ~ 1", .kernel = text}; };
  const std::pair<Model, const char*> cases[] = {
      {{.mean = "x + z"}, "expected a response"},
      {{.mean = "y ~ x +"}, "at its end: expected a column's name"},
      {{.mean = "y ~ body weight"}, "backticks"},
      {{.mean = "y ~ `x"}, "never closed"},
      {{.mean = "y ~ x^2"}, "I(x^2)"},
      {{.mean = "y ~ x/z"}, "I(a/b)"},
      {{.mean = "y ~ x + (1 | id)"}, "`subject`"},
      {{.mean = "y ~ ."}, "Name them"},
      {{.mean = "y ~ y"}, "both sides"},
      {{.mean = "y ~ poly(x, 2)"}, "poly() cannot stand here"},
      {{.mean = "y ~ bs(x, 2)"}, "the df of bs()"},
      {{.mean = "cbind(y, y) ~ 1"}, "twice"},
      {{.mean = "y ~ x" + repeated("*x#", 60)}, "more than 2000 terms"},
      {{.mean = "y ~ (x" + repeated("+x#", 9) + ")^10" + repeated("*(x0+x1+x2+x3+x4)", 900)}, "too many products"},
      {{.mean = "y ~ " + repeated("(", 5000)}, "nesting"},
      {{.mean = "y ~ I(" + repeated("-", 5000)}, "nesting"},
      {{.mean = "y ~ I(x" + repeated("+x", 5000)}, "longer than the limit"},
      {{.mean = "y ~ x" + repeated("+x", 50000)}, "the limit is 20000"},
      {kernel("rbf(t)"), "no kernel \"rbf\""},
      {kernel("se"), "as in matern32(time)"},
      {kernel("se(variance=1)"), "needs an input"},
      {kernel("se(t, t)"), "twice"},
      {kernel("se(log(t))"), "plain columns"},
      {kernel("se(t, period=1)"), "se() has no \"period\""},
      {kernel("se(t, lengthscale=-1)"), "lengthscale must be a positive number"},
      {kernel("se(t, lengthscale=c(1, 2))"), "2 values"},
      {kernel("periodic(x, y)"), "one input"},
      {kernel("matern(t)"), "needs its smoothness"},
      {kernel("matern(t, nu=1e6)"), "nu must lie"},
      {kernel("se(t)" + repeated("*(se(x)+se(y))", 40)), "more than 64 factors"},
      {{.mean = "y ~ 1", .family = StudentT{}, .reml = true}, "normal family only"},
      {{.mean = "y ~ 1", .noise = 0}, "no covariance"},
      {{.mean = "y ~ 1", .noise = -1}, "cannot be held at -1"},
  };
  for (const auto& entry : cases) EXPECT_THAT(refusal([&] { specify(entry.first); }), HasSubstr(entry.second));
}

}  // namespace
}  // namespace tailgp
