swellgrid_test(base_test LIBRARIES rapidcheck)
