namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.Runtime.CompilerServices;
    using static PackageException;

    /// <summary>A package's header, schema and directory, checked. No section is touched.</summary>
    internal sealed unsafe class Image
    {
        public const ulong Magic = 0x1A0A0D544C475089;
        public const int HeaderSize = 40, FingerprintAt = 24, Version = 1, EntrySize = 24, MaxPoolDepth = 64;
        private const int CheckedFrom = 16;

        public readonly nint Start;
        public readonly int Length;
        public readonly SchemaInfo Schema;

        /// <summary>The directory. The objects sections come first.</summary>
        public readonly Section[] Sections;

        /// <summary>For each struct id and one more: how many objects sections have a lower id.</summary>
        public readonly int[] SectionsBefore;

        /// <summary>For each struct id and one more: how many objects have a lower id.</summary>
        public readonly int[] ObjectsBefore;

        /// <summary>By index id; null where there is none.</summary>
        public readonly Section[] Sorted;

        /// <summary>The table of paths, then one for each index id.</summary>
        public readonly HashTable[] Hashes;

        public Section Resources = Section.Missing, Paths = Section.Missing, Runs = Section.Missing;
        public Section Imports = Section.Missing, Text = Section.Missing;

        public Image(Storage storage, SchemaInfo known, bool trusted)
        {
            Start = storage.Start;
            Length = storage.Length;
            CheckHeader(new ReadOnlySpan<byte>((void*)Start, Length), Length);
            if (!trusted && ChecksumOf(Start, Length) != Checksum)
                throw new PackageException(
                    Reason.Checksum, "the package's checksum is wrong: it changed after it was built");
            uint schemaSize = *(uint*)(Start + 32), count = *(uint*)(Start + 36);
            Need(
                schemaSize <= Math.Min(Length - HeaderSize, SchemaParser.MaxSize),
                "its schema leaves the file or is too large");
            var encoded = new ReadOnlySpan<byte>((void*)(Start + HeaderSize), (int)schemaSize);
            Schema = encoded.SequenceEqual(known.Encoded) ? known : new SchemaParser(encoded.ToArray()).Parse();
            Need(Schema.Fingerprint == *(ulong*)(Start + FingerprintAt), "its schema does not match the fingerprint");
            CheckGroups(known);

            long directory = AlignUp(HeaderSize + schemaSize), end = directory + (long)count * EntrySize;
            Need(end <= Length, "its directory leaves the file");
            Sections = new Section[count];
            SectionsBefore = new int[Schema.Structs.Length + 1];
            ObjectsBefore = new int[Schema.Structs.Length + 1];
            Sorted = new Section[Schema.Indexes.Length];
            Hashes = new HashTable[Schema.Indexes.Length + 1];
            for (int i = 0; i < count; i++) end = ReadEntry(i, (uint*)(Start + directory) + 6 * i, end);
            Need(end == Length, "its sections do not fill the file");
            for (int id = 1; id < SectionsBefore.Length; id++)
            {
                SectionsBefore[id] += SectionsBefore[id - 1];
                ObjectsBefore[id] += ObjectsBefore[id - 1];
            }
            for (int i = 0; i < ObjectSections; i++) Sections[i].Ordinal = ObjectsBefore[Sections[i].Id];
            CheckIndexes();
        }

        public ulong Checksum => *(ulong*)(Start + 8);

        public int ObjectSections => SectionsBefore[Schema.Structs.Length];

        public int ObjectCount => ObjectsBefore[Schema.Structs.Length];

        /// <summary>What the header of a package or a patch should say.</summary>
        public static ulong ChecksumOf(nint start, int length) =>
            XxHash64.Hash((byte*)start + CheckedFrom, length - CheckedFrom);

        /// <summary>Checks what the first bytes of a file of this length say about it.</summary>
        public static void CheckHeader(ReadOnlySpan<byte> header, long length)
        {
            if (header.Length < HeaderSize || BinaryPrimitives.ReadUInt64LittleEndian(header) != Magic)
                throw new PackageException(Reason.NotAPackage, "this is not a Polyglot package");
            uint version = BinaryPrimitives.ReadUInt32LittleEndian(header.Slice(16));
            uint size = BinaryPrimitives.ReadUInt32LittleEndian(header.Slice(20));
            if (version != Version)
                throw new PackageException(
                    Reason.Version, $"the package has format version {version}, and this reader knows {Version}");
            if (size != length)
                throw new PackageException(Reason.Size, $"the package should have {size} bytes, and has {length}");
            if (size > Storage.MaxLength)
                throw new PackageException(Reason.Size, $"the package is larger than {Storage.MaxLength} bytes");
            if (!BitConverter.IsLittleEndian)
                throw new PackageException(Reason.Io, "the C# runtime cannot read packages on a big-endian machine");
        }

        /// <summary>How many objects a struct and its subtypes have.</summary>
        public int CountOf(StructInfo type) => ObjectsBefore[type.LastId + 1] - ObjectsBefore[type.Id];

        /// <summary>The objects sections of a struct and its subtypes.</summary>
        public Span<Section> ObjectsIn(StructInfo type) =>
            Sections.AsSpan(SectionsBefore[type.Id], SectionsBefore[type.LastId + 1] - SectionsBefore[type.Id]);

        /// <summary>The objects of exactly this struct.</summary>
        public Section ObjectsOf(int type) =>
            SectionsBefore[type] == SectionsBefore[type + 1] ? Section.Missing : Sections[SectionsBefore[type]];

        /// <summary>Of the sections from `first` up to `end`, the only one that can hold an address.</summary>
        [MethodImpl(Raw.Inline)]
        public Section SectionAt(nint at, int first, int end)
        {
            // A mask takes the place of a branch, since the types of pointers' targets cannot be predicted.
            for (int count = end - first, half = count >> 1; half > 0; count -= half, half = count >> 1)
                first += half & ~(int)((long)(at - Sections[first + half].Start) >> 63);
            return Sections[first];
        }

        public static long AlignUp(long position) => position + 7 & ~7L;

        public void CheckGroups(SchemaInfo known)
        {
            bool same = Schema.Groups.Length == known.Groups.Length;
            for (int i = 0; same && i < known.Groups.Length; i++) same = Schema.Groups[i] == known.Groups[i];
            if (same) return;
            string theirs = string.Join(", ", Schema.Groups), ours = string.Join(", ", known.Groups);
            throw new PackageException(
                Reason.Groups, $"the package was built for the groups [{theirs}], and this code for [{ours}]");
        }

        /// <summary>Returns the position of the next section.</summary>
        private long ReadEntry(int number, uint* entry, long position)
        {
            var section = new Section { Kind = (SectionKind)entry[0], Id = entry[1], Slot = entry[2] };
            section.Start = (nint)(Start + position);
            uint count = entry[3], size = entry[5];
            if (number > 0)
            {
                uint* before = entry - 6;
                int differs = entry[0] != before[0] ? 0 : entry[1] != before[1] ? 1 : 2;
                Need(entry[differs] > before[differs], "its directory is out of order");
            }
            section.Stride = Enter(section, number);
            Need(entry[4] == position && position + size <= Length, "a section is misplaced");
            Need(
                size == (long)count * section.Stride && (count > 0 || section.Kind == SectionKind.Sorted),
                "a section's size is wrong");
            (section.Count, section.Size) = ((int)count, (int)size);
            if (section.Kind == SectionKind.Objects)
            {
                section.Reciprocal = uint.MaxValue / (uint)section.Stride + 1UL;
                SectionsBefore[section.Id + 1] = 1;
                ObjectsBefore[section.Id + 1] = section.Count;
            }
            Sections[number] = section;
            return AlignUp(position + size);
        }

        /// <summary>Files a section under what it is for, and returns the size of its elements.</summary>
        private int Enter(Section section, int number)
        {
            uint id = section.Id;
            bool single = id == 0 && section.Slot == 0;
            switch (section.Kind)
            {
                case SectionKind.Objects when id < Schema.Structs.Length && section.Slot == 0:
                    section.Slots = Slots.OfObject(Schema.Structs[id]);
                    return Schema.Structs[id].Size;
                case SectionKind.Resources when single:
                    (Resources = section).Slots = Slots.OfResource();
                    return 16;
                case SectionKind.Paths when single:
                    Paths = section;
                    return PathTable.PathSize;
                case SectionKind.Runs when single:
                    Runs = section;
                    return PathTable.RunSize;
                case SectionKind.Imports when single:
                    Imports = section;
                    return 20;
                case SectionKind.Pool when id < number && Sections[id].Slots != null:
                    TypeInfo span = Slots.SpanAt(Sections[id].Slots, section.Slot);
                    section.Depth = Sections[id].Depth + 1;
                    Need(span != null && section.Depth <= MaxPoolDepth, "a pool belongs to no array, or lies too deep");
                    section.Slots = Slots.OfPool(span);
                    return span.ElementSize;
                case SectionKind.Sorted when id < Sorted.Length && section.Slot == 0 && !Schema.Indexes[id].IsHashed:
                    Sorted[id] = section;
                    return 4;
                case SectionKind.HashSlots when id < Hashes.Length && Hashes[id] is null
                    && (id == 0 || Schema.Indexes[id - 1].IsHashed):
                    Hashes[id] = new HashTable(section);
                    return 4;
                case SectionKind.HashTags when id < Hashes.Length && Hashes[id]?.Slots.Slot == section.Slot:
                    Hashes[id].Tags = section;
                    return 1;
                case SectionKind.Text when single:
                    Text = section;
                    return 1;
                default:
                    throw Damaged("its directory has an entry that fits nothing");
            }
        }

        private void CheckIndexes()
        {
            HashTable.CheckShape(Hashes[0], Paths.Count);
            foreach (IndexInfo index in Schema.Indexes)
            {
                StructInfo type = index.Struct;
                if (index.IsHashed) HashTable.CheckShape(Hashes[index.Id + 1], CountOf(type));
                else if (Sorted[index.Id] != null)
                    Need(Sorted[index.Id].Count <= CountOf(type), "an index has too many entries");
                else Need(ObjectsIn(type).Length <= 1, "an index is missing");
            }
        }
    }
}
