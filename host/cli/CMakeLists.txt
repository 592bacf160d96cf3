# The photic command.
