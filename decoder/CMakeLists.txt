add_library(gcnsim_decoder STATIC
  decoder.c
  print_immediate.c
  print_modifiers.c
  print_operand.c
  printer.c
  read_modifiers.c
  read_operands.c
)
target_link_libraries(gcnsim_decoder PUBLIC gcnsim_isa)
