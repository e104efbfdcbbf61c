gcnsim_add_suite(isa_table test_table.c)
