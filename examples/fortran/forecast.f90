! example_fortran examples/data/pbcseq.csv MODEL.json
program forecast_visit
  use tailgp
  implicit none
  character(4096) :: data_path, model_path
  type(c_ptr) :: visits, model, fit, next, forecast
  real(c_double) :: loglik, estimate(1), sd(1)

  ! Patient 2, ten years after enrolment. A table views these arrays, so they are targets and go by c_loc.
  integer(c_size_t), parameter :: rows = 1
  integer(c_int64_t), target :: id(rows) = 2
  real(c_double), target :: years(rows) = 10, trt(rows) = 1, age(rows) = 56.45_c_double
  character(2, c_char), target :: female = 'f'//c_null_char

  if (command_argument_count() /= 2) error stop 'Name the data, and a model file to write.'
  call get_command_argument(1, data_path)
  call get_command_argument(2, model_path)

  call check(tailgp_table_read_csv(c(data_path), c_null_ptr, visits))
  call check(tailgp_model_create(c('log_bili ~ years + trt + sex + age'), model))
  call check(tailgp_model_set(model, c('subject'), c('id')))
  call check(tailgp_model_set(model, c('random'), c('0 + years')))
  call check(tailgp_model_set(model, c('kernel'), c('matern32(years)')))
  call check(tailgp_model_set(model, c('family'), c('t')))
  call check(tailgp_fit_create(model, visits, c_null_ptr, c_null_ptr, fit))
  call check(tailgp_fit_save(fit, c(model_path)))

  call check(tailgp_table_create(next))
  call check(tailgp_table_view_integers(next, c('id'), c_loc(id), rows))
  call check(tailgp_table_view_doubles(next, c('years'), c_loc(years), rows))
  call check(tailgp_table_view_doubles(next, c('trt'), c_loc(trt), rows))
  call check(tailgp_table_view_doubles(next, c('age'), c_loc(age), rows))
  call check(tailgp_table_add_labels(next, c('sex'), [0_c_int32_t], rows, [c_loc(female)], 1_c_size_t))
  call check(tailgp_predict(fit, next, visits, c('observation'), c('mean'), 0.95_c_double, c_null_ptr, forecast))

  call check(tailgp_fit_loglik(fit, loglik))
  call check(tailgp_table_numbers(forecast, c('estimate'), estimate, rows))
  call check(tailgp_table_numbers(forecast, c('sd'), sd, rows))
  print '(a, t10, f16.10)', 'loglik', loglik, 'estimate', estimate, 'sd', sd

  call tailgp_table_destroy(forecast)
  call tailgp_table_destroy(next)
  call tailgp_fit_destroy(fit)
  call tailgp_model_destroy(model)
  call tailgp_table_destroy(visits)
end program
