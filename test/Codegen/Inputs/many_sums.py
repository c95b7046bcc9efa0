"""Prints a function that adds up 70 column sums, all in one kernel."""

matrix, row = "tensor<?x?xi64>", "tensor<1x?xi64>"
print("// CALL: small in (40, 300)\n// CALL: small in (300, 70)")
print(f"func.func @many_sums(%x0: {matrix}) -> {row} {{")
print(f"  %total0 = gk.reduce sum %x0 axes [0] : {matrix} -> {row}")
for i in range(1, 70):
    print(f"  %x{i} = gk.add %x{i - 1}, %x0 : {matrix}")
    print(f"  %sum{i} = gk.reduce sum %x{i} axes [0] : {matrix} -> {row}")
    print(f"  %total{i} = gk.add %total{i - 1}, %sum{i} : {row}")
print(f"  return %total69 : {row}\n}}")
