namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Writes the binary form of documents.</summary>
    internal sealed class DocumentEncoder
    {
        public const int MaxName = 255, Small = 128;

        private readonly Dictionary<string, int> _names = new Dictionary<string, int>();
        private byte[] _bytes = new byte[256];
        private int _length;

        /// <summary>The signature and the format version.</summary>
        public static ReadOnlySpan<byte> Header => new byte[] { 0x89, 0x50, 0x47, 0x53, 1 };

        public static byte[] Encode(Document document)
        {
            var encoder = new DocumentEncoder();
            Header.CopyTo(encoder.Room(Header.Length));
            encoder.Put(document);
            encoder.Raw(encoder.Checksum(), 8);
            return encoder._bytes.AsSpan(0, encoder._length).ToArray();
        }

        public static unsafe ulong Checksum(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* start = bytes) return XxHash64.Hash(start, bytes.Length);
        }

        /// <summary>Of a document with no header.</summary>
        public ulong Hash(Document document)
        {
            _length = 0;
            _names.Clear();
            Put(document);
            return Checksum();
        }

        /// <summary>Of a child's hash and its key.</summary>
        public ulong Hash(ulong child, string key)
        {
            _length = 0;
            Raw(child, 8);
            Encoding.UTF8.GetBytes(key, Room(Encoding.UTF8.GetByteCount(key)));
            return Checksum();
        }

        private ulong Checksum() => Checksum(_bytes.AsSpan(0, _length));

        private void Put(Document document)
        {
            DocumentKind kind = document.Kind;
            if (kind == DocumentKind.Bool || (kind == DocumentKind.Unsigned && document.Bits < Small))
            {
                Raw(document.Bits + (kind == DocumentKind.Bool ? 1UL : Small), 1);
                return;
            }
            Raw((ulong)kind, 1);
            switch (kind)
            {
                case DocumentKind.Unsigned: Number(document.Bits); break;
                case DocumentKind.Negative: Number(~document.Bits); break;
                case DocumentKind.Single: Raw(document.Bits, 4); break;
                case DocumentKind.Double: Raw(document.Bits, 8); break;
                case DocumentKind.Text: Text(document.Text); break;
                case DocumentKind.Symbol: Name(document.Text); break;
                case DocumentKind.Bytes:
                    Number((ulong)document.Bytes.Length);
                    document.Bytes.CopyTo(Room(document.Bytes.Length));
                    break;
                case DocumentKind.List:
                    Number((ulong)document.Items.Count);
                    foreach (Document item in document.Items) Put(item);
                    break;
                case DocumentKind.Record or DocumentKind.Map:
                    Number((ulong)document.Entries.Count);
                    foreach (KeyValuePair<string, Document> entry in document.Entries)
                    {
                        if (kind == DocumentKind.Record) Name(entry.Key);
                        else Text(entry.Key);
                        Put(entry.Value);
                    }
                    break;
            }
        }

        private void Name(string name)
        {
            bool isKnown = _names.TryGetValue(name, out int number);
            Number((ulong)number);
            if (isKnown) return;
            if (name.Length > MaxName) throw new ModelException(ModelReason.Value, $"the name '{name}' is too long");
            _names.Add(name, _names.Count + 1);
            Text(name);
        }

        private void Text(string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            Number((ulong)size);
            Encoding.UTF8.GetBytes(text, Room(size));
        }

        private void Number(ulong value)
        {
            for (; value > 0x7F; value >>= 7) Raw(value | 0x80, 1);
            Raw(value, 1);
        }

        private void Raw(ulong bits, int size)
        {
            Span<byte> room = Room(size);
            for (int i = 0; i < size; i++) room[i] = (byte)(bits >> 8 * i);
        }

        private Span<byte> Room(int size)
        {
            int end = checked(_length + size);
            if (end > _bytes.Length) Array.Resize(ref _bytes, Math.Max(end, 2 * _bytes.Length));
            _length = end;
            return _bytes.AsSpan(end - size, size);
        }
    }
}
