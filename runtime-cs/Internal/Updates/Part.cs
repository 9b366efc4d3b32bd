namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>A section of a package that is being made.</summary>
    internal class Part
    {
        public SectionKind Kind;
        public uint Id;
        public uint Slot;
        public uint Count;
        public uint Stride;

        /// <summary>0 until the package is laid out.</summary>
        public nint Start;

        /// <summary>A package with its header, schema and directory in place, and all else zero.</summary>
        public static unsafe Storage LayOut(ReadOnlySpan<byte> schema, IReadOnlyList<Part> parts, long limit)
        {
            long directory = Image.AlignUp(Image.HeaderSize + (long)schema.Length);
            long position = directory + (long)parts.Count * Image.EntrySize, size = position;
            foreach (Part part in parts)
                size += Image.AlignUp((long)Math.Min((ulong)part.Count * part.Stride, uint.MaxValue));
            if (size > Math.Min(limit, Storage.MaxLength)) throw TooLarge();

            Storage storage = Storage.Zeroed((int)size);
            var file = (byte*)storage.Start;
            *(ulong*)file = Image.Magic;
            *(uint*)(file + 16) = Image.Version;
            *(uint*)(file + 20) = (uint)size;
            fixed (byte* encoded = schema)
                *(ulong*)(file + Image.FingerprintAt) = XxHash64.Hash(encoded, schema.Length);
            *(int*)(file + 32) = schema.Length;
            *(int*)(file + 36) = parts.Count;
            schema.CopyTo(new Span<byte>(file + Image.HeaderSize, schema.Length));
            var entry = (uint*)(file + directory);
            foreach (Part part in parts)
            {
                *entry++ = (uint)part.Kind;
                *entry++ = part.Id;
                *entry++ = part.Slot;
                *entry++ = part.Count;
                *entry++ = (uint)position;
                *entry++ = part.Count * part.Stride;
                part.Start = (nint)(file + position);
                position += Image.AlignUp(part.Count * part.Stride);
            }
            return storage;
        }

        public static PackageException TooLarge() =>
            new PackageException(Reason.Size, "the resulting package would be too large");
    }
}
