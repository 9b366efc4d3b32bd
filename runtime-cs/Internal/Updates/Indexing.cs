namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>What an index covers, and the order of keys.</summary>
    /// <remarks>An entry is an element's position in the low half of a u64. The high half is the builder's.</remarks>
    internal static unsafe class Indexing
    {
        /// <summary>The index that an index section belongs to; null for the hash table of paths.</summary>
        public static IndexInfo IndexOf(Image image, Section section) =>
            section.Kind == SectionKind.Sorted ? image.Schema.Indexes[section.Id]
            : section.Id > 0 ? image.Schema.Indexes[section.Id - 1]
            : null;

        public static int CountCovered(Image image, IndexInfo index) =>
            index is null ? image.Paths.Count : image.CountOf(index.Struct);

        /// <summary>Makes an entry for every object that an index covers, or for null for every listed path.</summary>
        [MethodImpl(Checker.Hot)]
        public static void ListCovered(Image image, IndexInfo index, Span<ulong> entries)
        {
            Span<Section> sections = index is null ? new[] { image.Paths } : image.ObjectsIn(index.Struct);
            int count = 0;
            foreach (Section section in sections)
            {
                uint position = (uint)(section.Start - image.Start), stride = (uint)section.Stride;
                for (int left = section.Count; left > 0; left--, position += stride) entries[count++] = position;
            }
        }

        /// <summary>Compares the keys at two addresses.</summary>
        public static int Compare(TypeInfo type, nint a, nint b)
        {
            if (type.IsText) return TextKey.Compare(TextProbe.TextAt(a), TextProbe.TextAt(b), type.Code == Code.Name);
            if (type.IsPointer) return (int)(Raw.Target(a) - Raw.Target(b));
            ulong sign = SignOf(type);
            return Rank(a, type.Size, sign, type.IsFloat).CompareTo(Rank(b, type.Size, sign, type.IsFloat));
        }

        public static ulong SignOf(TypeInfo type) =>
            IntegerProbe.SignBit(type.Size, type.IsFloat || type.Code == Code.Fixed ? KeyOrder.Signed : type.Order);

        /// <summary>An unsigned number of the key's size that orders as it does. A float's zeros have one.</summary>
        [MethodImpl(Raw.Inline)]
        public static ulong Rank(nint at, int size, ulong sign, bool isFloat)
        {
            ulong bits = Raw.Bits(at, size);
            return isFloat && bits >= sign ? sign - (bits - sign) : bits ^ sign;
        }

        /// <summary>Sorts some offsets by the keys there. Returns the address of one that repeats, or 0.</summary>
        public static nint SortDistinct(int[] offsets, int first, int count, nint keys, TypeInfo type)
        {
            Array.Sort(offsets, first, count, Comparer<int>.Create((a, b) => Compare(type, keys + a, keys + b)));
            for (int i = first + 1; i < first + count; i++)
                if (Compare(type, keys + offsets[i - 1], keys + offsets[i]) == 0) return keys + offsets[i];
            return 0;
        }
    }
}
