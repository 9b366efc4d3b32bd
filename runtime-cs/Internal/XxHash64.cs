namespace Polyglot.Runtime.Internal
{
    using System.Buffers.Binary;
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>XXH64 with seed 0.</summary>
    internal static unsafe class XxHash64
    {
        private const ulong P1 = 0x9E3779B185EBCA87, P2 = 0xC2B2AE3D27D4EB4F, P3 = 0x165667B19E3779F9;
        private const ulong P4 = 0x85EBCA77C2B2AE63, P5 = 0x27D4EB2F165667C5;

        public static ulong Hash(byte* at, int length)
        {
            byte* end = at + length;
            ulong hash = P5;
            if (length >= 32)
            {
                hash = Stripes(at, length >> 5);
                at += length & ~31;
            }
            hash += (uint)length;
            for (; end - at >= 8; at += 8) hash = Rotate(hash ^ Round(0, Load64(at)), 27) * P1 + P4;
            if (end - at >= 4)
            {
                hash = Rotate(
                    hash ^ BinaryPrimitives.ReadUInt32LittleEndian(new ReadOnlySpan<byte>(at, 4)) * P1, 23) * P2 + P3;
                at += 4;
            }
            for (; at < end; at++) hash = Rotate(hash ^ *at * P5, 11) * P1;
            hash = (hash ^ hash >> 33) * P2;
            hash = (hash ^ hash >> 29) * P3;
            return hash ^ hash >> 32;
        }

#if NET
        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
#endif
        private static ulong Stripes(byte* at, int count)
        {
            ulong a = unchecked(P1 + P2), b = P2, c = 0, d = unchecked(0 - P1);
            for (; count > 0; count--, at += 32)
            {
                a = Round(a, Load64(at));
                b = Round(b, Load64(at + 8));
                c = Round(c, Load64(at + 16));
                d = Round(d, Load64(at + 24));
            }
            ulong hash = Rotate(a, 1) + Rotate(b, 7) + Rotate(c, 12) + Rotate(d, 18);
            return Merge(Merge(Merge(Merge(hash, a), b), c), d);
        }

        /// <summary>Keys can lie at any address, and 32-bit ARM traps on a misaligned load of eight bytes.</summary>
        [MethodImpl(Raw.Inline)]
        private static ulong Load64(byte* at) =>
            sizeof(nint) == 8 ? *(ulong*)at : BinaryPrimitives.ReadUInt64LittleEndian(new ReadOnlySpan<byte>(at, 8));

        [MethodImpl(Raw.Inline)]
        private static ulong Rotate(ulong value, int bits) => value << bits | value >> 64 - bits;

        [MethodImpl(Raw.Inline)]
        private static ulong Round(ulong state, ulong input) => Rotate(state + input * P2, 31) * P1;

        private static ulong Merge(ulong hash, ulong lane) => (hash ^ Round(0, lane)) * P1 + P4;
    }
}
