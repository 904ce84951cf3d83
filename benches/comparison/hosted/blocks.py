"""Packs stdin in Hadoop's framing of snappy or lz4, or times unpacking it.

A block has its unpacked size, its packed size and its packed bytes.
"""

# mypy: disable-error-code="import-not-found"

import struct
import sys
from argparse import ArgumentParser
from functools import partial

import cramjam
from clock import measure

_SIZES = struct.Struct(">II")
_BUFFER = 256 << 10

# Hadoop fills its buffer only so far that the packed bytes are sure to fit in it too.
_BLOCK = {"snappy": _BUFFER - _BUFFER // 6 - 32, "lz4": _BUFFER - _BUFFER // 255 - 16}


def _pack(codec: str) -> None:
    lz4 = partial(cramjam.lz4.compress_block, store_size=False)
    pack = lz4 if codec == "lz4" else cramjam.snappy.compress_raw
    while block := sys.stdin.buffer.read(_BLOCK[codec]):
        packed = bytes(pack(block))
        sys.stdout.buffer.write(_SIZES.pack(len(block), len(packed)) + packed)


def _unpack(codec: str) -> None:
    lz4 = partial(cramjam.lz4.decompress_block_into, output_len=_BUFFER)
    unpack = lz4 if codec == "lz4" else cramjam.snappy.decompress_raw_into
    block = bytearray(_BUFFER)
    while sizes := sys.stdin.buffer.read(_SIZES.size):
        size, packed_size = _SIZES.unpack(sizes)
        if unpack(sys.stdin.buffer.read(packed_size), block) != size:
            sys.exit("a block has the wrong size")


def _main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("pack", "unpack"))
    parser.add_argument("codec", choices=_BLOCK)
    options = parser.parse_args()
    if options.action == "pack":
        _pack(options.codec)
    else:
        measure(lambda: _unpack(options.codec))


if __name__ == "__main__":
    _main()
