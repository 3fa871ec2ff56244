/* example_c examples/data/pbcseq.csv MODEL.json */
#include <stdio.h>
#include <stdlib.h>
#include <tailgp/tailgp.h>

static void check(tailgp_status status) {
  if (status == TAILGP_OK) return;
  fprintf(stderr, "%s\n", tailgp_last_error());
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("Name the data, and a model file to write.\n", stderr);
    return EXIT_FAILURE;
  }
  tailgp_table *visits, *next, *forecast;
  tailgp_model* model;
  tailgp_fit* fit;
  check(tailgp_table_read_csv(argv[1], NULL, &visits));
  check(tailgp_model_create("log_bili ~ years + trt + sex + age", &model));
  check(tailgp_model_set(model, "subject", "id"));
  check(tailgp_model_set(model, "random", "0 + years"));
  check(tailgp_model_set(model, "kernel", "matern32(years)"));
  check(tailgp_model_set(model, "family", "t"));
  check(tailgp_fit_create(model, visits, NULL, NULL, &fit));
  check(tailgp_fit_save(fit, argv[2]));

  /* Patient 2, ten years after enrolment. */
  const int64_t id[] = {2};
  const double years[] = {10}, trt[] = {1}, age[] = {56.45};
  const int32_t sex[] = {0};
  const char* const sexes[] = {"f", "m"};
  check(tailgp_table_create(&next));
  check(tailgp_table_view_integers(next, "id", id, 1));
  check(tailgp_table_view_doubles(next, "years", years, 1));
  check(tailgp_table_view_doubles(next, "trt", trt, 1));
  check(tailgp_table_view_doubles(next, "age", age, 1));
  check(tailgp_table_add_labels(next, "sex", sex, 1, sexes, 2));
  check(tailgp_predict(fit, next, visits, "observation", "mean", 0.95, NULL, &forecast));

  double loglik, estimate, sd;
  check(tailgp_fit_loglik(fit, &loglik));
  check(tailgp_table_numbers(forecast, "estimate", &estimate, 1));
  check(tailgp_table_numbers(forecast, "sd", &sd, 1));
  printf("loglik   %16.10f\nestimate %16.10f\nsd       %16.10f\n", loglik, estimate, sd);

  tailgp_table_destroy(forecast);
  tailgp_table_destroy(next);
  tailgp_fit_destroy(fit);
  tailgp_model_destroy(model);
  tailgp_table_destroy(visits);
  return EXIT_SUCCESS;
}
