brook_fixture(operations_fixture kernels.br operators.c)

# operations_test(NAME config...) for the program NAME.c
function(operations_test name)
  brook_c_test(operations/${name} SOURCES ${name}.c CONFIGS ${ARGN})
  target_link_libraries(test_operations_${name} PRIVATE operations_fixture)
endfunction()

# Compiling takes most of the time, so the other configurations are left to the random programs.
foreach(name reductions scans filters scatters promises)
  operations_test(${name} check schedule-mixed schedule-portable cpu cuda cuda-unfused cuda-pieces)
  brook_test(operations/${name} SLOW COMMAND test_operations_${name}
             CONFIGS gl-full cpu-pieces)
  # With 64-bit indices, gl names any element that pushed too often.
  brook_test(operations/${name} SLOW CONFIGS gl-pieces
             COMMAND test_operations_${name} --except too_many_pushes_name_the_first_element)
endforeach()
foreach(name scans filters promises)
  brook_test(operations/${name} COMMAND test_operations_${name} CONFIGS gl)
endforeach()
# These run the same schedules with fewer operators. The rest is in schedule-portable and gl-full.
brook_test(operations/reductions CONFIGS gl COMMAND test_operations_reductions
  order_is_kept_at_any_length_and_width square_tall_and_wide_shapes_pass_a_grids_limits
  a_large_struct_folds_by_rows_and_columns min_and_max_skip_nan_and_invent_no_identity)
brook_test(operations/scatters CONFIGS gl COMMAND test_operations_scatters
  sums_and_products_go_into_any_number_of_bins min_and_max_skip_nan_and_keep_subnormals
  wide_elements_go_into_a_target_of_any_rank a_scatter_that_fails_names_its_operator
  the_last_assignment_wins a_narrow_maximum_invents_no_identity floats_are_not_compared_as_bits
  a_float_sum_keeps_subnormals_and_the_bins_that_it_misses a_long_index_is_not_narrowed
  a_scatter_reads_its_inputs_before_it_writes a_write_to_one_component_keeps_the_others
  a_scatter_output_keeps_what_is_not_written_and_drops_what_is_outside
  an_element_may_scatter_often_and_its_last_write_stays)
operations_test(steps cuda)
brook_test(operations/steps CONFIGS schedule-mixed
           COMMAND test_operations_steps --except tall_trees_keep_their_shape)
brook_test(operations/steps CONFIGS cpu COMMAND test_operations_steps
           --except tall_trees_keep_their_shape long_segments_are_folded_level_by_level)
brook_test(operations/steps CONFIGS schedule-portable
           COMMAND test_operations_steps scans_keep_their_tree)
brook_test(operations/all_steps SLOW COMMAND test_operations_steps
           CONFIGS schedule cpu sse2 gl-banks)
operations_test(fusion schedule-mixed cuda)
operations_test(huge cpu cuda)
operations_test(warnings check)
