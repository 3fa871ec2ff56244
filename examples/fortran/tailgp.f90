! The part of <tailgp/tailgp.h> that the example uses. A handle is a c_ptr, and a string ends in c_null_char.
module tailgp
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function tailgp_table_create(table) bind(c)
      import
      type(c_ptr), intent(out) :: table
    end function

    integer(c_int) function tailgp_table_read_csv(path, context, table) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: table
    end function

    subroutine tailgp_table_destroy(table) bind(c)
      import
      type(c_ptr), value :: table
    end subroutine

    integer(c_int) function tailgp_table_view_doubles(table, name, values, rows) bind(c)
      import
      type(c_ptr), value :: table, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: rows
    end function

    integer(c_int) function tailgp_table_view_integers(table, name, values, rows) bind(c)
      import
      type(c_ptr), value :: table, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: rows
    end function

    integer(c_int) function tailgp_table_add_labels(table, name, codes, rows, levels, level_count) bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(in) :: codes(*)
      integer(c_size_t), value :: rows, level_count
      type(c_ptr), intent(in) :: levels(*)
    end function

    integer(c_int) function tailgp_table_numbers(table, name, values, rows) bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: rows
    end function

    integer(c_int) function tailgp_model_create(mean, model) bind(c)
      import
      character(kind=c_char), intent(in) :: mean(*)
      type(c_ptr), intent(out) :: model
    end function

    subroutine tailgp_model_destroy(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine

    integer(c_int) function tailgp_model_set(model, name, text) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function

    integer(c_int) function tailgp_fit_create(model, table, start, context, fit) bind(c)
      import
      type(c_ptr), value :: model, table, start, context
      type(c_ptr), intent(out) :: fit
    end function

    integer(c_int) function tailgp_fit_save(fit, path) bind(c)
      import
      type(c_ptr), value :: fit
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine tailgp_fit_destroy(fit) bind(c)
      import
      type(c_ptr), value :: fit
    end subroutine

    integer(c_int) function tailgp_fit_loglik(fit, loglik) bind(c)
      import
      type(c_ptr), value :: fit
      real(c_double), intent(out) :: loglik
    end function

    integer(c_int) function tailgp_predict(fit, points, given, target, uncertainty, level, context, result) bind(c)
      import
      type(c_ptr), value :: fit, points, given, context
      character(kind=c_char), intent(in) :: target(*), uncertainty(*)
      real(c_double), value :: level
      type(c_ptr), intent(out) :: result
    end function

    type(c_ptr) function tailgp_last_error() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Stops with the library's message if a call has failed.
  subroutine check(status)
    use, intrinsic :: iso_fortran_env, only: error_unit
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: message(:)
    if (status == 0) return
    call c_f_pointer(tailgp_last_error(), message, [strlen(tailgp_last_error())])
    write (error_unit, '(*(a))') message
    stop 1
  end subroutine

  pure function c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: c
    c = trim(text)//c_null_char
  end function
end module
