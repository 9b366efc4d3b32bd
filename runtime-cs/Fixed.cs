namespace Polyglot.Runtime
{
    using System;
    using System.Globalization;

    /// <summary>A decimal number with six places, whose arithmetic gives the same bits in every language.</summary>
    /// <remarks>
    /// Results stop at the limits, and halves round away from zero. x / 0 is the limit of x's sign; 0 / 0 is 0.
    /// </remarks>
    public readonly struct Fixed : IEquatable<Fixed>, IComparable<Fixed>
    {
        private const long Scale = 1_000_000;
        private const int Places = 6;

        private Fixed(long millionths)
        {
            Millionths = millionths;
        }

        /// <summary>The least value.</summary>
        public static Fixed MinValue => new Fixed(long.MinValue);

        /// <summary>The greatest value.</summary>
        public static Fixed MaxValue => new Fixed(long.MaxValue);

        /// <summary>The value as it is stored.</summary>
        public long Millionths { get; }

        /// <summary>The number with this stored value.</summary>
        public static Fixed FromMillionths(long millionths) => new Fixed(millionths);

        /// <summary>
        /// Reads plain decimal, such as `-10.5`. Throws `FormatException` unless the text is exactly a value.
        /// </summary>
        public static Fixed Parse(string text) =>
            TryParse(text, out Fixed value) ? value : throw new FormatException($"'{text}' is not a fixed number.");

        /// <summary>Reads plain decimal, such as `-10.5`. False unless the text is exactly a value.</summary>
        public static bool TryParse(ReadOnlySpan<char> text, out Fixed value)
        {
            value = default;
            bool negative = !text.IsEmpty && text[0] == '-';
            if (negative || (!text.IsEmpty && text[0] == '+')) text = text.Slice(1);
            int point = text.IndexOf('.');
            ReadOnlySpan<char> whole = point < 0 ? text : text.Slice(0, point);
            ReadOnlySpan<char> fraction = point < 0 ? default : text.Slice(point + 1);
            if (whole.Length + fraction.Length == 0 || fraction.TrimEnd('0').Length > Places) return false;
            ulong magnitude = 0;
            for (int i = -whole.Length; i < Places; i++)
            {
                int digit = (i < 0 ? whole[whole.Length + i] : i < fraction.Length ? fraction[i] : '0') - '0';
                if (digit < 0 || digit > 9 || magnitude > (Limit(negative) - (uint)digit) / 10) return false;
                magnitude = magnitude * 10 + (uint)digit;
            }
            value = Clamped(magnitude, negative);
            return true;
        }

        /// <summary>Plain decimal without trailing zeros, in any culture.</summary>
        public override string ToString()
        {
            ulong magnitude = Magnitude(Millionths);
            string whole = (Millionths < 0 ? "-" : "") + (magnitude / Scale).ToString(CultureInfo.InvariantCulture);
            string fraction = (magnitude % Scale).ToString("D6", CultureInfo.InvariantCulture).TrimEnd('0');
            return fraction.Length == 0 ? whole : whole + "." + fraction;
        }

        /// <inheritdoc/>
        public bool Equals(Fixed other) => Millionths == other.Millionths;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Fixed value && Equals(value);

        /// <inheritdoc/>
        public override int GetHashCode() => Millionths.GetHashCode();

        /// <inheritdoc/>
        public int CompareTo(Fixed other) => Millionths.CompareTo(other.Millionths);

        /// <summary>A whole number, exactly.</summary>
        public static implicit operator Fixed(int value) => new Fixed(value * Scale);

        /// <summary>The value, exactly.</summary>
        public static explicit operator decimal(Fixed value) => value.Millionths / (decimal)Scale;

        /// <summary>The value, as near as a double holds it.</summary>
        public static explicit operator double(Fixed value) => value.Millionths / (double)Scale;

        /// <summary>The sum.</summary>
        public static Fixed operator +(Fixed a, Fixed b)
        {
            long sum = unchecked(a.Millionths + b.Millionths);
            return ((a.Millionths ^ sum) & (b.Millionths ^ sum)) >= 0 ? new Fixed(sum) : sum < 0 ? MaxValue : MinValue;
        }

        /// <summary>The difference.</summary>
        public static Fixed operator -(Fixed a, Fixed b)
        {
            long rest = unchecked(a.Millionths - b.Millionths);
            return ((a.Millionths ^ b.Millionths) & (a.Millionths ^ rest)) >= 0
                ? new Fixed(rest)
                : rest < 0 ? MaxValue : MinValue;
        }

        /// <summary>The negation.</summary>
        public static Fixed operator -(Fixed a) => default(Fixed) - a;

        /// <summary>The product.</summary>
        public static Fixed operator *(Fixed a, Fixed b) =>
            Clamped(
                MultiplyDivide(Magnitude(a.Millionths), Magnitude(b.Millionths), Scale),
                (a.Millionths ^ b.Millionths) < 0);

        /// <summary>The quotient.</summary>
        public static Fixed operator /(Fixed a, Fixed b) => a.Millionths == 0
            ? default
            : Clamped(
                MultiplyDivide(Magnitude(a.Millionths), Scale, Magnitude(b.Millionths)),
                (a.Millionths ^ b.Millionths) < 0);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Fixed a, Fixed b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Fixed a, Fixed b) => !a.Equals(b);

        /// <summary>Whether the first is less.</summary>
        public static bool operator <(Fixed a, Fixed b) => a.Millionths < b.Millionths;

        /// <summary>Whether the first is greater.</summary>
        public static bool operator >(Fixed a, Fixed b) => a.Millionths > b.Millionths;

        /// <summary>Whether the first is not greater.</summary>
        public static bool operator <=(Fixed a, Fixed b) => a.Millionths <= b.Millionths;

        /// <summary>Whether the first is not less.</summary>
        public static bool operator >=(Fixed a, Fixed b) => a.Millionths >= b.Millionths;

        private static ulong Magnitude(long value) => unchecked((ulong)(value < 0 ? -value : value));

        private static ulong Limit(bool negative) => negative ? 1UL << 63 : long.MaxValue;

        private static Fixed Clamped(ulong magnitude, bool negative)
        {
            long value = unchecked((long)Math.Min(magnitude, Limit(negative)));
            return new Fixed(negative ? unchecked(-value) : value);
        }

        /// <summary>
        /// a * b / divisor, halves rounded up, or `ulong.MaxValue` if that is more. No argument is above 2^63.
        /// </summary>
        private static ulong MultiplyDivide(ulong a, ulong b, ulong divisor)
        {
            // .NET Standard has no 128-bit integer, so the product is built from halves.
            ulong aLow = a & uint.MaxValue, aHigh = a >> 32, bLow = b & uint.MaxValue, bHigh = b >> 32;
            ulong middle = aHigh * bLow + (aLow * bLow >> 32), cross = aLow * bHigh + (middle & uint.MaxValue);
            ulong high = aHigh * bHigh + (middle >> 32) + (cross >> 32), low = unchecked(a * b + divisor / 2);
            if (low < divisor / 2) high++;
            if (high >= divisor) return ulong.MaxValue;
            if (high == 0) return low / divisor;
            for (int bit = 0; bit < 64; bit++)
            {
                high = high << 1 | low >> 63;
                low <<= 1;
                if (high < divisor) continue;
                high -= divisor;
                low |= 1;
            }
            return low;
        }
    }
}
