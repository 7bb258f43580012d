swellgrid_test(client_test LIBRARIES client)
