# The terminal debugger.
