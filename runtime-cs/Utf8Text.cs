namespace Polyglot.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Text;
    using Internal;

    /// <summary>
    /// Text in a package. Only making a string or an array of it allocates. Its order is that of its bytes.
    /// </summary>
    public readonly struct Utf8Text : IEquatable<Utf8Text>, IEquatable<string>, IComparable<Utf8Text>
    {
        private readonly PackageBase _package;
        internal readonly nint Start;
        private readonly int _length;

        [MethodImpl(Raw.Inline)]
        internal Utf8Text(PackageBase package, nint start, int length)
        {
            _package = package;
            Start = start;
            _length = length;
        }

        /// <summary>How many bytes it has.</summary>
        public int Length => _length;

        /// <summary>Whether it has no bytes.</summary>
        public bool IsEmpty => _length == 0;

        /// <summary>The bytes where they lie.</summary>
        public ReadOnlySpan<byte> Span { [MethodImpl(Raw.Inline)] get => Raw.Bytes(_package, Start, _length); }

        /// <summary>A copy of the bytes, for callers that cannot hold a span.</summary>
        public byte[] ToArray() => Span.ToArray();

        /// <summary>A new string.</summary>
        public override string ToString()
        {
            if (_length == 0) return "";
#if NET
            // The general decoder spends longer on setting out than on a short string.
            if (Ascii.IsValid(Span))
                return string.Create(_length, this, static (chars, text) => Ascii.ToUtf16(text.Span, chars, out _));
#endif
            return Encoding.UTF8.GetString(Span);
        }

        /// <inheritdoc/>
        public bool Equals(Utf8Text other) => Span.SequenceEqual(other.Span);

        /// <inheritdoc/>
        public bool Equals(string other) => other != null && ((TextKey)other).CompareTo(Span, false) == 0;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Utf8Text text && Equals(text);

        /// <inheritdoc/>
        public int CompareTo(Utf8Text other) => Span.SequenceCompareTo(other.Span);

        /// <inheritdoc/>
        public override unsafe int GetHashCode()
        {
            fixed (byte* start = Span) return unchecked((int)XxHash64.Hash(start, _length));
        }

        /// <inheritdoc cref="ToString"/>
        public static implicit operator string(Utf8Text text) => text.ToString();

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Utf8Text a, Utf8Text b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Utf8Text a, Utf8Text b) => !a.Equals(b);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Utf8Text a, string b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Utf8Text a, string b) => !a.Equals(b);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(string a, Utf8Text b) => b.Equals(a);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(string a, Utf8Text b) => !b.Equals(a);
    }
}
