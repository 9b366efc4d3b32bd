namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Carries numbers from one type to another, exactly or not at all.</summary>
    /// <remarks>A whole number is its low 64 bits and its sign, which covers both i64 and u64.</remarks>
    internal static unsafe class Numbers
    {
        private const long FixedScale = 1_000_000;
        private const double TwoTo63 = 9223372036854775808.0;

        /// <summary>Converts a column to anything but `bigint`. False if a value does not fit.</summary>
        [MethodImpl(Checker.Hot)]
        public static bool TryConvert(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            if (old.IsInteger && type.IsInteger) return TryResize(old, type, from, to);
            for (int i = 0; i < from.Count; i++)
            {
                if (old.IsFloat && type.IsFloat)
                {
                    double value = Real(old, from[i]);
                    StoreReal(type, to[i], value);
                    if (Real(type, to[i]) != value && !double.IsNaN(value)) return false;
                }
                else if (!TryLoad(old, from[i], out ulong bits, out bool isNegative)) return false;
                else if (!TryStore(type, to[i], bits, isNegative)) return false;
            }
            return true;
        }

        /// <summary>Writes an integer as a `bigint`, to 9 bytes, and returns how many of them count.</summary>
        public static int ToBigInt(TypeInfo old, nint at, byte* bytes)
        {
            TryLoad(old, at, out ulong bits, out bool isNegative);
            for (int i = 0; i < 8; i++) bytes[i] = (byte)(bits >> 8 * i);
            bytes[8] = (byte)(isNegative ? 0xFF : 0);
            return bits == 0 ? 0 : Significant(new ReadOnlySpan<byte>(bytes, 9));
        }

        [MethodImpl(Raw.Inline)]
        public static void Store(nint at, int size, ulong bits)
        {
            if (size == 4) *(uint*)at = (uint)bits;
            else if (size == 1) *(byte*)at = (byte)bits;
            else if (size == 2) *(ushort*)at = (ushort)bits;
            else *(ulong*)at = bits;
        }

        /// <summary>False if it is not whole, or fits neither i64 nor u64.</summary>
        [MethodImpl(Raw.Inline)]
        public static bool TryLoad(TypeInfo type, nint at, out ulong bits, out bool isNegative)
        {
            if (!type.IsInteger) return TryLoadOther(type, at, out bits, out isNegative);
            ulong sign = Indexing.SignOf(type);
            bits = (Raw.Bits(at, type.Size) ^ sign) - sign;
            isNegative = sign != 0 && (long)bits < 0;
            return true;
        }

        /// <summary>From one integer type to another, which is the commonest change.</summary>
        [MethodImpl(Checker.Hot)]
        private static bool TryResize(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            (int oldSize, int size, ulong sign) = (old.Size, type.Size, Indexing.SignOf(old));
            // Every bit in which some number differs from its sign tells how wide they are.
            ulong width = 0, anyNegative = 0, signed = sign == 0 ? 0 : ulong.MaxValue;
            for (int i = 0; i < from.Count; i++)
            {
                ulong bits = (Raw.Bits(from[i], oldSize) ^ sign) - sign;
                ulong ifNegative = (ulong)((long)bits >> 63) & signed;
                width |= bits ^ ifNegative;
                anyNegative |= ifNegative;
                Store(to[i], size, bits);
            }
            return Fits(type, width ^ anyNegative, anyNegative != 0);
        }

        private static bool Fits(TypeInfo integer, ulong bits, bool isNegative)
        {
            ulong most = ulong.MaxValue >> 64 - 8 * integer.Size;
            return integer.Code > Code.I64 ? !isNegative && bits <= most : (isNegative ? ~bits : bits) <= most >> 1;
        }

        private static bool TryLoadOther(TypeInfo type, nint at, out ulong bits, out bool isNegative)
        {
            if (type.Code == Code.Fixed)
            {
                long whole = *(long*)at / FixedScale;
                (bits, isNegative) = ((ulong)whole, whole < 0);
                return whole * FixedScale == *(long*)at;
            }
            if (type.IsFloat)
            {
                double value = Real(type, at);
                isNegative = value < 0;
                bits = value < TwoTo63 ? (ulong)(long)value : (ulong)(long)(value - TwoTo63) | 1UL << 63;
                return value >= -TwoTo63 && value < 2 * TwoTo63 && value == Math.Floor(value);
            }
            ReadOnlySpan<byte> bytes = TextProbe.TextAt(at);
            int count = Significant(bytes);
            isNegative = count > 0 && bytes[count - 1] >= 0x80;
            bits = isNegative ? ulong.MaxValue : 0;
            for (int i = Math.Min(count, 8) - 1; i >= 0; i--) bits = bits << 8 | bytes[i];
            return count <= 8 || (count == 9 && bytes[8] == 0);
        }

        /// <summary>How many bytes of a two's complement number are left without those that repeat its sign.</summary>
        private static int Significant(ReadOnlySpan<byte> bytes)
        {
            int count = bytes.Length;
            while (count > 1 && bytes[count - 1] == (bytes[count - 2] < 0x80 ? 0 : 0xFF)) count--;
            return count;
        }

        [MethodImpl(Raw.Inline)]
        private static bool TryStore(TypeInfo type, nint at, ulong bits, bool isNegative)
        {
            ulong magnitude = isNegative ? 0 - bits : bits;
            if (type.IsInteger)
            {
                Store(at, type.Size, bits);
                return Fits(type, bits, isNegative);
            }
            if (type.Code == Code.Fixed)
            {
                *(ulong*)at = bits * FixedScale;
                return magnitude <= long.MaxValue / FixedScale;
            }
            StoreReal(type, at, isNegative ? -(double)magnitude : magnitude);
            int digits = type.Code == Code.F32 ? 24 : 53;
            ulong lowestBit = magnitude & 0 - magnitude;
            return magnitude == 0 || magnitude >> digits < lowestBit;
        }

        private static double Real(TypeInfo type, nint at) => type.Code == Code.F32 ? *(float*)at : *(double*)at;

        private static void StoreReal(TypeInfo type, nint at, double value)
        {
            if (type.Code == Code.F32) *(float*)at = (float)value;
            else *(double*)at = value;
        }
    }
}
