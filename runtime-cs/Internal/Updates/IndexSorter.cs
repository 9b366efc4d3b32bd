namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>Builds one sorted index after another, as docs/format.md tells a writer to.</summary>
    /// <remarks>They share its buffers, since fresh memory costs more than the sorting does.</remarks>
    internal sealed unsafe class IndexSorter
    {
        private readonly Image _image;
        private readonly int[] _starts = new int[256];
        private ulong[] _entries = Array.Empty<ulong>(), _spare = Array.Empty<ulong>();
        private IndexInfo _index;

        public IndexSorter(Image image)
        {
            _image = image;
        }

        /// <summary>How many objects the latest index holds.</summary>
        public int Count { get; private set; }

        /// <summary>Whether they were found to be in order as they lie.</summary>
        public bool WasInOrder { get; private set; }

        private Span<ulong> Entries => _entries.AsSpan(0, Count);

        public void Sort(IndexInfo index)
        {
            (_index, Count, WasInOrder) = (index, Indexing.CountCovered(_image, index), true);
            if (_entries.Length < Count) _entries = new ulong[Count];
            Indexing.ListCovered(_image, index, Entries);
            foreach (FieldInfo field in index.Fields)
                if (MayLeaveOut(field)) LeaveOut(field);
            // One small number has a quicker test of its own.
            TypeInfo first = Plain(index.Fields[0]);
            if ((index.Fields.Length > 1 || first.Size > sizeof(uint)) && !AnyNeighbours(1)) return;
            // Each sort is stable, so the top half of the first field decides in the end.
            for (int i = index.Fields.Length - 1; i >= 0; i--)
            {
                TypeInfo type = Plain(index.Fields[i]);
                nint keys = _image.Start + index.Fields[i].Offset;
                if (type.IsText) SortByText(keys, type);
                else for (int shift = 0; shift < 8 * type.Size; shift += 32) SortByRank(keys, type, shift);
            }
        }

        /// <summary>
        /// Fills a section in the order of a stored index. False unless that proves to be what sorting would give.
        /// </summary>
        /// <remarks>Entries that rise strictly are distinct, so as many as there are objects are all of them.</remarks>
        [MethodImpl(Checker.Hot)]
        public bool TryCarryOver(IndexInfo index, Section section, Placement objects, Section stored)
        {
            if (stored.Count != section.Count || Array.Exists(index.Fields, MayLeaveOut)) return false;
            _index = index;
            for (nint from = stored.Start, to = section.Start, end = stored.End; from < end; from += 4, to += 4)
                Output.Point(to, objects.Moved(Raw.Target(from)));
            if (index.Fields.Length == 1 && index.Fields[0].Type is { IsText: false, Size: <= sizeof(uint) })
                return RisesByRank(section, index.Fields[0]);
            for (int i = 1; i < section.Count; i++)
            {
                (nint before, nint at) = (Raw.Target(section[i - 1]), Raw.Target(section[i]));
                int order = Compare(before, at);
                if (order > 0 || (order == 0 && (index.IsUnique || at <= before))) return false;
            }
            return true;
        }

        /// <summary>Whether two of the objects are equal in all fields.</summary>
        public bool HasRepeat() => AnyNeighbours(0);

        [MethodImpl(Checker.Hot)]
        public void Write(Section section)
        {
            Span<ulong> entries = Entries;
            var slots = (int*)section.Start;
            int first = (int)(section.Start - _image.Start);
            for (int i = 0; i < entries.Length; i++) slots[i] = (int)entries[i] - (first + 4 * i) - 1;
        }

        private static TypeInfo Plain(FieldInfo field) =>
            field.Type.Code == Code.Optional ? field.Type.Item : field.Type;

        private static bool MayLeaveOut(FieldInfo field) =>
            field.Type.Code is Code.Optional or Code.Pointer or Code.F32 or Code.F64;

        /// <summary>A small key above its object's position is one number, so a tie needs no branch.</summary>
        [MethodImpl(Checker.Hot)]
        private bool RisesByRank(Section section, FieldInfo field)
        {
            (nint start, int offset, int size) = (_image.Start, field.Offset, field.Type.Size);
            (ulong sign, bool isPointer) = (Indexing.SignOf(field.Type), field.Type.IsPointer);
            ulong before = 0, barsTies = _index.IsUnique ? uint.MaxValue : 0;
            for (nint slot = section.Start, end = section.End; slot < end; slot += 4)
            {
                nint at = Raw.Target(slot);
                ulong rank = isPointer
                    ? (ulong)(Raw.Target(at + offset) - start)
                    : Indexing.Rank(at + offset, size, sign, isFloat: false);
                ulong entry = rank << 32 | (uint)(at - start);
                if (entry <= before) return false;
                before = entry | barsTies;
            }
            return true;
        }

        /// <summary>Compares the objects at two addresses.</summary>
        private int Compare(nint a, nint b)
        {
            foreach (FieldInfo field in _index.Fields)
                if (Indexing.Compare(Plain(field), a + field.Offset, b + field.Offset) is var order and not 0)
                    return order;
            return 0;
        }

        /// <summary>Drops the objects whose key is absent, null or NaN.</summary>
        [MethodImpl(Checker.Hot)]
        private void LeaveOut(FieldInfo field)
        {
            (nint keys, TypeInfo plain, int count) = (_image.Start + field.Offset, Plain(field), 0);
            foreach (ulong entry in Entries)
            {
                nint at = keys + (int)entry;
                bool isLeftOut = (field.Type != plain && *(byte*)(at + plain.Size) == 0) || plain.Code switch
                {
                    Code.Pointer => *(int*)at == 0,
                    Code.F32 => float.IsNaN(*(float*)at),
                    Code.F64 => double.IsNaN(*(double*)at),
                    _ => false,
                };
                if (!isLeftOut) _entries[count++] = entry;
            }
            Count = count;
        }

        /// <summary>Whether any object compares with the next as `least` or more.</summary>
        [MethodImpl(Checker.Hot)]
        private bool AnyNeighbours(int least)
        {
            Span<ulong> entries = Entries;
            for (int i = 1; i < entries.Length; i++)
            {
                // The high halves are left from the last sort, and rise only where the objects do.
                if (entries[i - 1] >> 32 < entries[i] >> 32) continue;
                if (Compare(_image.Start + (int)entries[i - 1], _image.Start + (int)entries[i]) >= least) return true;
            }
            return false;
        }

        private void SortByText(nint keys, TypeInfo type)
        {
            Span<ulong> entries = Entries;
            for (int i = 0; i < entries.Length; i++) entries[i] = (ulong)i << 32 | (uint)entries[i];
            Array.Sort(_entries, 0, Count, Comparer<ulong>.Create((a, b) =>
            {
                int order = Indexing.Compare(type, keys + (int)a, keys + (int)b);
                return order != 0 ? order : a.CompareTo(b);
            }));
            foreach (ref ulong entry in entries) entry = (uint)entry;
            WasInOrder = false;
        }

        /// <summary>A radix sort by 32 bits of a key, over just the bytes in which they differ.</summary>
        [MethodImpl(Checker.Hot)]
        private void SortByRank(nint keys, TypeInfo type, int shift)
        {
            (nint start, int size, ulong sign) = (_image.Start, type.Size, Indexing.SignOf(type));
            (bool isPointer, bool isFloat, bool isSorted) = (type.IsPointer, type.IsFloat, true);
            uint previous = 0, inAny = 0, inAll = uint.MaxValue;
            foreach (ref ulong entry in Entries)
            {
                nint at = keys + (int)entry;
                uint rank = isPointer
                    ? (uint)(Raw.Target(at) - start)
                    : (uint)(Indexing.Rank(at, size, sign, isFloat) >> shift);
                entry = (ulong)rank << 32 | (uint)entry;
                isSorted &= previous <= rank;
                (previous, inAny, inAll) = (rank, inAny | rank, inAll & rank);
            }
            if (isSorted) return;
            WasInOrder = false;
            for (int bit = 0; bit < 32; bit += 8)
                if ((byte)((inAny ^ inAll) >> bit) != 0) SortByByte(32 + bit);
        }

        [MethodImpl(Checker.Hot)]
        private void SortByByte(int bit)
        {
            if (_spare.Length < Count) _spare = new ulong[_entries.Length];
            (int[] starts, ulong[] sorted) = (_starts, _spare);
            Array.Clear(starts, 0, starts.Length);
            foreach (ulong entry in Entries) starts[(byte)(entry >> bit)]++;
            for (int digit = 0, next = 0; digit < starts.Length; digit++)
                (starts[digit], next) = (next, next + starts[digit]);
            foreach (ulong entry in Entries) sorted[starts[(byte)(entry >> bit)]++] = entry;
            (_entries, _spare) = (sorted, _entries);
        }
    }
}
