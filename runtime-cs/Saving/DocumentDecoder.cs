namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Reads and checks the binary form of documents.</summary>
    internal ref struct DocumentDecoder
    {
        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        private ReadOnlySpan<byte> _rest;
        private List<string> _names;

        public static Document Decode(ReadOnlySpan<byte> bytes)
        {
            ReadOnlySpan<byte> header = DocumentEncoder.Header;
            Need(bytes.Length > header.Length + 8 && bytes.StartsWith(header), "it does not start as a save does");
            ReadOnlySpan<byte> content = bytes.Slice(0, bytes.Length - 8);
            ulong checksum = BinaryPrimitives.ReadUInt64LittleEndian(bytes.Slice(content.Length));
            Need(DocumentEncoder.Checksum(content) == checksum, "its checksum is wrong");
            var decoder = new DocumentDecoder { _rest = content.Slice(header.Length), _names = new List<string>() };
            Document document = decoder.Next(1);
            Need(decoder._rest.IsEmpty, "bytes follow its end");
            return document;
        }

        private static void Need(bool condition, string fault)
        {
            if (!condition) throw ModelException.Damaged(fault);
        }

        private Document Next(int depth)
        {
            byte first = Take(1)[0];
            if (first >= DocumentEncoder.Small) return Document.Unsigned((ulong)first - DocumentEncoder.Small);
            if (first < (byte)DocumentKind.Unsigned) return first == 0 ? default : Document.Bool(first == 2);
            var kind = (DocumentKind)first;
            switch (kind)
            {
                case DocumentKind.Unsigned: return Document.Unsigned(Number());
                case DocumentKind.Negative:
                    long complement = (long)Number();
                    Need(complement >= 0, "a number is out of range");
                    return Document.Signed(~complement);
                case DocumentKind.Single:
                    return Document.Single(
                        BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4))));
                case DocumentKind.Double:
                    return Document.Double(
                        BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(Take(8))));
                case DocumentKind.Text: return Document.String(Text(Count()));
                case DocumentKind.Symbol: return Document.Symbol(Name());
                case DocumentKind.Bytes: return Document.Blob(Take(Count()).ToArray());
            }
            Need(kind <= DocumentKind.Map, "it has a value of an unknown kind");
            Need(depth <= Document.MaxDepth, "it nests too deeply");
            // Nothing is allocated ahead for a count, since each of 256 levels could claim all the bytes.
            int count = Count();
            if (kind == DocumentKind.List)
            {
                var items = new List<Document>();
                while (items.Count < count) items.Add(Next(depth + 1));
                return Document.List(items);
            }
            var entries = new Entries();
            while (entries.Count < count)
                entries.Add(kind == DocumentKind.Record ? Name() : Text(Count()), Next(depth + 1));
            return kind == DocumentKind.Record ? Document.Record(entries.Distinct()) : Document.Map(entries.Distinct());
        }

        private string Name()
        {
            ulong number = Number();
            Need(number <= (ulong)_names.Count, "it uses a name that it has not given");
            if (number > 0) return _names[(int)number - 1];
            int size = Count();
            Need(size <= DocumentEncoder.MaxName, "a name is too long");
            _names.Add(Text(size));
            return _names[_names.Count - 1];
        }

        private string Text(int size)
        {
            try
            {
                return size == 0 ? "" : Strict.GetString(Take(size));
            }
            catch (DecoderFallbackException)
            {
                throw ModelException.Damaged("it has text that is not UTF-8");
            }
        }

        private int Count()
        {
            ulong count = Number();
            Need(count <= (ulong)_rest.Length, "it ends early");
            return (int)count;
        }

        private ulong Number()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte next = Take(1)[0];
                Need(shift < 63 || next <= 1, "a number is out of range");
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
        }

        private ReadOnlySpan<byte> Take(int size)
        {
            Need(size <= _rest.Length, "it ends early");
            ReadOnlySpan<byte> taken = _rest.Slice(0, size);
            _rest = _rest.Slice(size);
            return taken;
        }
    }
}
