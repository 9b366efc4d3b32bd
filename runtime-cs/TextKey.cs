namespace Polyglot.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;
    using System.Text;
    using Internal;

    /// <summary>
    /// Text to search for: a string, or a span of UTF-16 or UTF-8. All convert to it without allocating.
    /// </summary>
    /// <remarks>
    /// A lone surrogate is encoded as it stands, so it matches nothing: a package holds only valid UTF-8.
    /// </remarks>
    public readonly unsafe ref struct TextKey
    {
        /// <summary>The bytes of the text in either encoding.</summary>
        internal readonly ReadOnlySpan<byte> Units;
        internal readonly bool IsUtf16;

        /// <summary>Whether it came from a null string, which matches nothing.</summary>
        internal readonly bool IsNull;

        [MethodImpl(Raw.Inline)]
        internal TextKey(ReadOnlySpan<byte> units, bool isUtf16, bool isNull = false)
        {
            Units = units;
            IsUtf16 = isUtf16;
            IsNull = isNull;
        }

        /// <summary>A string.</summary>
        [MethodImpl(Raw.Inline)]
        public static implicit operator TextKey(string text) =>
            new TextKey(MemoryMarshal.AsBytes(text.AsSpan()), true, text is null);

        /// <summary>UTF-16.</summary>
        [MethodImpl(Raw.Inline)]
        public static implicit operator TextKey(ReadOnlySpan<char> text) =>
            new TextKey(MemoryMarshal.AsBytes(text), true);

        /// <summary>UTF-16.</summary>
        public static implicit operator TextKey(Span<char> text) => (ReadOnlySpan<char>)text;

        /// <summary>UTF-8.</summary>
        [MethodImpl(Raw.Inline)]
        public static implicit operator TextKey(ReadOnlySpan<byte> text) => new TextKey(text, false);

        /// <summary>UTF-8.</summary>
        public static implicit operator TextKey(Span<byte> text) => new TextKey(text, false);

        /// <summary>UTF-8.</summary>
        public static implicit operator TextKey(byte[] text) => new TextKey(text, false, text is null);

        /// <summary>Text in a package.</summary>
        [MethodImpl(Raw.Inline)]
        public static implicit operator TextKey(Utf8Text text) => new TextKey(text.Span, false);

        /// <summary>A name in a package.</summary>
        public static implicit operator TextKey(NameView name) => name.Text;

        /// <inheritdoc/>
        public override string ToString() =>
            IsUtf16 ? MemoryMarshal.Cast<byte, char>(Units).ToString() : Encoding.UTF8.GetString(Units);

        /// <summary>Writes UTF-8, at most three bytes for each character, and returns how many.</summary>
        internal static int Encode(char* text, int length, byte* bytes)
        {
            int read = 0;
            for (; read < length && text[read] < 0x80; read++) bytes[read] = (byte)text[read];
            int written = read;
            while (read < length)
            {
                uint packed = Next(text, length, ref read);
                do bytes[written++] = (byte)packed;
                while ((packed >>= 8) != 0);
            }
            return written;
        }

        [MethodImpl(Raw.Inline)]
        internal static int Fold(int unit) => (uint)(unit - 'A') < 26 ? unit + ('a' - 'A') : unit;

        /// <summary>Compares byte by byte, with A to Z read as a to z if it `folds`.</summary>
        internal static int Compare(ReadOnlySpan<byte> a, ReadOnlySpan<byte> b, bool folds)
        {
            if (!folds) return a.SequenceCompareTo(b);
            for (int i = 0; i < a.Length && i < b.Length; i++)
                if (Fold(a[i]) != Fold(b[i])) return Fold(a[i]) - Fold(b[i]);
            return a.Length - b.Length;
        }

        /// <summary>Compares the key's UTF-8 with other UTF-8.</summary>
        internal int CompareTo(ReadOnlySpan<byte> other, bool folds)
        {
            if (!IsUtf16) return Compare(Units, other, folds);
            int compared = 0;
            fixed (byte* units = Units)
            {
                for (int read = 0, length = Units.Length / 2; read < length;)
                {
                    uint packed = Next((char*)units, length, ref read);
                    do
                    {
                        if (compared == other.Length) return 1;
                        int ours = (byte)packed, theirs = other[compared++];
                        int difference = folds ? Fold(ours) - Fold(theirs) : ours - theirs;
                        if (difference != 0) return difference;
                    }
                    while ((packed >>= 8) != 0);
                }
            }
            return compared - other.Length;
        }

        /// <summary>The UTF-8 of the next code point, first byte lowest.</summary>
        [MethodImpl(Raw.Inline)]
        private static uint Next(char* text, int length, ref int read)
        {
            uint code = text[read++];
            if (code < 0x80) return code;
            if (code < 0x800) return 0x80C0 | code >> 6 | (code & 0x3F) << 8;
            if (read == length || !char.IsSurrogatePair((char)code, text[read]))
                return 0x8080E0 | code >> 12 | (code >> 6 & 0x3F) << 8 | (code & 0x3F) << 16;
            code = (uint)char.ConvertToUtf32((char)code, text[read++]);
            return 0x808080F0 | code >> 18 | (code >> 12 & 0x3F) << 8 | (code >> 6 & 0x3F) << 16 | (code & 0x3F) << 24;
        }
    }
}
