namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>Orders keys, and builds sorted indexes as docs/format.md tells a writer to.</summary>
    /// <remarks>Objects are given by their position in an image whose content is sound.</remarks>
    internal static unsafe class Indexing
    {
        /// <summary>The index that an index section belongs to; null for the hash table of paths.</summary>
        public static IndexInfo IndexOf(Image image, Section section) =>
            section.Kind == SectionKind.Sorted ? image.Schema.Indexes[section.Id]
            : section.Id > 0 ? image.Schema.Indexes[section.Id - 1]
            : null;

        public static int CountCovered(Image image, Section section) =>
            IndexOf(image, section) is IndexInfo index ? image.CountOf(index.Struct) : image.Paths.Count;

        /// <summary>The position of every object that an index covers, or for null of every listed path.</summary>
        [MethodImpl(Checker.Hot)]
        public static int[] Covered(Image image, IndexInfo index)
        {
            Span<Section> sections = index is null ? new[] { image.Paths } : image.ObjectsIn(index.Struct);
            var positions = new int[index is null ? image.Paths.Count : image.CountOf(index.Struct)];
            int count = 0;
            foreach (Section section in sections)
                for (nint at = section.Start, end = section.End; at != end; at += section.Stride)
                    positions[count++] = (int)(at - image.Start);
            return positions;
        }

        /// <summary>The objects that a sorted index holds, in its order.</summary>
        public static int[] Sort(Image image, IndexInfo index)
        {
            int[] positions = Covered(image, index);
            foreach (FieldInfo field in index.Fields)
                if (field.Type.Code is Code.Optional or Code.Pointer or Code.F32 or Code.F64)
                    Array.Resize(ref positions, KeepHeld(positions, image.Start + field.Offset, field.Type));
            if (FirstNotRising(image, index, positions, 1) < 0) return positions;
            // Each sort is stable, so the first field decides in the end.
            for (int i = index.Fields.Length - 1; i >= 0; i--)
            {
                (nint keys, TypeInfo type) = (image.Start + index.Fields[i].Offset, Plain(index.Fields[i].Type));
                positions = type.IsText ? SortByText(positions, keys, type) : SortByRank(positions, keys, type);
            }
            return positions;
        }

        /// <summary>Whether two of the sorted objects are equal in all fields.</summary>
        public static bool HasRepeat(Image image, IndexInfo index, int[] sorted) =>
            FirstNotRising(image, index, sorted, 0) >= 0;

        [MethodImpl(Checker.Hot)]
        public static void Write(Image image, int[] positions, Section section)
        {
            var slots = (int*)section.Start;
            int first = (int)(section.Start - image.Start);
            for (int i = 0; i < positions.Length; i++) slots[i] = positions[i] - (first + 4 * i) - 1;
        }

        /// <summary>Compares the keys at two addresses.</summary>
        [MethodImpl(Raw.Inline)]
        public static int Compare(TypeInfo type, nint a, nint b) =>
            type.IsText
                ? TextKey.Compare(TextProbe.TextAt(a), TextProbe.TextAt(b), type.Code == Code.Name)
                : Rank(type, a).CompareTo(Rank(type, b));

        private static TypeInfo Plain(TypeInfo type) => type.Code == Code.Optional ? type.Item : type;

        /// <summary>A number that orders as the key does.</summary>
        [MethodImpl(Raw.Inline)]
        private static ulong Rank(TypeInfo type, nint at)
        {
            if (type.IsPointer) return (nuint)Raw.Target(at);
            ulong bits = Raw.Bits(at, type.Size), sign = 1UL << 8 * type.Size - 1;
            // Both zeros of a float have one rank.
            if (type.IsFloat) return bits < sign ? sign + bits : sign - (bits - sign);
            Code code = type.Code == Code.Enum ? type.Enum.Integer.Code : type.Code;
            return code is >= Code.I8 and <= Code.I64 or Code.Fixed ? bits ^ sign : bits;
        }

        /// <summary>Moves the objects whose key is not absent, null or NaN to the front, and counts them.</summary>
        [MethodImpl(Checker.Hot)]
        private static int KeepHeld(int[] positions, nint keys, TypeInfo type)
        {
            TypeInfo plain = Plain(type);
            int count = 0;
            foreach (int position in positions)
            {
                nint at = keys + position;
                bool isLeftOut = (type != plain && *(byte*)(at + plain.Size) == 0) || plain.Code switch
                {
                    Code.Pointer => *(int*)at == 0,
                    Code.F32 => float.IsNaN(*(float*)at),
                    Code.F64 => double.IsNaN(*(double*)at),
                    _ => false,
                };
                if (!isLeftOut) positions[count++] = position;
            }
            return count;
        }

        /// <summary>The first object that compares with the next as `least` or more, or -1.</summary>
        [MethodImpl(Checker.Hot)]
        private static int FirstNotRising(Image image, IndexInfo index, int[] positions, int least)
        {
            for (int i = 0; i + 1 < positions.Length; i++)
            {
                int order = 0;
                foreach (FieldInfo field in index.Fields)
                {
                    nint keys = image.Start + field.Offset;
                    order = Compare(Plain(field.Type), keys + positions[i], keys + positions[i + 1]);
                    if (order != 0) break;
                }
                if (order >= least) return i;
            }
            return -1;
        }

        private static int[] SortByText(int[] positions, nint keys, TypeInfo type)
        {
            var order = new int[positions.Length];
            for (int i = 0; i < order.Length; i++) order[i] = i;
            Array.Sort(order, (a, b) =>
            {
                int byText = Compare(type, keys + positions[a], keys + positions[b]);
                return byText != 0 ? byText : a - b;
            });
            return Array.ConvertAll(order, row => positions[row]);
        }

        /// <summary>A radix sort, over just the bytes in which keys differ.</summary>
        [MethodImpl(Checker.Hot)]
        private static int[] SortByRank(int[] positions, nint keys, TypeInfo type)
        {
            ulong[] ranks = new ulong[positions.Length], sortedRanks = new ulong[positions.Length];
            int[] sorted = new int[positions.Length], starts = new int[257];
            ulong differing = 0;
            for (int i = 0; i < ranks.Length; i++)
                differing |= (ranks[i] = Rank(type, keys + positions[i])) ^ ranks[0];
            for (int shift = 0; shift < 64; shift += 8)
            {
                if ((byte)(differing >> shift) == 0) continue;
                Array.Clear(starts, 0, starts.Length);
                foreach (ulong rank in ranks) starts[(byte)(rank >> shift) + 1]++;
                for (int digit = 1; digit < starts.Length; digit++) starts[digit] += starts[digit - 1];
                for (int i = 0; i < ranks.Length; i++)
                {
                    int place = starts[(byte)(ranks[i] >> shift)]++;
                    sortedRanks[place] = ranks[i];
                    sorted[place] = positions[i];
                }
                (ranks, sortedRanks, positions, sorted) = (sortedRanks, ranks, sorted, positions);
            }
            return positions;
        }

        /// <summary>Sorts a stretch of offsets by the keys there. Returns the address of one that repeats, or 0.</summary>
        public static nint SortDistinct(int[] offsets, int first, int count, nint keys, TypeInfo type)
        {
            Array.Sort(offsets, first, count, Comparer<int>.Create((a, b) => Compare(type, keys + a, keys + b)));
            for (int i = first + 1; i < first + count; i++)
                if (Compare(type, keys + offsets[i - 1], keys + offsets[i]) == 0) return keys + offsets[i];
            return 0;
        }
    }
}
