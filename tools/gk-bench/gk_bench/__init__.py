"""Times GraphKernel beside other compilers. docs/performance.md gives the method."""
