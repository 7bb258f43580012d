swellgrid_test(cohort_test
  LIBRARIES core_cohort)
