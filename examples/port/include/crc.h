#pragma once

// The CRC-32 of zlib and Ethernet.
unsigned crc_of(const unsigned char *bytes, unsigned count);
