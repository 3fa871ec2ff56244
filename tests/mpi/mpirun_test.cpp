#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace tailgp {
namespace {

using testing::HasSubstr;

constexpr const char* kCohort = "tailgp fit " TAILGP_SOURCE_DIR
                                "/examples/data/pbcseq.csv --mean 'log_bili ~ bs(years, 5) + trt + sex' --subject id "
                                "--random '0 + years' --kernel 'matern32(years)' --family t";

class Mpirun : public ProgramTest {
 protected:
  Outcome run_on(int ranks, const std::string& command) const {
    return run(fmt::format("{} -n {} {}", TAILGP_MPIRUN, ranks, command));
  }
};

TEST_F(Mpirun, PrintsAndSavesTheFitOfOneProcessOnce) {
  const Outcome alone = run(kCohort + std::string(" --out alone.json"));
  ASSERT_EQ(alone.status, 0) << alone.err;
  for (const int ranks : {1, 2, 3}) {
    const Outcome divided = run_on(ranks, kCohort + std::string(" --out divided.json"));
    EXPECT_EQ(divided.status, 0) << divided.err;
    EXPECT_EQ(divided.out, alone.out);
  }
  const std::string compare = "tailgp compare alone.json divided.json";
  const Outcome compared = run_on(2, compare);
  EXPECT_EQ(compared.status, 0) << compared.err;
  EXPECT_EQ(compared.out, run(compare).out);
}

TEST_F(Mpirun, DividesGroupsWithTheSameBits) {
  std::string text = "star,t,band,y\n,0,a,1\nlone,0,a,1\n";
  for (int i = 0; i < 200; ++i) {
    text += fmt::format("s{},{},{},{}\n", i * i % 11, i, i % 3 == 0 ? "a" : i < 190 ? "b" : "c", i * 37 % 23);
  }
  write("stars.csv", text);
  const std::string fit = "tailgp fit stars.csv --mean 'y ~ band' --kernel 'se(t)' --each star --out ";
  const Outcome alone = run(fit + "alone.json");
  ASSERT_EQ(alone.status, 0) << alone.err;
  EXPECT_EQ(run_on(3, fit + "divided.json").out, alone.out);
  EXPECT_EQ(read("divided.json"), read("alone.json"));

  const std::string single = "tailgp fit stars.csv --mean 'y ~ 1' --kernel 'se(t)'";
  EXPECT_EQ(run_on(2, single).out, run(single).out);
}

TEST_F(Mpirun, ReportsABadRowOnceWithItsLine) {
  write("bad.csv", "id,y\na,1\na,2\na,4\nb,3\nb,oops\n");
  const Outcome outcome = run_on(3, "tailgp fit bad.csv --mean 'y ~ 1' --subject id");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("bad.csv, line 6"));
  EXPECT_EQ(outcome.err.find("oops"), outcome.err.rfind("oops"));
}

TEST_F(Mpirun, RanksWithOtherArgumentsWorkAlone) {
  write("a.csv", "id,y\na,1\na,2\nb,3\nb,5\n");
  const std::string fit = "tailgp fit a.csv --mean 'y ~ 1' --subject id --out ";
  EXPECT_EQ(run_on(1, fit + "first.json : -n 1 " + fit + "second.json").status, 0);
  EXPECT_EQ(run(fit + "alone.json").status, 0);
  EXPECT_EQ(read("first.json"), read("alone.json"));
  EXPECT_EQ(read("second.json"), read("alone.json"));
}

TEST_F(Mpirun, TheProgramAloneLoadsNoMpi) {
  const Outcome outcome = run("LD_DEBUG=files tailgp info");
  EXPECT_THAT(outcome.err, HasSubstr("libc.so"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("libmpi")));
}

}  // namespace
}  // namespace tailgp
