// example_cpp examples/data/pbcseq.csv MODEL.json
#include <cstdio>
#include <tailgp/tailgp.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw tailgp::InputError("Name the data, and a model file to write.");
  const auto visits = tailgp::read_csv(argv[1]);
  const tailgp::Model model{.mean = "log_bili ~ years + trt + sex + age",
                            .subject = "id",
                            .random = "0 + years",
                            .kernel = "matern32(years)",
                            .family = tailgp::StudentT{}};
  const auto fit = tailgp::fit(model, visits);
  fit.save(argv[2]);

  // Patient 2, ten years after enrolment.
  const auto next = tailgp::parse_csv("id,years,trt,sex,age\n2,10,1,f,56.45\n");
  const auto forecast = tailgp::predict(fit, next, {.given = visits});
  std::printf("loglik   %16.10f\nestimate %16.10f\nsd       %16.10f\n", fit.loglik(), forecast.estimate[0],
              forecast.sd[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
