"""Load and faults on loopback, on both stacks: `make faults`."""
