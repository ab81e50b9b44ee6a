"""Print the table that advances a CRC-32 by the given number of bits."""

import sys

POLYNOMIAL = 0xEDB88320

bits = int(sys.argv[1])
print("static const unsigned table[] = {")
for remainder in range(2**bits):
    for _ in range(bits):
        remainder = remainder >> 1 ^ POLYNOMIAL * (remainder & 1)
    print(f"    {remainder:#010x},")
print("};")
