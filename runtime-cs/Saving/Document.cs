namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using Internal;

    /// <summary>A save apart from its spelling, which is binary or JSON. It never changes.</summary>
    public readonly struct Document
    {
        internal const int MaxDepth = 256;

        internal readonly DocumentKind Kind;

        /// <summary>A bool, a float's bits, or an integer in two's complement.</summary>
        internal readonly ulong Bits;
        private readonly short _depth;
        private readonly object _content;

        private Document(DocumentKind kind, ulong bits = 0, object content = null, int depth = 0)
        {
            if (depth > MaxDepth) throw new ModelException(ModelReason.Value, "the save would nest too deeply");
            Kind = kind;
            Bits = bits;
            _content = content;
            _depth = (short)depth;
        }

        internal bool IsNull => Kind == DocumentKind.Null;

        internal bool IsInteger => Kind is DocumentKind.Unsigned or DocumentKind.Negative;

        internal bool IsFloat => Kind is DocumentKind.Single or DocumentKind.Double;

        /// <summary>Of text or a symbol; otherwise null. So it is with the three below.</summary>
        internal string Text => _content as string;

        internal byte[] Bytes => _content as byte[];

        internal List<Document> Items => _content as List<Document>;

        internal Entries Entries => _content as Entries;

        /// <summary>Any number, rounded.</summary>
        internal double Real => Kind switch
        {
            DocumentKind.Unsigned => Bits,
            DocumentKind.Negative => (double)(long)Bits,
            DocumentKind.Single => BitConverter.Int32BitsToSingle((int)Bits),
            _ => BitConverter.Int64BitsToDouble((long)Bits),
        };

        /// <summary>Reads the binary form.</summary>
        public static Document FromBytes(ReadOnlySpan<byte> bytes) => DocumentDecoder.Decode(bytes);

        /// <summary>The binary form.</summary>
        public byte[] ToBytes() => DocumentEncoder.Encode(this);

        internal static Document Bool(bool value) => new Document(DocumentKind.Bool, value ? 1UL : 0);

        internal static Document Unsigned(ulong value) => new Document(DocumentKind.Unsigned, value);

        internal static Document Signed(long value) =>
            new Document(value < 0 ? DocumentKind.Negative : DocumentKind.Unsigned, (ulong)value);

        internal static Document Single(float value) => new Document(
            DocumentKind.Single, float.IsNaN(value) ? 0x7FC00000 : (uint)BitConverter.SingleToInt32Bits(value));

        internal static Document Double(double value) => new Document(
            DocumentKind.Double, double.IsNaN(value) ? 0x7FF8UL << 48 : (ulong)BitConverter.DoubleToInt64Bits(value));

        internal static Document String(string text) => new Document(DocumentKind.Text, content: text);

        internal static Document Symbol(string name) => new Document(DocumentKind.Symbol, content: name);

        internal static Document Blob(byte[] bytes) => new Document(DocumentKind.Bytes, content: bytes);

        internal static Document List(List<Document> items)
        {
            int depth = 0;
            foreach (Document item in items) depth = Math.Max(depth, item._depth);
            return new Document(DocumentKind.List, content: items, depth: depth + 1);
        }

        internal static Document Record(Entries entries) => Keyed(DocumentKind.Record, entries);

        internal static Document Map(Entries entries) => Keyed(DocumentKind.Map, entries);

        /// <summary>Whether text has no half of a surrogate pair, and so can be UTF-8.</summary>
        internal static bool IsUnicode(string text)
        {
            for (int i = 0; i < text.Length; i++)
                if (char.IsSurrogate(text[i]) && !char.IsSurrogatePair(text, i++)) return false;
            return true;
        }

        /// <summary>What a record or a map has under a key.</summary>
        internal Document? Find(string key)
        {
            foreach (KeyValuePair<string, Document> entry in Entries)
                if (entry.Key == key) return entry.Value;
            return null;
        }

        /// <summary>Whether both have the same binary form.</summary>
        internal bool IsSame(Document other) => Kind == other.Kind && Bits == other.Bits
            && (Equals(_content, other._content) || ToBytes().AsSpan().SequenceEqual(other.ToBytes()));

        private static Document Keyed(DocumentKind kind, Entries entries)
        {
            int depth = 0;
            foreach (KeyValuePair<string, Document> entry in entries) depth = Math.Max(depth, entry.Value._depth);
            return new Document(kind, content: entries, depth: depth + 1);
        }
    }
}

namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;

    /// <summary>From `Unsigned` on, each is also its first byte in the binary form.</summary>
    internal enum DocumentKind : byte
    {
        Null, Bool, Unsigned = 3, Negative, Single, Double, Text, Symbol, Bytes, List, Record, Map,
    }

    /// <summary>The content of a record or a map, in order.</summary>
    internal sealed class Entries : List<KeyValuePair<string, Document>>
    {
        public void Add(string key, Document value) => Add(new KeyValuePair<string, Document>(key, value));

        /// <summary>For what came from outside.</summary>
        public Entries Distinct()
        {
            var seen = new HashSet<string>();
            foreach (KeyValuePair<string, Document> entry in this)
                if (!seen.Add(entry.Key)) throw ModelException.Damaged("a key is repeated");
            return this;
        }
    }
}
